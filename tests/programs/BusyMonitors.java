import java.util.Random;

/** Monitors that are held by the thousand, or first fought over in hot code, and strings that threads race to intern. */
public class BusyMonitors {
    static final Random random = new Random(1);

    interface Work {
        void run(int thread) throws InterruptedException;
    }

    static void onThreads(int count, Work work) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int t = 0; t < count; t++) {
            int number = t;
            threads[t] = new Thread(null, () -> {
                try {
                    work.run(number);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }, "worker", 64 << 20);
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();
    }

    /** Locks nodes in no order, many of them again, and counts the wrong answers about which are held. */
    static int descend(Object[] nodes, int[] holds, int depth) {
        if (depth == 0) return 0;
        if (depth % 4000 == 0) System.gc();
        int locked = random.nextInt(nodes.length), asked = random.nextInt(nodes.length);
        int wrong;
        synchronized (nodes[locked]) {
            holds[locked]++;
            wrong = descend(nodes, holds, depth - 1);
            holds[locked]--;
        }
        return wrong + (Thread.holdsLock(nodes[asked]) == holds[asked] > 0 ? 0 : 1);
    }

    static void deep(int thread) {
        Object[] nodes = new Object[2000];
        java.util.Arrays.setAll(nodes, i -> new Object());
        int wrong = 0;
        for (int i = 0; i < 3; i++) wrong += descend(nodes, new int[nodes.length], 6000);
        System.out.println("wrong answers: " + wrong);
    }

    static class Counter {
        long count;

        synchronized void add() { count++; }
    }

    /** Each counter has its first sleeper while the other threads are in the middle of releasing. */
    static void firstContention() throws InterruptedException {
        for (Counter counter : new Counter[] {new Counter() {}, new Counter() {}, new Counter() {}, new Counter() {}}) {
            // One that has a hash already may be unable to take the mark, and then its class is marked.
            if (random.nextBoolean()) counter.hashCode();
            for (int i = 0; i < 100_000; i++) counter.add();
            onThreads(4, thread -> {
                for (int i = 0; i < 100_000; i++) counter.add();
            });
            System.out.println("count: " + counter.count);
        }
    }

    /** More of them are fought over than the VM marks one by one. */
    static void manyContended() throws InterruptedException {
        Counter[] counters = new Counter[200];
        java.util.Arrays.setAll(counters, i -> new Counter());
        onThreads(3, thread -> {
            for (Counter counter : counters) {
                synchronized (counter) {
                    java.util.concurrent.locks.LockSupport.parkNanos(thread == 0 ? 100_000 : 0);
                    counter.add();
                }
            }
        });
        System.out.println("total: " + java.util.Arrays.stream(counters).mapToLong(counter -> counter.count).sum());
    }

    static final class Hashed extends Counter {}

    static volatile Hashed latest = new Hashed();
    static volatile boolean isHashing = true;

    /** A hash lies beside the bit that another thread is setting and clearing. */
    static void hashes(int thread) {
        if (thread == 0) {
            while (isHashing) latest.add();
            return;
        }
        Hashed[] objects = new Hashed[200_000];
        int[] hashes = new int[objects.length];
        for (int i = 0; i < objects.length; i++) {
            latest = objects[i] = new Hashed();
            for (int pause = 0; pause < 5; pause++) Thread.onSpinWait();
            hashes[i] = objects[i].hashCode();
        }
        isHashing = false;
        int changed = 0;
        for (int i = 0; i < objects.length; i++) changed += hashes[i] == objects[i].hashCode() ? 0 : 1;
        System.out.println("changed hashes: " + changed);
    }

    static void interning() throws InterruptedException {
        String[][] interned = new String[3][60_000];
        onThreads(interned.length, thread -> java.util.Arrays.setAll(interned[thread], i -> ("name" + i).intern()));
        int different = 0;
        for (int i = 0; i < interned[0].length; i++) {
            if (interned[0][i] != interned[1][i] || interned[0][i] != interned[2][i]) different++;
        }
        System.out.println("strings interned twice: " + different);
    }

    public static void main(String[] arguments) throws InterruptedException {
        onThreads(1, BusyMonitors::deep);
        firstContention();
        manyContended();
        onThreads(2, BusyMonitors::hashes);
        interning();
    }
}
