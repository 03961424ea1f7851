import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntUnaryOperator;

/** Classes die while other threads define new ones and run the call sites, casts and optimized code that have met them. */
public class UnloadingAmidCalls {
    static final int ROUNDS = Integer.getInteger("rounds", 300);

    public abstract static class Shape implements IntUnaryOperator {
        public abstract int sides();

        public final int corners() { return sides(); }
    }

    /** Each round has its own class from these bytes, with its own number. */
    public static class Plugin extends Shape {
        static int number;

        public Plugin(int given) { number = given; }

        @Override public int sides() { return number; }

        @Override public int applyAsInt(int x) { return new Plugin[] {this}[0].sides() + x; }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static int use(Object plugin, int x) {
        return ((Shape) plugin).sides() + ((Shape) plugin).corners() + ((IntUnaryOperator) plugin).applyAsInt(x);
    }

    static WeakReference<Class<?>> round(byte[] bytes, int number) throws Exception {
        Class<?> type = number % 3 == 0 ? MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()
                                        : new Loader().define(bytes);
        Object plugin = type.getConstructor(int.class).newInstance(number);
        for (int i = 0, calls = number % 7 == 0 ? 20_000 : 300; i < calls; i++) {
            if (use(plugin, i) != 3 * number + i) throw new AssertionError("round " + number + " ran another's code");
        }
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = UnloadingAmidCalls.class.getResourceAsStream("UnloadingAmidCalls$Plugin.class")) {
            bytes = in.readAllBytes();
        }
        ConcurrentLinkedQueue<WeakReference<Class<?>>> made = new ConcurrentLinkedQueue<>();
        AmidCollections.run(thread -> {
            int first = thread * ROUNDS;
            for (int number = first; number < first + ROUNDS; number++) made.add(round(bytes, number));
        });
        System.out.println("made " + made.size() / ROUNDS + " classes in each round");
        // A compilation holds its classes until it ends.
        while (made.stream().anyMatch(type -> !type.refersTo(null))
                || ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() < made.size()) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("all unloaded");
    }
}
