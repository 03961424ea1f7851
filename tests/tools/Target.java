import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** What the tools look at. It does what each line of its input says, and answers with a line. */
public class Target {
    static class Base {
        boolean flag = true;
        byte small = -2;
        char letter = '\u20ac';
        short medium = -300;
    }

    static final class Sample extends Base {
        int whole = -70000;
        long large = 1L << 40;
        float single = 1.5f;
        double precise = -2.25;
        Object other = "text";
    }

    static final class OnStack {}
    static final class OnlyWeak {}
    static final class Cached {}

    static final Sample SAMPLE = new Sample();
    static final long CONSTANT = -5;
    // Each is larger than a segment of the dump.
    static final int[] INTS = new int[300_000];
    static final byte[] BYTES = new byte[1_500_000];
    static final Object[] OBJECTS = new Object[140_000];
    static final ClassValue<Cached> BY_CLASS = new ClassValue<>() {
        protected Cached computeValue(Class<?> type) { return new Cached(); }
    };
    static final List<ClassLoader> LOADERS = new ArrayList<>();
    static final ReentrantLock LOCK = new ReentrantLock();
    static WeakReference<Object> weak;
    static volatile Object sink;

    static void hold(CountDownLatch started) {
        OnStack held = new OnStack();
        LOCK.lock();
        started.countDown();
        while (true) java.util.concurrent.locks.LockSupport.park(held.getClass() == null ? held : null);
    }

    static void churn() {
        Object[] kept = new Object[20_000];
        for (int i = 0; ; i++) kept[i % kept.length] = new ArrayList<>(List.of(new int[i % 50], "n" + i));
    }

    static void start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Adds a character beyond U+FFFF through each of the two beans that can. */
    static void lengthenDumpPath() throws Exception {
        HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        options.setVMOption("HeapDumpPath", options.getVMOption("HeapDumpPath").getValue() + "\ud842\udfb7");
        outputOf("vmSetFlag", "HeapDumpPath", options.getVMOption("HeapDumpPath").getValue() + "\ud83d\ude00");
    }

    /** Whether a command's output has a path and a name beyond U+FFFF as they are. */
    static boolean isOutputSpeltRight() throws Exception {
        Thread.currentThread().setName("main\ud83d\ude00");
        return outputOf("vmFlags").contains("\ud842\udfb7\ud83d\ude00")
                && outputOf("threadPrint").contains("main\ud83d\ude00");
    }

    /** Grants the command's own permission, but not the wider one that listing the properties needs. */
    @SuppressWarnings("removal")
    static void askForRefusedProperties() throws Exception {
        outputOf("vmFlags");
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(java.security.Permission permission) { }

            @Override
            public void checkPropertiesAccess() { throw new SecurityException("refused"); }
        });
        ObjectName bean = new ObjectName("com.sun.management:type=DiagnosticCommand");
        Object output = ManagementFactory.getPlatformMBeanServer().invoke(bean, "vmSystemProperties", null, null);
        if (!output.equals("java.lang.SecurityException: refused\n")) throw new IllegalStateException("" + output);
    }

    static String outputOf(String command, String... arguments) throws Exception {
        ObjectName bean = new ObjectName("com.sun.management:type=DiagnosticCommand");
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(bean, command, new Object[] {arguments},
                new String[] {String[].class.getName()});
    }

    static Object obey(String[] words) throws Exception {
        switch (words[0]) {
            case "weak" -> weak = new WeakReference<>(new OnlyWeak());
            case "gc" -> System.gc();
            case "allocate" -> { for (int i = 0; i < 1000; i++) sink = new byte[1000]; }
            case "churn" -> start("churner", Target::churn);
            case "exit" -> System.exit(7);
            case "fill" -> { for (List<long[]> hog = new ArrayList<>(); ; ) hog.add(new long[20_000]); }
            case "dump" -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(words[1], true);
            case "lengthen-path" -> lengthenDumpPath();
            case "check-output" -> { if (!isOutputSpeltRight()) throw new IllegalStateException("garbled"); }
            case "refused-properties" -> askForRefusedProperties();
            default -> { }
        }
        return "done";
    }

    public static void main(String[] args) throws Exception {
        Arrays.setAll(INTS, i -> i);
        BYTES[BYTES.length - 1] = 9;
        OBJECTS[OBJECTS.length - 1] = SAMPLE;
        BY_CLASS.get(Sample.class);
        URL[] path = {Target.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < 3; i++) {
            LOADERS.add(new URLClassLoader("twin", path, null));
            Class.forName("Target$Base", true, LOADERS.get(i));
        }
        CountDownLatch started = new CountDownLatch(1);
        start("holder", () -> hold(started));
        started.await();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            try {
                System.out.println(obey(line.split(" ")));
            } catch (IOException | OutOfMemoryError e) {
                System.out.println(e);
            }
        }
    }
}
