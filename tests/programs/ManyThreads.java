import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntUnaryOperator;

/** What threads do side by side in the VM comes out right, and the usual cases take no mutex and stop nobody. */
public class ManyThreads {
    static final int THREADS = 6;

    static <T> List<T> onEachThread(Callable<T> work) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        List<T> results = new ArrayList<>();
        for (Future<T> result : pool.invokeAll(Collections.nCopies(THREADS, work))) results.add(result.get());
        pool.shutdown();
        return results;
    }

    public static class Token {}

    public static class Service {
        public static int length(Token token, int number) {
            return Integer.toString(number).length();
        }
    }

    /** Its call makes its loader agree with that of Service on Token, which neither has loaded by then. */
    public static class Client implements IntUnaryOperator {
        @Override
        public int applyAsInt(int number) {
            return Service.length(null, number);
        }
    }

    static class OwnLoader extends ClassLoader {
        OwnLoader(ClassLoader parent) {
            super(parent);
        }

        Class<?> define(String name) throws Exception {
            try (InputStream in = ManyThreads.class.getResourceAsStream("ManyThreads$" + name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    /** Gives how many loaders were refused a Token of their own. */
    static int defineAndCompile() throws Exception {
        int refused = 0;
        for (int round = 0; round < 100; round++) {
            OwnLoader parent = new OwnLoader(null), child = new OwnLoader(parent);
            parent.define("Service");
            IntUnaryOperator client = (IntUnaryOperator) child.define("Client").getConstructor().newInstance();
            int digits = 0;
            for (int i = 0; i < 300; i++) digits += client.applyAsInt(i);
            if (digits != 790) throw new AssertionError(digits);
            parent.define("Token");
            try {
                child.define("Token");
            } catch (LinkageError expected) {
                refused++;
            }
        }
        return refused;
    }

    static String[] internWords() {
        String[] words = new String[20_000];
        for (int i = 0; i < words.length; i++) words[i] = ("word " + i).intern();
        return words;
    }

    /** Young collections find the new strings in one way if they are many, and in another if they are few. */
    static class Interning {
        static volatile byte[] garbage;

        static String[] keepSome(String prefix, int count, int garbageSize) {
            String[] kept = new String[count / 10];
            for (int i = 0; i < count; i++) {
                String word = (prefix + i).intern();
                if (i % 10 == 0) kept[i / 10] = word;
                garbage = new byte[garbageSize];
            }
            return kept;
        }

        static int countLost(String[] kept) {
            int lost = 0;
            for (String word : kept) lost += new String(word).intern() == word ? 0 : 1;
            return lost;
        }

        public static void main(String[] arguments) throws Exception {
            List<String[]> kept = new ArrayList<>(onEachThread(() -> keepSome("many ", 100_000, 0)));
            kept.addAll(onEachThread(() -> keepSome("few ", 1_000, 20_000)));
            System.out.println("lost " + kept.stream().mapToInt(Interning::countLost).sum());
        }
    }

    static class Lookups {
        public static void main(String[] arguments) throws Exception {
            for (int i = 0; i < 200_000; i++) {
                Class.forName("ManyThreads$Token");
                new String("known").intern();
            }
        }
    }

    static class Unoptimized {
        static final CharSequence[] TEXTS = {"a", new StringBuilder("bb"), new StringBuffer("ccc"), null};

        /** The optimizer refuses an array of so many dimensions. */
        static long refused(int rounds) {
            long sum = 0;
            for (int i = 0; i < rounds; i++) {
                if (i % 64 == 0) sum += new int[1][1][1][1][1][1].length;
                Object text = TEXTS[i & 3];
                try {
                    sum += ((CharSequence) text).length() + text.toString().length();
                } catch (NullPointerException expected) {
                    sum += 1;
                }
            }
            return sum;
        }

        public static void main(String[] arguments) throws Exception {
            long sum = onEachThread(() -> refused(64_000)).stream().mapToLong(Long::longValue).sum();
            System.gc();
            for (int i = 0; i < 1000; i++) sum += refused(64);
            System.out.println("Sum " + sum);
        }
    }

    static class Overriding {
        static class Base {
            int value() {
                return 1;
            }
        }

        static class Derived extends Base {
            @Override
            int value() {
                return 2;
            }
        }

        static int valueOf(Base base) {
            return base.value();
        }

        public static void main(String[] arguments) throws Exception {
            Base base = new Base();
            for (int i = 0; i < 100_000; i++) valueOf(base);
            System.out.println("Loading");
            Object derived = Class.forName("ManyThreads$Overriding$Derived").getDeclaredConstructor().newInstance();
            System.out.println("Value " + valueOf((Base) derived));
        }
    }

    static boolean has(List<String> lines, String pattern) {
        return lines.stream().anyMatch(line -> line.matches(pattern));
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("Constraints held: " + onEachThread(ManyThreads::defineAndCompile));

        List<String[]> interned = onEachThread(ManyThreads::internWords);
        for (String[] words : interned) {
            for (int i = 0; i < words.length; i++) {
                if (words[i] != interned.get(0)[i]) throw new AssertionError(words[i] + " is there twice");
            }
        }

        for (String collector : List.of("G1", "Serial", "Z")) {
            List<String> output = ChildVm.run("-Xmx64m -Xmn8m -XX:+Use" + collector + "GC", Interning.class);
            System.out.println("Interned strings under " + collector + ": " + output);
        }

        List<String> locks = ChildVm.run("-XX:+PrintLockStatistics", Lookups.class);
        System.out.println("Mutexes are counted: " + has(locks, "Loading +\\d+ +\\d+"));
        System.out.println("Lookups take none: " + !has(locks, "\\w+ +\\d{6,} .*"));

        List<String> refused = ChildVm.run("-Xbatch -XX:+PrintCompilation", Unoptimized.class);
        System.out.println("Counting stops: " + has(refused, ".*::refused .*without counters.*"));
        refused.stream().filter(line -> line.startsWith("Sum")).forEach(System.out::println);

        List<String> overriding = ChildVm.run(
                "-Xbatch -XX:-UseOnStackReplacement -XX:+PrintCompilation -Xlog:safepoint", Overriding.class);
        overriding = overriding.subList(overriding.indexOf("Loading"), overriding.size());
        System.out.println("Code is given up: " + has(overriding, ".*::valueOf .*overridden.*"));
        System.out.println("The world goes on: " + !has(overriding, ".*Deoptimize.*"));
        overriding.stream().filter(line -> line.startsWith("Value")).forEach(System.out::println);
    }
}
