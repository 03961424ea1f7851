import java.util.concurrent.Semaphore;

/** Threads sleep through collections that pass over their frames, and now and then wake to put young objects there. */
public class RestingStacks {
    static final int THREADS = 8, DEPTH = 30, ROUNDS = 40;
    static final Semaphore ASLEEP = new Semaphore(0);
    static volatile Object litter;

    static void nest(Semaphore alarm, int depth, int naps) {
        int[] held = {depth, naps};
        if (depth > 0) nest(alarm, depth - 1, naps);
        for (int nap = 0; depth == 0 && nap < naps; nap++) {
            int[] fresh = {nap};
            ASLEEP.release();
            alarm.acquireUninterruptibly();
            if (fresh[0] != nap) throw new AssertionError("a frame has lost its young object");
        }
        if (held[0] != depth || held[1] != naps) throw new AssertionError("a frame has lost its object");
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Semaphore[] alarms = new Semaphore[THREADS];
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            Semaphore alarm = alarms[i] = new Semaphore(0);
            threads[i] = new Thread(() -> nest(alarm, DEPTH, ROUNDS / THREADS + 1));
            threads[i].start();
        }
        ASLEEP.acquire(THREADS);
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < 3000; i++) litter = new byte[1000];
            // This is a handshake, which must not pass a thread that has run for one that has not.
            if (round % 3 == 0) threads[round % THREADS].getStackTrace();
            alarms[round % THREADS].release();
            ASLEEP.acquire();
        }
        for (Semaphore alarm : alarms) alarm.release();
        for (Thread thread : threads) thread.join();
        System.out.println("all frames are whole");
    }
}
