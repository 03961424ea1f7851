import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import sun.misc.Signal;

public class Main {
    static void threads() throws Exception {
        Thread child = new Thread(null, () -> System.out.println("a thread runs"), "child", 256 << 10);
        child.start();
        child.join();
        System.gc();
    }

    static void bus() throws Exception {
        Semaphore handled = new Semaphore(0);
        Signal.handle(new Signal("BUS"), signal -> handled.release());
        Signal.raise(new Signal("BUS"));
        handled.acquire();
        System.out.println("the handler for SIGBUS ran");
    }

    static void resident() throws Exception {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) System.out.println("under 1 GB: " + (Long.parseLong(line.replaceAll("\\D", "")) < 1 << 20));
        }
    }
}
