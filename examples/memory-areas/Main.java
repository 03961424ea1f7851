import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.ByteBuffer;
import java.util.List;

/** The memory areas with the limits that `flags` gives them, and what goes where. */
public class Main {
    static final int MB = 1 << 20;
    static Object array, buffer;
    static int depth;

    static MemoryPoolMXBean pool(String name) {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().contains(name)).findFirst().orElseThrow();
    }

    static void printWhereTheArrayIs(String when) {
        for (String name : List.of("Eden Space", "Survivor Space", "Tenured Gen")) {
            if (pool(name).getUsage().getUsed() >= 12 * MB) System.out.println(when + ", it is in " + name);
        }
    }

    static void descend() {
        depth++;
        descend();
    }

    static int depthOfStack(int size) throws InterruptedException {
        depth = 0;
        Thread thread = new Thread(null, Main::descend, "diver", size);
        thread.setUncaughtExceptionHandler((diver, overflow) -> {});
        thread.start();
        thread.join();
        return depth;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("Area            Kind             Limit");
        for (String name : List.of("Eden Space", "Survivor Space", "Tenured Gen", "Metaspace", "CodeCache")) {
            MemoryPoolMXBean pool = pool(name);
            System.out.printf("%-15s %-15s %3d MB%n", name, pool.getType(), pool.getUsage().getMax() / MB);
        }

        System.gc();
        array = new byte[12 * MB];
        printWhereTheArrayIs("When a 12 MB array is new");
        System.gc();
        printWhereTheArrayIs("After a full collection");

        buffer = ByteBuffer.allocateDirect(8 * MB);
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            if (!pool.getName().equals("direct")) continue;
            System.out.println("Outside the heap, direct buffers hold " + pool.getMemoryUsed() / MB + " MB");
        }
        System.out.println("A 1 MB stack overflows before a 16 MB one: " + (depthOfStack(MB) < depthOfStack(16 * MB)));
    }
}
