import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Times one small operation in a process of its own. `run --help` describes the suite. */
public abstract class Sweep {
    /** Does the operation n times, and returns something that depends on every result. */
    interface Op {
        long run(int n) throws Throwable;
    }

    /** Does the operation once. `i` counts the repetitions, and is there to vary the input. */
    interface Step {
        long run(int i) throws Throwable;
    }

    static volatile long sink;
    static volatile Object escape;
    private final Map<String, Callable<Op>> ops = new LinkedHashMap<>();

    /** The set-up runs once, and only in the process that times this operation. */
    final void prepared(String name, Callable<Op> setUp) {
        ops.put(name, setUp);
    }

    final void op(String name, Op op) {
        prepared(name, () -> op);
    }

    /** A process times only one operation, so this loop sees only one step and can inline it. */
    static Op repeated(Step step) {
        return n -> {
            long sum = 0;
            for (int i = 0; i < n; i++) sum += step.run(i);
            return sum;
        };
    }

    final void step(String name, Step step) {
        op(name, repeated(step));
    }

    final void preparedStep(String name, Callable<Step> setUp) {
        prepared(name, () -> repeated(setUp.call()));
    }

    /** Makes the object escape, and gives a checksum of nothing. */
    static long keep(Object result) {
        escape = result;
        return 1;
    }

    /** So many different words. */
    static String[] keys(int count) {
        String[] keys = new String[count];
        for (int i = 0; i < count; i++) keys[i] = "key-" + Integer.toString(i * 7919, 36);
        return keys;
    }

    static int[] ints(int count, int bound) {
        return new java.util.Random(count).ints(count, 0, bound).toArray();
    }

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        new java.util.Random(count).nextBytes(bytes);
        return bytes;
    }

    static double[] doubles(int count) {
        return new java.util.Random(count).doubles(count).toArray();
    }

    static String text(int words) {
        String[] list = "the quick brown Fox jumps over 12 lazy dogs, and then <sleeps> until dawn".split(" ");
        StringBuilder text = new StringBuilder();
        for (int pick : ints(words, list.length)) text.append(list[pick]).append(' ');
        return text.toString();
    }

    /** Runs the operation on that many threads at once, which share the n repetitions. */
    static Op onThreads(int count, Op op) {
        return n -> {
            Thread[] threads = new Thread[count];
            for (int i = 0; i < count; i++) {
                threads[i] = new Thread(() -> {
                    try {
                        sink = op.run(n / count + 1);
                    } catch (Throwable e) {
                        e.printStackTrace();
                        Runtime.getRuntime().halt(1);
                    }
                });
                threads[i].start();
            }
            for (Thread thread : threads) thread.join();
            return n;
        };
    }

    /** CLASS lists the operations; CLASS NAME SECONDS prints a checksum and the nanoseconds that one takes. */
    public static void main(String[] args) throws Throwable {
        Sweep suite = (Sweep) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        if (args.length == 1) {
            suite.ops.keySet().forEach(System.out::println);
            return;
        }
        Op op = suite.ops.get(args[1]).call();
        long checksum = op.run(3);
        long end = System.nanoTime() + (long) (Double.parseDouble(args[2]) * 1e9);
        java.util.List<Double> times = new java.util.ArrayList<>();
        for (int n = 1; System.nanoTime() < end || times.size() < 6; ) {
            long start = System.nanoTime();
            sink = op.run(n);
            long took = System.nanoTime() - start;
            if (took < 15_000_000 && n < 1 << 30) n *= 2;
            else times.add((double) took / n);
        }
        java.util.List<Double> late = times.subList(times.size() / 2, times.size());
        late.sort(null);
        System.out.println(checksum + " " + late.get(late.size() / 2));
        Runtime.getRuntime().halt(0);
    }
}
