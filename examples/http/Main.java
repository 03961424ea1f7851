import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;

/** Classes fetched over HTTP, each when it is first needed, from a loopback server that this program starts. */
public class Main {
    static final Path SITE = Path.of("libraries/site");

    static void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String name = exchange.getRequestURI().getPath();
            Path file = SITE.resolve(name.substring(1)).normalize();
            boolean found = file.startsWith(SITE) && Files.isRegularFile(file);
            System.out.println("server: GET " + name + (found ? " 200" : " 404"));
            exchange.sendResponseHeaders(found ? 200 : 404, found ? Files.size(file) : -1);
            if (found) Files.copy(file, exchange.getResponseBody());
        }
    }

    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", Main::serve);
        server.start();
        URL site = new URL("http", "127.0.0.1", server.getAddress().getPort(), "/");
        try (var loader = new URLClassLoader(new URL[] {site})) {
            ((Runnable) loader.loadClass("Forecast").getConstructor().newInstance()).run();
            loader.loadClass("Missing");
        } catch (ClassNotFoundException e) {
            System.out.println("client: " + e);
        } finally {
            server.stop(0);
        }
    }
}
