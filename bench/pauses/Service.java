import java.lang.ref.WeakReference;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * A service with so many megabytes of sessions, which it keeps replacing, and so many threads that each serve a request
 * now and then. It runs for some seconds, and through one collection of the whole heap. That unloads as many
 * classes as a third argument says.
 */
public class Service {
    static final int BYTES_PER_SESSION = 480, SESSIONS_PER_SHELF = 50_000, DEPTH = 20;
    static final long SECONDS = 3;

    record Session(long[] state, String name, WeakReference<Object> owner) {}

    static Session[][] shelves;

    static Session session(int number) {
        String name = "session " + number;
        return new Session(new long[48], name, number % 16 == 0 ? new WeakReference<>(name) : null);
    }

    static void replaceOne(SplittableRandom random) {
        shelves[random.nextInt(shelves.length)][random.nextInt(SESSIONS_PER_SHELF)] = session(random.nextInt());
    }

    /** Each frame holds an object, as those of a framework do. */
    static int serve(int depth, SplittableRandom random) {
        int[] held = new int[] {depth, random.nextInt()};
        if (depth > 0) return serve(depth - 1, random) + held[1];
        LockSupport.parkNanos(random.nextLong(2_000_000_000L));
        replaceOne(random);
        return held[1];
    }

    public static class Plugin implements Runnable {
        @Override
        public void run() { for (int i = 0; i < 1000; i++) sink += i; }

        static int sink;
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    /** They all live until it returns. */
    static void runPlugins(int count) throws Exception {
        byte[] bytes = Service.class.getResourceAsStream("Service$Plugin.class").readAllBytes();
        Runnable[] plugins = new Runnable[count];
        for (int i = 0; i < count; i++) plugins[i] = (Runnable) new Loader().define(bytes).getConstructor().newInstance();
        for (Runnable plugin : plugins) plugin.run();
    }

    public static void main(String[] args) throws Exception {
        shelves = new Session[(int) ((Long.parseLong(args[0]) << 20) / BYTES_PER_SESSION / SESSIONS_PER_SHELF)][];
        for (int shelf = 0; shelf < shelves.length; shelf++) {
            shelves[shelf] = new Session[SESSIONS_PER_SHELF];
            java.util.Arrays.setAll(shelves[shelf], Service::session);
        }
        for (int number = Integer.parseInt(args[1]); number > 0; number--) {
            SplittableRandom random = new SplittableRandom(number);
            Thread worker = new Thread(() -> { while (true) serve(DEPTH, random); });
            worker.setDaemon(true);
            worker.start();
        }
        if (args.length > 2) runPlugins(Integer.parseInt(args[2]));
        Thread collecting = new Thread(System::gc);
        collecting.start();
        SplittableRandom random = new SplittableRandom(0);
        for (long end = System.nanoTime() + SECONDS * 1_000_000_000; System.nanoTime() < end || collecting.isAlive(); ) {
            for (int i = 0; i < 100; i++) replaceOne(random);
            LockSupport.parkNanos(1_000_000);
        }
    }
}
