import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** What ThreadMXBean says of threads that hold, wait, end and deadlock. */
public class ThreadBeans {
    static final ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final class Outer {}
    static final class Inner {}
    static Object kept;

    interface Body { void run() throws Exception; }

    static void say(String what, Object value) { System.out.println(what + ": " + value); }

    static Thread start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Exception interrupted) {
                // That is how these threads are told to end.
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Thread reach(Thread thread, Thread.State state) throws Exception {
        while (thread.getState() != state) Thread.sleep(2);
        return thread;
    }

    static void end(Thread thread) throws Exception {
        thread.interrupt();
        thread.join();
    }

    static void sayLocks(Thread thread, int maxDepth) {
        ThreadInfo info = bean.getThreadInfo(new long[] {thread.getId()}, true, true, maxDepth)[0];
        say(info.getThreadName(), info.getThreadState() + " on " + info.getLockInfo().getClassName() + " of "
                + info.getLockOwnerName() + ", monitors " + Arrays.stream(info.getLockedMonitors())
                        .map(m -> m.getClassName() + " in " + m.getLockedStackFrame().getMethodName()).toList()
                + ", synchronizers " + Arrays.stream(info.getLockedSynchronizers()).map(s -> s.getClassName()).toList());
    }

    static void holdOuter(Object outer, Object inner) throws Exception {
        synchronized (outer) { holdBoth(outer, inner); }
    }

    static void holdBoth(Object outer, Object inner) throws Exception {
        synchronized (outer) { synchronized (inner) { inner.wait(); } }
    }

    static void locks() throws Exception {
        Object outer = new Outer(), inner = new Inner();
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        Thread waiter = reach(start("waiter", () -> { lock.writeLock().lock(); holdOuter(outer, inner); }), Thread.State.WAITING);
        sayLocks(waiter, Integer.MAX_VALUE);
        sayLocks(waiter, 3);
        synchronized (inner) {
            sayLocks(waiter, 0);
            long blocked = bean.getThreadInfo(waiter.getId()).getBlockedCount();
            inner.notify();
            sayLocks(waiter, 0);
            say("blocked again", bean.getThreadInfo(waiter.getId()).getBlockedCount() - blocked);
        }
        waiter.join();
        say("ended", bean.getThreadInfo(waiter.getId()) + " " + bean.getThreadCpuTime(waiter.getId()) + " "
                + bean.getThreadAllocatedBytes(waiter.getId()));
    }

    static void contention() throws Exception {
        long own = Thread.currentThread().getId();
        say("untimed", bean.getThreadInfo(own).getWaitedTime());
        bean.setThreadContentionMonitoringEnabled(true);
        Object gate = new Object();
        Thread thread;
        synchronized (gate) {
            thread = reach(start("contender", () -> { synchronized (gate) { Thread.sleep(600_000); } }), Thread.State.BLOCKED);
            Thread.sleep(120);
        }
        reach(thread, Thread.State.TIMED_WAITING);
        Thread.sleep(60);
        ThreadInfo info = bean.getThreadInfo(thread.getId(), 1);
        say("timed", (info.getBlockedTime() >= 100) + " " + (info.getWaitedTime() >= 50) + " "
                + (info.getBlockedTime() + info.getWaitedTime() <= ManagementFactory.getRuntimeMXBean().getUptime()));
        say("counted", (info.getBlockedCount() >= 1) + " " + info.getWaitedCount() + " in " + info.getStackTrace()[0].getMethodName());
        end(thread);
        bean.setThreadContentionMonitoringEnabled(false);
    }

    static void countsAndCosts() throws Exception {
        bean.resetPeakThreadCount();
        int live = bean.getThreadCount(), daemons = bean.getDaemonThreadCount();
        long started = bean.getTotalStartedThreadCount(), allocated = bean.getTotalThreadAllocatedBytes();
        Thread worker = reach(start("worker", () -> {
            kept = new byte[8 << 20];
            while (bean.getCurrentThreadUserTime() < 50_000_000) Math.cbrt(System.nanoTime());
            Thread.sleep(600_000);
        }), Thread.State.TIMED_WAITING);
        long[] ids = {worker.getId(), Long.MAX_VALUE};
        say("times", (bean.getThreadUserTime(ids)[0] >= 50_000_000) + " " + (bean.getThreadCpuTime(ids)[0] >= 20_000_000)
                + " " + bean.getThreadCpuTime(ids)[1]);
        say("allocated MB", bean.getThreadAllocatedBytes(ids)[0] >> 20);
        say("more", (bean.getThreadCount() - live) + " " + (bean.getDaemonThreadCount() - daemons) + " "
                + (bean.getTotalStartedThreadCount() > started));
        say("all listed", bean.dumpAllThreads(true, true).length == bean.getThreadCount());
        end(worker);
        say("after its end", (bean.getThreadCount() - live) + ", peak " + (bean.getPeakThreadCount() - live)
                + ", allocation remembered " + (bean.getTotalThreadAllocatedBytes() - allocated >= 8 << 20));
    }

    static void inNative() throws Exception {
        var pipe = java.nio.channels.Pipe.open();
        Thread reader = start("reader", () -> pipe.source().read(java.nio.ByteBuffer.allocate(1)));
        ThreadInfo info;
        do {
            Thread.sleep(5);
            info = bean.getThreadInfo(reader.getId(), 1);
        } while (!info.isInNative() || !info.getStackTrace()[0].getMethodName().equals("read0"));
        say("in native", info.getThreadState());
        end(reader);
    }

    static void deadlock() throws Exception {
        Object[] forks = {new Object(), new Object(), new Object()};
        CyclicBarrier seated = new CyclicBarrier(forks.length);
        for (int i = 0; i < forks.length; i++) {
            Object left = forks[i], right = forks[(i + 1) % forks.length];
            start("diner " + i, () -> { synchronized (left) { seated.await(); synchronized (right) { kept = right; } } });
        }
        while (bean.findMonitorDeadlockedThreads() == null) Thread.sleep(5);
        reach(start("bystander", () -> { synchronized (forks[0]) { kept = null; } }), Thread.State.BLOCKED);
        say("deadlocked", Arrays.stream(bean.getThreadInfo(bean.findDeadlockedThreads()))
                .map(info -> info.getThreadName() + " for " + info.getLockOwnerName()).sorted().toList());
    }

    public static void main(String[] args) throws Exception {
        locks();
        contention();
        countsAndCosts();
        inNative();
        deadlock();
    }
}
