import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** Locks, hand-overs and shared structures. */
public class Threads extends Sweep {
    static final Object LOCK = new Object();
    static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[1]);
    static long count;

    static void takeTurns(int[] turn, int me, int times) {
        try {
            synchronized (turn) {
                for (int i = 0; i < times; i++) {
                    while (turn[0] != me) turn.wait();
                    turn[0] = 1 - me;
                    turn.notify();
                }
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    {
        op("monitor-alone", n -> {
            for (int i = 0; i < n; i++) {
                synchronized (LOCK) {
                    count += i;
                }
            }
            return n;
        });
        op("monitor-2-threads", onThreads(2, n -> {
            for (int i = 0; i < n; i++) {
                synchronized (LOCK) {
                    count += i;
                }
            }
            return n;
        }));
        op("monitor-32-threads", onThreads(32, n -> {
            for (int i = 0; i < n; i++) {
                synchronized (LOCK) {
                    for (int k = 0; k < 20; k++) count = count * 31 + k;
                }
            }
            return n;
        }));
        op("string-buffer", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += new StringBuffer().append("k").append(i).append('=').length();
            return s;
        });
        prepared("reentrant-lock", () -> {
            Lock l = new ReentrantLock();
            return n -> {
                for (int i = 0; i < n; i++) {
                    l.lock();
                    try {
                        count++;
                    } finally {
                        l.unlock();
                    }
                }
                return n;
            };
        });
        op("wait-notify", n -> {
            int[] turn = {0};
            Thread other = new Thread(() -> takeTurns(turn, 1, n));
            other.start();
            takeTurns(turn, 0, n);
            other.join();
            return n;
        });
        op("start-join", n -> {
            for (int i = 0; i < n; i++) {
                Thread t = new Thread(() -> count++);
                t.start();
                t.join();
            }
            return n;
        });
        op("thread-local", n -> {
            for (int i = 0; i < n; i++) LOCAL.get()[0]++;
            return n;
        });
        op("volatile-write", n -> {
            for (int i = 0; i < n; i++) sink = i;
            return n;
        });
        prepared("concurrent-map", () -> {
            var m = new ConcurrentHashMap<Integer, Integer>();
            return onThreads(2, n -> {
                for (int i = 0; i < n; i++) m.merge(i * 7 & 0xffff, 1, (a, b) -> a + b & 63);
                return n;
            });
        });
        prepared("executor", () -> {
            var pool = Executors.newFixedThreadPool(4);
            return n -> {
                var left = new CountDownLatch(n);
                for (int i = 0; i < n; i++) pool.execute(left::countDown);
                left.await();
                return n;
            };
        });
        op("future-chain", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                var f = new CompletableFuture<Integer>();
                var g = f.thenApply(x -> x + 1).thenCompose(CompletableFuture::completedFuture);
                f.complete(i);
                s += g.join();
            }
            return s;
        });
        op("parallel-stream", n -> {
            long s = 0;
            for (int i = 0; i < n; i++)
                s += IntStream.range(0, 50_000)
                         .parallel()
                         .boxed()
                         .collect(Collectors.groupingByConcurrent(x -> x & 63, Collectors.counting()))
                         .size();
            return s;
        });
        op("allocate-8-threads", onThreads(8, n -> {
            Object[] ring = new Object[4096];
            for (int i = 0; i < n; i++) ring[i & 4095] = new long[4];
            escape = ring;
            return n;
        }));
        prepared("collect-1000-threads", () -> {
            for (int i = 0; i < 1000; i++)
                new Thread(() -> {
                    while (true) LockSupport.park();
                }).start();
            return n -> {
                for (int i = 0; i < n; i++) escape = new byte[200];
                return n;
            };
        });
    }
}
