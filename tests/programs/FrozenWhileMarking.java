import java.io.InputStream;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;

/** A frame freezes while the collector marks, in optimized code that names a class which was garbage before. */
public class FrozenWhileMarking {
    public static class Plugin implements IntUnaryOperator {
        public int applyAsInt(int number) {
            return number + 1;
        }
    }

    static class Resident implements IntUnaryOperator {
        public int applyAsInt(int number) {
            return number + 2;
        }
    }

    static class OwnLoader extends ClassLoader {
        IntUnaryOperator plugin() throws Exception {
            try (InputStream in = FrozenWhileMarking.class.getResourceAsStream("FrozenWhileMarking$Plugin.class")) {
                byte[] bytes = in.readAllBytes();
                return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            }
        }
    }

    record Link(Link next) {}

    static Link slowToMark;

    static int work(IntUnaryOperator operator, CountDownLatch gate) throws InterruptedException {
        int first = operator.applyAsInt(1);
        pause(gate);
        return operator.applyAsInt(first);
    }

    // It is not inlined, so `work` stays optimized though the gate has always been open.
    static void pause(CountDownLatch gate) throws InterruptedException {
        gate.await();
    }

    static void warmUp() throws Exception {
        IntUnaryOperator[] operators = {new OwnLoader().plugin(), new Resident()};
        CountDownLatch open = new CountDownLatch(0);
        for (int i = 0; i < 300_000; i++) work(operators[i & 1], open);
        System.gc();
        work(operators[0], open);  // Until here, the plugin's class is alive.
    }

    public static void main(String[] args) throws Exception {
        Thread.startVirtualThread(Thread::yield).join();
        for (int i = 0; i < 3_000_000; i++) slowToMark = new Link(slowToMark);
        warmUp();

        Thread collector = Thread.ofPlatform().start(System::gc);
        Thread.sleep(5);  // The marking has begun by then, and takes much longer.
        CountDownLatch gate = new CountDownLatch(1);
        Thread thread = Thread.startVirtualThread(() -> {
            try {
                System.out.println("result " + work(new Resident(), gate));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        collector.join();
        System.out.println("has frames " + (thread.getStackTrace().length > 0));
        System.gc();
        gate.countDown();
        thread.join();
    }
}
