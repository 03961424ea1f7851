import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes and drops loaders, and compares resident memory after a tenth of them with that after all. */
public class Main {
    static final int LOADERS = Integer.getInteger("loaders", 100_000);

    static class OneClassLoader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass("Plugin", bytes, 0, bytes.length);
        }
    }

    record Sample(long running, long collected, long peak) {
        static Sample take() throws IOException {
            long running = kilobytes("VmRSS:");
            System.gc();
            return new Sample(running, kilobytes("VmRSS:"), kilobytes("VmHWM:"));
        }

        void print(int loaders) {
            System.out.printf("%,9d %8.1f MB %8.1f MB %8.1f MB%n", loaders, running / 1024.0, collected / 1024.0,
                peak / 1024.0);
        }
    }

    static long kilobytes(String field) throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith(field)) return Long.parseLong(line.replaceAll("\\D", ""));
        }
        throw new IOException("no " + field);
    }

    static void churn(byte[] bytes, int from, int to) throws ReflectiveOperationException {
        for (int round = from; round < to; round++) {
            Class<?> plugin = new OneClassLoader().define(bytes);
            Object runs = plugin.getMethod("run", int.class).invoke(plugin.getConstructor().newInstance(), round);
            if (!runs.equals(1)) throw new AssertionError("two loaders shared a class");
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = Main.class.getResourceAsStream("Plugin.class")) {
            bytes = in.readAllBytes();
        }
        System.out.printf("%9s %11s %11s %11s%n", "loaders", "resident", "collected", "peak");
        long start = System.nanoTime();
        churn(bytes, 0, LOADERS / 10);
        Sample early = Sample.take();
        early.print(LOADERS / 10);
        churn(bytes, LOADERS / 10, LOADERS);
        Sample late = Sample.take();
        late.print(LOADERS);
        System.out.printf("%9s %11.2f %11.2f %11.2f%n", "ratio", (double) late.running / early.running,
            (double) late.collected / early.collected, (double) late.peak / early.peak);
        System.out.printf("%s took %.1f s%n", System.getProperty("java.vm.name"), (System.nanoTime() - start) / 1e9);
    }
}
