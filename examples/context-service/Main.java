import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ServiceLoader;

/** Code cannot see the classes of a child loader, but it can find a service there through the thread's loader. */
public class Main {
    static String greet() {
        return ServiceLoader.load(Greeter.class).findFirst().map(Greeter::greeting).orElse("no provider");
    }

    public static void main(String[] args) throws Exception {
        System.out.println("With the application's loader: " + greet());

        Thread worker = new Thread(() -> System.out.println("With the plugin's loader: " + greet()));
        worker.setContextClassLoader(new URLClassLoader(new URL[] {Path.of("libraries/plugin").toUri().toURL()}));
        worker.start();
        worker.join();
    }
}
