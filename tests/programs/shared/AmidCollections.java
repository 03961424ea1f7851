import java.util.ArrayList;
import java.util.List;

/** Runs work on several threads, while the calling one has the whole heap collected again and again. */
public class AmidCollections {
    private static final int THREADS = 3;

    public interface Work {
        void run(int thread) throws Exception;
    }

    /** A failure on any thread ends the process. */
    public static void run(Work work) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int number = i;
            threads.add(new Thread(() -> {
                try {
                    work.run(number);
                } catch (Throwable failure) {
                    failure.printStackTrace();
                    Runtime.getRuntime().halt(1);
                }
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            do System.gc(); while (thread.isAlive());
        }
    }
}
