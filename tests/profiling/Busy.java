import java.lang.reflect.Field;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Unsafe;

/** Does what its arguments name, each in a thread of that name, until its input ends. */
public class Busy {
    static final Busy MONITOR = new Busy();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final byte[] BYTES = new byte[100_000];
    static volatile Object sink;
    static volatile long number;

    interface Work {
        void run() throws Exception;
    }

    static void makeBytes() {
        for (int i = 0; i < 3; i++) sink = new byte[1000];
    }

    static void makeLongs() {
        sink = new long[125];
    }

    static void holdMonitor() throws InterruptedException {
        synchronized (MONITOR) {
            Thread.sleep(2);
        }
        Thread.sleep(1);
    }

    static void holdLock() throws InterruptedException {
        LOCK.lock();
        Thread.sleep(2);
        LOCK.unlock();
        Thread.sleep(1);
    }

    static void spin() {
        for (int i = 0; i < 100_000; i++) number += i;
    }

    static void copy() {
        System.arraycopy(BYTES, 1, BYTES, 0, BYTES.length - 1);
    }

    // A virtual thread gets only its newest frames back after it has parked.
    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        while (true) {
            LockSupport.parkNanos(1000);
            spin();
        }
    }

    static void poke(Unsafe unsafe, long address) {
        unsafe.putLong(address, 1);
    }

    static void crash() throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long address = unsafe.allocateMemory(8);
        for (int i = 0; i <= 1_000_000; i++) poke(unsafe, i < 1_000_000 ? address : 8);
    }

    static void repeat(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                while (true) work.run();
            } catch (Exception failure) {
                throw new AssertionError(failure);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        for (String name : args) {
            switch (name) {
                case "allocate" -> repeat(name, () -> {
                    makeBytes();
                    makeLongs();
                });
                case "monitor" -> repeat(name, Busy::holdMonitor);
                case "lock" -> repeat(name, Busy::holdLock);
                case "copy" -> repeat(name, Busy::copy);
                case "idle" -> repeat(name, () -> LockSupport.parkNanos(1_000_000));
                case "crash" -> crash();
                case "virtual" ->
                    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, (Runnable) () -> descend(40));
                default -> repeat(name, Busy::spin);
            }
        }
        System.out.println("ready");
        System.in.readAllBytes();
    }
}
