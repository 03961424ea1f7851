import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** What monitoring tools see under the flags of ZGC and Shenandoah. The expected output is HotSpot's. */
public class ConcurrentBeans {
    public static void main(String[] args) throws Exception {
        show("-XX:+UseZGC");
        if (Runtime.version().feature() == 21) show("-XX:+UseZGC -XX:+ZGenerational");
        show("-XX:+UseShenandoahGC");
    }

    static void show(String options) throws Exception {
        System.out.println(options);
        for (String line : ChildVm.run("-Xmx64m " + options, Child.class)) System.out.println("  " + line);
    }

    public static class Child {
        static final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        static final List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .sorted(Comparator.comparing(MemoryPoolMXBean::getName)).toList();
        static final Map<String, GarbageCollectionNotificationInfo> firstForSystemGc = new ConcurrentHashMap<>();
        static volatile Object garbage;

        public static void main(String[] args) throws Exception {
            for (GarbageCollectorMXBean collector : collectors) {
                System.out.println("collector " + collector.getName() + " " + sorted(collector.getMemoryPoolNames()));
                ((NotificationEmitter) collector).addNotificationListener((notification, unused) -> {
                    var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
                    if (info.getGcCause().equals("System.gc()")) firstForSystemGc.putIfAbsent(info.getGcName(), info);
                }, null, null);
            }
            for (MemoryPoolMXBean pool : pools) {
                System.out.println("pool " + pool.getName() + " " + sorted(pool.getMemoryManagerNames()) + ", max "
                        + pool.getUsage().getMax() + ", thresholds " + pool.isUsageThresholdSupported() + " "
                        + pool.isCollectionUsageThresholdSupported());
            }
            showSystemGc();
            readWhileCollecting();
            String heap = (String) ManagementFactory.getPlatformMBeanServer().invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcHeapInfo", null, null);
            System.out.println(heap.lines().findFirst().get().replaceAll("[0-9]+", "N"));
        }

        static void showSystemGc() throws InterruptedException {
            System.gc();
            for (GarbageCollectorMXBean collector : collectors) {
                if (collector.getName().contains("Minor")) continue;
                while (!firstForSystemGc.containsKey(collector.getName())) Thread.sleep(10);
                GarbageCollectionNotificationInfo info = firstForSystemGc.get(collector.getName());
                Map<String, MemoryUsage> after = info.getGcInfo().getMemoryUsageAfterGc();
                boolean hasUsage = pools.stream().anyMatch(pool -> after.get(pool.getName()).getUsed() > 0);
                System.out.println(info.getGcName() + ", " + info.getGcAction() + ", with usage " + hasUsage);
            }
            System.out.println("System.gc() is a minor collection: "
                    + firstForSystemGc.keySet().stream().anyMatch(name -> name.contains("Minor")));
        }

        /** MemoryUsage throws if its figures are out of order. */
        static void readWhileCollecting() {
            long before = count();
            for (int round = 0; round < 200; round++) {
                for (int i = 0; i < 1000; i++) garbage = new byte[1000];
                for (GarbageCollectorMXBean collector : collectors)
                    garbage = ((com.sun.management.GarbageCollectorMXBean) collector).getLastGcInfo();
                for (MemoryPoolMXBean pool : pools)
                    garbage = List.of(pool.getUsage(), pool.getPeakUsage(), pool.getCollectionUsage());
            }
            System.out.println("allocation is counted: " + (count() > before));
        }

        static long count() { return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum(); }

        static TreeSet<String> sorted(String[] names) { return new TreeSet<>(Arrays.asList(names)); }
    }
}
