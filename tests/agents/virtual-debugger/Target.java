import java.util.concurrent.SynchronousQueue;

/** Two virtual threads that hand numbers to each other. */
public class Target {
    static final SynchronousQueue<Integer> QUEUE = new SynchronousQueue<>();
    static final Object LOCK = new Object();

    static int take(int turn) throws InterruptedException {
        int taken = QUEUE.take();
        return taken + turn;
    }

    static void consume() {
        long sum = 0;
        try {
            for (int turn = 0; turn < 20_000; turn++) sum += take(turn);
            // A breakpoint stops the carriers too, so the producer could not get this far afterwards.
            while (producer.getState() != Thread.State.WAITING) Thread.sleep(1);
            Thread.sleep(5); // blocking
            synchronized (LOCK) {
                LOCK.wait(5);
            }
            sum += take(7);
            sum += nap(3);
            nap(4);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        System.out.println("sum " + sum);
    }

    static int nap(int millis) throws InterruptedException {
        Thread.sleep(millis);
        return millis;
    }

    static void produce(String label) {
        try {
            for (int number = 0; number <= 20_000; number++) QUEUE.put(number);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static Thread producer;

    public static void main(String[] args) throws Exception {
        producer = Thread.ofVirtual().name("producer").start(() -> produce("numbers"));
        Thread.ofVirtual().name("consumer").start(Target::consume).join();
    }
}
