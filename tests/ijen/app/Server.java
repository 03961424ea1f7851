import java.io.*;
import java.net.*;
import java.util.*;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** For each line of its input, sends that request to the web application and redeploys it. */
public class Server {
    public static final List<Object> LISTENERS = new ArrayList<>();

    static StandardContext deploy(Tomcat tomcat, String folder) {
        var context = new StandardContext();
        context.addLifecycleListener(new Tomcat.FixContextListener());
        context.setPath("/shop");
        context.setDocBase(folder);
        // Else Tomcat hides the leak of a thread local, by ending its threads.
        context.setRenewThreadsWhenStoppingContext(false);
        ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
        Tomcat.addServlet(context, "leaky", "Leaky").addMapping("/*");
        tomcat.getHost().addChild(context);
        return context;
    }

    public static void main(String[] arguments) throws Exception {
        java.util.logging.LogManager.getLogManager().reset();
        var tomcat = new Tomcat();
        tomcat.setBaseDir("base");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getHost();
        tomcat.start();
        StandardContext context = deploy(tomcat, arguments[0]);
        var input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("done");
        for (String line; (line = input.readLine()) != null; System.out.println("done")) {
            var url = new URL("http", "127.0.0.1", tomcat.getConnector().getLocalPort(), "/shop/" + line);
            URLConnection request = url.openConnection(Proxy.NO_PROXY);
            request.setRequestProperty("Connection", "close");
            request.getInputStream().readAllBytes();
            tomcat.getHost().removeChild(context);
            context = deploy(tomcat, arguments[0]);
        }
        System.exit(0);
    }
}
