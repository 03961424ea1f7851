import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Monitors where a virtual thread meets a platform thread, or a continuation of the program's own. */
public class MonitorsOfVirtualThreads {
    static volatile boolean carrierIsBusy, waiterHasReturned;

    static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    // The release wakes the virtual thread, which cannot run until the waiter has gone on.
    static void notifiedBehindOneWithoutCarrier() throws InterruptedException {
        Object monitor = new Object();
        Thread waiter = Thread.ofPlatform().daemon().start(() -> {
            synchronized (monitor) {
                try {
                    monitor.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
            waiterHasReturned = true;
        });
        awaitState(waiter, Thread.State.WAITING);
        synchronized (monitor) {
            awaitState(Thread.startVirtualThread(() -> {
                synchronized (monitor) {}
            }), Thread.State.BLOCKED);
            Thread.startVirtualThread(() -> {
                carrierIsBusy = true;
                while (!waiterHasReturned) Thread.onSpinWait();
            });
            while (!carrierIsBusy) Thread.sleep(1);
            monitor.notify();
        }
        waiter.join(20_000);
        System.out.println("the waiter has returned " + waiterHasReturned);
    }

    static void below(int depth, Runnable work) {
        if (depth == 0) work.run();
        else below(depth - 1, work);
    }

    // The frame that holds the monitor is still frozen when the inner continuation is thawed.
    static void continuationAboveFrozenHolder() throws InterruptedException {
        Object monitor = new Object();
        ContinuationScope scope = new ContinuationScope("inner");
        Thread.startVirtualThread(() -> {
            synchronized (monitor) {
                below(30, () -> {
                    Thread.yield();
                    Continuation inner = new Continuation(scope, () -> Continuation.yield(scope));
                    while (!inner.isDone()) inner.run();
                });
            }
            System.out.println("the monitor is released " + !Thread.holdsLock(monitor));
        }).join(20_000);
    }

    public static void main(String[] args) throws InterruptedException {
        notifiedBehindOneWithoutCarrier();
        continuationAboveFrozenHolder();
    }
}
