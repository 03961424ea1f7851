import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The names that monitoring tools know each collector by: HotSpot 17's, and for CMS those of JDK 8. */
public class CollectorBeans {
    static final BlockingQueue<GarbageCollectionNotificationInfo> notifications = new LinkedBlockingQueue<>();
    static final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .sorted(Comparator.comparing(GarbageCollectorMXBean::getName)).toList();
    static volatile Object garbage;

    static long count() { return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum(); }

    static void show(String title, Runnable cause) throws InterruptedException {
        long before = count();
        cause.run();
        System.out.println(title);
        for (long i = count() - before; i > 0; i--) {
            GarbageCollectionNotificationInfo info = notifications.poll(60, TimeUnit.SECONDS);
            System.out.println("  " + info.getGcName() + ", " + info.getGcAction() + ", " + info.getGcCause());
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (GarbageCollectorMXBean collector : collectors) {
            System.out.println("collector " + collector.getName() + " " + Arrays.toString(collector.getMemoryPoolNames()));
            ((NotificationEmitter) collector).addNotificationListener((notification, unused) -> notifications.add(
                    GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData())), null, null);
        }
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans().stream()
                .sorted(Comparator.comparing(MemoryPoolMXBean::getName)).toList()) {
            if (pool.getType() != MemoryType.HEAP) continue;
            String[] managers = pool.getMemoryManagerNames();
            Arrays.sort(managers);
            System.out.println("pool " + pool.getName() + " " + Arrays.toString(managers) + ", usage threshold "
                    + pool.isUsageThresholdSupported());
        }
        show("allocation", () -> {
            for (long before = count(); count() == before;) {
                for (int i = 0; i < 100; i++) garbage = new byte[1000];
            }
        });
        show("System.gc()", System::gc);
    }
}
