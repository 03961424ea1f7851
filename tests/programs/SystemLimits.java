import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Under each ulimit, takes resources until they are refused, and then goes on with work that is new to the VM. */
public class SystemLimits extends ClassLoader {
    static final List<Object> kept = new ArrayList<>(1 << 20);
    static final CountDownLatch end = new CountDownLatch(1);

    static void takeOne(String what, byte[] sample) throws IOException {
        switch (what) {
            case "objects" -> kept.add(new long[500]);
            case "arrays" -> kept.add(new byte[3 << 20]);
            case "direct" -> kept.add(ByteBuffer.allocateDirect(1 << 20));
            case "classes" -> kept.add(new SystemLimits().defineClass(null, sample, 0, sample.length));
            case "files" -> kept.add(new FileInputStream("/dev/null"));
            default -> new Thread(SystemLimits::awaitEnd).start();
        }
    }

    static void awaitEnd() {
        try {
            end.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void runUnder(String limit, String resources) throws Exception {
        String options = String.join(" ", jdk.internal.misc.VM.getRuntimeArguments());
        String command = "ulimit " + limit + "; exec \"$0\"/bin/java " + options + " -cp \"$1\" SystemLimits " + resources;
        System.out.println("== " + limit);
        Process process = new ProcessBuilder("bash", "-c", command, System.getProperty("java.home"),
                System.getProperty("java.class.path")).inheritIO().start();
        System.out.println("status " + process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            runUnder("-d 420000", "objects arrays");
            runUnder("-d 420000", "threads classes");
            runUnder("-v 900000", "direct classes objects");
            runUnder("-v 900000", "threads");
            runUnder("-n 64", "files");
            return;
        }
        byte[] sample;
        try (InputStream in = SystemLimits.class.getResourceAsStream("SystemLimits.class")) {
            sample = in.readAllBytes();
        }
        for (String what : args) {
            long n = 0;
            try {
                for (;; n++) takeOne(what, sample);
            } catch (OutOfMemoryError | IOException refused) {
                if (what.equals("objects") || what.equals("arrays") || what.equals("classes")) kept.clear();
                System.out.println(n > 10 ? what.concat(" ran out") : what.concat(" was refused at once"));
            }
        }
        try {
            AtomicLong sum = new AtomicLong();
            LongStream.range(0, 300_000).mapToObj(Long::toString).forEach(text -> sum.addAndGet(text.length()));
            System.gc();
            System.out.println("sum " + sum + " " + java.time.Duration.ofSeconds(5));
        } finally {
            end.countDown();
        }
    }
}
