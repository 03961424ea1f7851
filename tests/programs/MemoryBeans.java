import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** Pools, managers, peaks, thresholds and the notifications of collectors. */
public class MemoryBeans {
    static final int MB = 1 << 20;
    static final BlockingQueue<Notification> notifications = new LinkedBlockingQueue<>();
    static final NotificationListener listener = (notification, handback) -> notifications.add(notification);
    static Object kept;

    static void say(String what, Object value) { System.out.println(what + ": " + value); }

    static MemoryPoolMXBean pool(String name) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getName().equals(name)).findAny().get();
    }

    static GarbageCollectorMXBean collector(String name) {
        return ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class).stream()
                .filter(c -> c.getName().equals(name)).findAny().get();
    }

    static CompositeData nextNotification() throws Exception {
        return (CompositeData) notifications.poll(60, TimeUnit.SECONDS).getUserData();
    }

    static void layout() {
        ManagementFactory.getMemoryPoolMXBeans().stream().sorted(Comparator.comparing(MemoryPoolMXBean::getName))
                .forEach(p -> say(p.getName(), p.getType().name() + " " + Arrays.toString(p.getMemoryManagerNames())
                        + " thresholds " + p.isUsageThresholdSupported() + " " + p.isCollectionUsageThresholdSupported()
                        + ", collected " + (p.getCollectionUsage() != null)));
        for (MemoryManagerMXBean manager : ManagementFactory.getMemoryManagerMXBeans()) {
            say(manager.getName(), Arrays.toString(manager.getMemoryPoolNames()));
        }
        say("limits", pool("Metaspace").getUsage().getMax() / MB + " " + pool("CodeCache").getUsage().getMax() / MB);
        say("non-heap in use", ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > MB / 8);
    }

    static void peak() {
        MemoryPoolMXBean old = pool("Tenured Gen");
        kept = new byte[20 * MB];
        System.gc();
        say("after collection", old.getCollectionUsage().getUsed() >= 20 * MB);
        kept = null;
        System.gc();
        say("peak stays", old.getPeakUsage().getUsed() >= 20 * MB && old.getUsage().getUsed() < 20 * MB);
        old.resetPeakUsage();
        say("peak reset", old.getPeakUsage().getUsed() < 20 * MB);
    }

    static void sayThreshold() throws Exception {
        Notification notification = notifications.poll(60, TimeUnit.SECONDS);
        MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) notification.getUserData());
        say(notification.getType(), info.getPoolName() + " #" + info.getCount());
    }

    static void thresholds() throws Exception {
        NotificationEmitter memory = (NotificationEmitter) ManagementFactory.getMemoryMXBean();
        memory.addNotificationListener(listener, null, null);
        MemoryPoolMXBean old = pool("Tenured Gen");
        old.setUsageThreshold(20 * MB);
        for (int round = 0; round < 2; round++) {
            kept = new byte[30 * MB]; // Larger than eden, so no collection brings it here.
            sayThreshold();
            System.gc(); // Staying above it is no new crossing.
            kept = null;
            System.gc();
            while (old.isUsageThresholdExceeded()) Thread.sleep(5);
        }
        old.setUsageThreshold(0);

        kept = new byte[30 * MB];
        old.setCollectionUsageThreshold(20 * MB);
        for (int round = 0; round < 2; round++) {
            System.gc();
            sayThreshold();
        }
        old.setCollectionUsageThreshold(0);
        kept = null;

        pool("Metaspace").setUsageThreshold(1);
        sayThreshold();
        memory.removeNotificationListener(listener);
    }

    static void sayCollection(GarbageCollectorMXBean collector, Runnable cause) throws Exception {
        ((NotificationEmitter) collector).addNotificationListener(listener, null, null);
        long count = collector.getCollectionCount();
        while (collector.getCollectionCount() == count) cause.run();
        var info = GarbageCollectionNotificationInfo.from(nextNotification());
        ((NotificationEmitter) collector).removeNotificationListener(listener);
        GcInfo gc = info.getGcInfo();
        say(info.getGcName(), info.getGcAction() + ", " + info.getGcCause() + ", next number " + (gc.getId() > count)
                + ", eden emptied " + (gc.getMemoryUsageBeforeGc().get("Eden Space").getUsed()
                        > gc.getMemoryUsageAfterGc().get("Eden Space").getUsed())
                + ", in the past " + (gc.getStartTime() <= gc.getEndTime()
                        && gc.getEndTime() <= ManagementFactory.getRuntimeMXBean().getUptime()));
    }

    public static void main(String[] args) throws Exception {
        System.gc();
        GcInfo early = collector("MarkSweepCompact").getLastGcInfo();
        say("before any bean", early.getId() + " " + new TreeSet<>(early.getMemoryUsageAfterGc().keySet()) + " threads "
                + early.get("GcThreadCount") + " " + (early.getMemoryUsageBeforeGc().get("Metaspace").getUsed() > 0));
        layout();
        peak();
        thresholds();
        sayCollection(collector("MarkSweepCompact"), System::gc);
        sayCollection(collector("Copy"), () -> kept = new byte[1000]);
    }
}
