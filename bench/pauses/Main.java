import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Prints the median young and full pause, in milliseconds, beside so many megabytes of live data. */
public class Main {
    static final int BYTES_PER_ENTRY = 170;
    static final Object[] RECENT = new Object[20_000];

    static double median(long[] nanos) {
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e6;
    }

    /** The allocation that waits longest between two young collections is the one that has made the second. */
    static double youngPause() {
        GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(bean -> !bean.getName().matches(".*(MarkSweep|Old).*")).findFirst().orElseThrow();
        long[] pauses = new long[41];
        for (int pause = 0, next = 0; pause < pauses.length; pause++) {
            for (long before = young.getCollectionCount(); young.getCollectionCount() == before; ) {
                long start = System.nanoTime();
                for (int i = 0; i < 200; i++) RECENT[next = (next + 1) % RECENT.length] = new int[8];
                pauses[pause] = Math.max(pauses[pause], System.nanoTime() - start);
            }
        }
        return median(pauses);
    }

    static double fullPause() {
        long[] pauses = new long[5];
        for (int i = 0; i < pauses.length; i++) {
            long start = System.nanoTime();
            System.gc();
            pauses[i] = System.nanoTime() - start;
        }
        return median(pauses);
    }

    public static void main(String[] args) {
        Map<Integer, Object> live = new HashMap<>();
        int entries = (Integer.parseInt(args[0]) << 20) / BYTES_PER_ENTRY;
        for (int key = 0; key < entries; key++) live.put(key, new Object[] {("entry " + key).intern(), new int[8]});
        double full = fullPause();
        System.out.printf("young %.2f ms, full %.0f ms, %d entries%n", youngPause(), full, live.size());
    }
}
