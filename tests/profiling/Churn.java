import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongUnaryOperator;

/** Does all that takes code, methods and frames away, until its input ends. It is its own agent. */
public class Churn {
    static final int LEAST_ROUNDS = 20;
    static Instrumentation instrumentation;
    static volatile Object sink;

    interface Round {
        void run() throws Throwable;
    }

    public static class Worker implements LongUnaryOperator {
        public long applyAsLong(long x) {
            for (int i = 0; i < 20; i++) x = step(x);
            return x;
        }

        static long step(long x) {
            return x * 31 + (x >>> 7);
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static long drive(LongUnaryOperator operator, int times) {
        long x = 1;
        for (int i = 0; i < times; i++) x = operator.applyAsLong(x);
        return x;
    }

    static int fall(int depth) {
        if (depth == 0) throw new IllegalStateException();
        return fall(depth - 1) + 1;
    }

    static void mix() throws Exception {
        long[] numbers = new long[2000];
        for (int i = 0; i < 50; i++) sink = Arrays.copyOf(numbers, numbers.length).clone();
        for (int i = 0; i < 500; i++) sink = String.valueOf(Math.pow(i, 1.5)).repeat(3).hashCode();
        try {
            fall(50);
        } catch (IllegalStateException expected) {
            sink = Churn.class.getDeclaredMethod("drive", LongUnaryOperator.class, int.class).invoke(null, new Worker(), 9);
        }
    }

    static void yieldAt(int depth) {
        if (depth > 0) yieldAt(depth - 1);
        if (depth % 8 == 0) Thread.yield();
        sink = drive(new Worker(), 10);
    }

    static void runBriefThreads() throws Exception {
        Runnable work = () -> yieldAt(100);
        Thread brief = new Thread(work);
        brief.start();
        brief.join();
        if (Runtime.version().feature() >= 21)
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work)).join();
    }

    static AtomicInteger repeat(Round round) {
        AtomicInteger count = new AtomicInteger();
        Thread thread = new Thread(() -> {
            try {
                for (;; count.incrementAndGet()) round.run();
            } catch (Throwable failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return count;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Churn.class.getResourceAsStream("Churn$Worker.class").readAllBytes();
        AtomicInteger[] counts = {
            repeat(() -> {
                Class<?> copy = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
                drive((LongUnaryOperator) copy.getConstructor().newInstance(), 20_000);
                System.gc();
            }),
            repeat(() -> {
                drive(new Worker(), 50_000);
                instrumentation.redefineClasses(new ClassDefinition(Worker.class, bytes));
            }),
            repeat(Churn::runBriefThreads),
            repeat(Churn::mix),
        };
        System.out.println("ready");
        System.in.readAllBytes();
        for (AtomicInteger count : counts) {
            while (count.get() < LEAST_ROUNDS) Thread.sleep(10);
        }
        System.out.println("survived");
    }
}
