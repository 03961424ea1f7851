import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Taking one thread's stack trace stops no other thread, and is right while objects move. */
public class TraceByHandshake {
    public static void main(String[] args) throws Exception {
        for (String collector : new String[] {"-XX:+UseG1GC", "-XX:+UseZGC"}) {
            for (String line : ChildVm.run("-Xmx32m -Xlog:safepoint:file=safepoints.log::filecount=0 " + collector, Child.class)) {
                System.out.println(line);
            }
            Path log = Path.of("safepoints.log");
            long dumps = Files.readAllLines(log).stream().filter(line -> line.contains("\"ThreadDump\"")).count();
            System.out.println("safepoints, of which getAllStackTraces needs one: " + dumps);
            Files.delete(log);
        }
    }

    public static class Child {
        static final CountDownLatch started = new CountDownLatch(2);
        static volatile Object garbage;

        static void allocate() {
            started.countDown();
            while (true) garbage = new byte[1000];
        }

        static void sleep() {
            started.countDown();
            while (true) LockSupport.park();
        }

        static Thread start(Runnable work) {
            Thread thread = new Thread(work);
            thread.setDaemon(true);
            thread.start();
            return thread;
        }

        static boolean isIn(Thread thread, String method) {
            return Arrays.stream(thread.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals(method));
        }

        public static void main(String[] args) throws InterruptedException {
            Thread busy = start(Child::allocate), idle = start(Child::sleep), ended = start(() -> {});
            started.await();
            ended.join();
            boolean areRight = true;
            for (int i = 0; i < 200; i++) areRight &= isIn(busy, "allocate") && isIn(idle, "sleep");
            System.out.println("one at a time: " + areRight + ", frames after the end: " + ended.getStackTrace().length);
            Thread.getAllStackTraces();
        }
    }
}
