import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** java.util.concurrent, and monitors in the shapes that Threads leaves out. */
public class Concurrency extends Sweep {
    static final class Account {
        private long balance;
        synchronized long add(long amount) { return balance += amount; }
        synchronized long moveTo(Account other, long amount) { return add(-amount) + other.add(amount); }
        synchronized long signal() {
            notifyAll();
            return balance;
        }
    }

    /** Another thread takes all that this one puts. */
    static Op handOver(BlockingQueue<Integer> queue) {
        return n -> {
            var consumer = new FutureTask<>(() -> {
                long sum = 0;
                for (int i = 0; i < n; i++) sum += queue.take();
                return sum;
            });
            new Thread(consumer).start();
            for (int i = 0; i < n; i++) queue.put(i & 63);
            return consumer.get();
        };
    }

    static final class Fibonacci extends RecursiveTask<Integer> {
        private final int n;
        Fibonacci(int n) { this.n = n; }
        @Override
        protected Integer compute() {
            if (n < 2) return n;
            var forked = new Fibonacci(n - 1).fork();
            return new Fibonacci(n - 2).compute() + forked.join();
        }
    }

    static int overflow(int depth) { return overflow(depth + 1) + 1; }

    {
        preparedStep("nested-monitors", () -> {
            Account first = new Account(), second = new Account();
            return i -> first.moveTo(second, i);
        });
        preparedStep("monitor-again", () -> {
            Account first = new Account(), second = new Account();
            return i -> {
                synchronized (second) {
                    return first.moveTo(second, i);
                }
            };
        });
        preparedStep("many-monitors", () -> {
            Account[] all = new Account[1024];
            Arrays.setAll(all, i -> new Account());
            return i -> all[i & 1023].add(1);
        });
        preparedStep("notify-nobody", () -> {
            Account account = new Account();
            return i -> account.signal();
        });
        prepared("synchronized-map", () -> {
            var map = Collections.synchronizedMap(new HashMap<Integer, Integer>());
            return onThreads(4, repeated(i -> map.merge(i & 1023, 1, (a, b) -> a + b & 63)));
        });
        prepared("contended-lock", () -> {
            Lock lock = new ReentrantLock();
            long[] count = {0};
            return onThreads(4, repeated(i -> {
                lock.lock();
                try {
                    return ++count[0];
                } finally {
                    lock.unlock();
                }
            }));
        });
        preparedStep("read-lock", () -> {
            Lock lock = new ReentrantReadWriteLock().readLock();
            return i -> {
                lock.lock();
                lock.unlock();
                return 1;
            };
        });
        preparedStep("semaphore", () -> {
            var permits = new Semaphore(4);
            return i -> {
                permits.acquire();
                permits.release();
                return 1;
            };
        });
        preparedStep("atomics", () -> {
            var counter = new AtomicLong();
            var latest = new AtomicReference<>("a");
            return i -> counter.incrementAndGet() + latest.updateAndGet(String::trim).length();
        });
        prepared("adder", () -> {
            var adder = new LongAdder();
            return onThreads(2, repeated(i -> {
                adder.increment();
                return 1;
            }));
        });
        preparedStep("map-lookup", () -> {
            String[] keys = keys(1024);
            var map = new ConcurrentHashMap<String, Integer>();
            return i -> map.computeIfAbsent(keys[i & 1023], String::length);
        });
        preparedStep("skip-list", () -> {
            var map = new ConcurrentSkipListMap<Integer, Integer>();
            return i -> {
                map.put(i * 7919 & 8191, i);
                return map.firstKey();
            };
        });
        preparedStep("linked-queue", () -> {
            var queue = new ConcurrentLinkedQueue<Integer>();
            return i -> {
                queue.add(i & 63);
                return queue.poll();
            };
        });
        preparedStep("listeners", () -> {
            var list = new CopyOnWriteArrayList<String>(keys(8));
            return i -> {
                long sum = 0;
                for (String name : list) sum += name.length();
                return sum;
            };
        });
        prepared("bounded-queue", () -> handOver(new ArrayBlockingQueue<>(256)));
        prepared("rendezvous", () -> handOver(new SynchronousQueue<>()));
        preparedStep("submit-and-get", () -> {
            var pool = Executors.newFixedThreadPool(2);
            return i -> pool.submit(() -> i).get();
        });
        preparedStep("timeouts", () -> {
            var timer = new ScheduledThreadPoolExecutor(1);
            timer.setRemoveOnCancelPolicy(true);
            return i -> timer.schedule(() -> {}, 1, TimeUnit.HOURS).cancel(false) ? 1 : 0;
        });
        step("fork-join", i -> ForkJoinPool.commonPool().invoke(new Fibonacci(18)));
        step("local-random", i -> ThreadLocalRandom.current().nextInt(100) / 100);
        step("current-time", i -> Long.signum(System.currentTimeMillis()));
        prepared("intern-4-threads", () -> {
            String[] keys = keys(4096);
            return onThreads(4, repeated(i -> keys[i & 4095].intern().length()));
        });
        op("overflow-16-threads", onThreads(16, repeated(i -> {
            try {
                return overflow(0);
            } catch (StackOverflowError expected) {
                return 1;
            }
        })));
    }
}
