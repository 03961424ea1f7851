import java.io.*;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.SerializedLambda;
import java.lang.ref.WeakReference;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.function.*;
import java.util.stream.Stream;

/** The sites that the VM links itself: lambdas, concatenations and the methods of records. */
public class DirectLinking {
    interface Marker {}

    interface Measure<T> extends Function<T, Object>, Serializable {}

    interface Wide { Object get(); }

    interface Narrow { String get(); }

    interface Bridged extends Wide, Narrow {}

    interface Greeter {
        default String greet() { return ((Supplier<String>) this::secret).get(); }
        private String secret() { return "private in an interface"; }
        static String make(Object ignored) { return "static in an interface"; }
    }

    static class Base implements Greeter, Serializable {
        final String fixed() { return "final"; }
        static String inherited(Object ignored) { return "inherited static"; }
    }

    static class Derived extends Base {}

    static class Ranges extends ArrayList<Integer> {
        Runnable cutter() { return () -> super.removeRange(0, 1); }
    }

    interface Failing {
        int VALUE = Integer.parseInt("no number");
        void run();
        default void other() {}
    }

    static Object serialized(Object lambda) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(lambda);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        System.out.println(type.getName().replaceAll("\\d*/0x\\p{XDigit}+", "N") + " " + type.getModifiers() + " "
                + type.isHidden() + " " + type.getNestHost() + " " + Arrays.toString(type.getInterfaces()) + " "
                + (type.getProtectionDomain() == DirectLinking.class.getProtectionDomain()));
        Stream.<Member[]>of(type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Stream::of).map(member -> "  " + member.toString().replace(type.getName(), "L")
                        + (member instanceof Method method && method.isBridge() ? " bridge" : "")).sorted()
                .forEach(System.out::println);
    }

    @SuppressWarnings("unchecked")
    static <T> void roundTrip(Measure<T> lambda, T argument) throws Exception {
        Method replacer = lambda.getClass().getDeclaredMethod("writeReplace");
        replacer.setAccessible(true);
        SerializedLambda form = (SerializedLambda) replacer.invoke(lambda);
        System.out.println(form);
        try {
            System.out.println("  " + ((Measure<T>) serialized(lambda)).apply(argument));
        } catch (InvalidObjectException refused) {
            System.out.println("  " + refused);
        }
    }

    static Runnable constant() { return () -> {}; }

    static void lambdas() throws Exception {
        long wide = 1L << 40;
        byte small = -2;
        double real = 0.5;
        int[] array = {7};
        Supplier<String> capturing = () -> wide + " " + small + " " + real + " " + array[0];
        System.out.println(capturing.get() + " " + (constant() == constant()));
        describe(capturing);
        describe((Runnable & Marker & Serializable) () -> {});
        Bridged bridged = () -> "bridged";
        describe(bridged);
        System.out.println(((Wide) bridged).get() + " " + ((Narrow) bridged).get() + " " + new Base().greet());

        roundTrip(x -> x + " " + wide + small + real, "captured ");
        roundTrip(String::length, "four");
        roundTrip(List<Integer>::size, List.of(1, 2));
        roundTrip(List<Integer>::toString, List.of(1, 2));
        roundTrip(Derived::greet, new Derived());
        roundTrip(Derived::fixed, new Derived());
        roundTrip(Derived::inherited, "");
        roundTrip(Greeter::make, "");
        DirectLinking.<String>roundTrip(StringBuilder::new, "constructed");
        DirectLinking.<Integer>roundTrip(Long::toHexString, 255);
        roundTrip("bound "::concat, "receiver");

        Ranges ranges = new Ranges();
        ranges.addAll(List.of(1, 2));
        ranges.cutter().run();
        Supplier<MethodHandles.Lookup> sensitive = MethodHandles::lookup;
        System.out.println(ranges + " " + sensitive.get().lookupClass().getNestHost());
        try {
            Failing failing = () -> {};
        } catch (InternalError wrapped) {
            System.out.println(wrapped.getCause());
        }
        Supplier<Throwable> tracer = Throwable::new;
        System.out.println(Stream.of(tracer.get().getStackTrace()).map(StackTraceElement::getMethodName).toList());
    }

    record Noisy(String name) {
        @Override public String toString() { System.out.print("<" + name + ">"); return name.equals("none") ? null : name; }
        @Override public int hashCode() { System.out.print("#" + name); return name.length(); }
        @Override public boolean equals(Object other) { System.out.print("=" + name); return name.equals(((Noisy) other).name); }
    }

    static void concatenations(boolean z, byte b, char c, short s, int i, long j, float f, double d, String t, Object o) {
        System.out.println(List.of("" + z, "" + b, "" + c, "" + s, "" + i, "" + j, "" + f, "" + d, "" + t, "" + o));
        System.out.println(List.of(t + o, "<" + o, t + ">", i + "!", "\u00e9" + d, t + c, "\u0100" + t + "\u00ff"));
        System.out.println("" + z + b + c + s + i + j + f + d + t + o);
        System.out.println("\u00ff" + z + "\ud83d\ude00" + d + "" + j + "|" + o + "\u0100");
        System.out.println(("\1" + i + "\0\2" + t + "\1").chars().boxed().toList());
        System.out.println(("\u00ff" + i + "\u00e9").equals(new String(new char[] {255}).concat(String.valueOf(i)).concat("\u00e9")));
        System.out.println(("" + t) != t);
    }

    record Empty() {}

    record Everything(boolean z, byte b, char c, short s, int i, long j, float f, double d, String t, List<?> list) {}

    record Three(Noisy first, Noisy second, Noisy third) {}

    static void records() {
        record Local(float value) {}
        Everything all = new Everything(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, -0f, Double.NaN, null, List.of(1));
        List<Object> samples = List.of(new Empty(), new Empty(), new Local(0f), new Local(-0f), all,
                new Everything(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, -0f, Double.NaN, null, List.of(1)),
                new Everything(true, (byte) -1, 'c', (short) -2, 3, 1L << 34, -0f, Double.NaN, null, List.of(1)),
                new Everything(false, (byte) -1, 'c', (short) -2, 3, 1L << 33, -0f, Double.NaN, "", List.of(1)));
        for (Object sample : samples) {
            System.out.println(sample + " " + sample.hashCode() + " " + samples.stream().map(sample::equals).toList()
                    + " " + sample.equals(null));
        }
        Three one = new Three(new Noisy("a"), new Noisy("none"), new Noisy("c"));
        System.out.println(one.toString());
        System.out.println(one.hashCode());
        System.out.println(one.equals(new Three(new Noisy("a"), new Noisy("b"), new Noisy("c"))));
    }

    public record Plugin(int number) implements Supplier<String> {
        public Plugin() { this(5); }

        @Override public String get() {
            Supplier<String> text = () -> "<" + number + toString().length() + ">";
            return text.get();
        }

        @Override public String toString() { return "plugin " + hashCode(); }
    }

    /** Its text says which methods stand between its toString and the program. */
    static class Witness {
        @Override
        public String toString() {
            return Stream.of(new Throwable().getStackTrace()).skip(1).takeWhile(frame -> frame.getModuleName() != null)
                    .map(StackTraceElement::getMethodName).toList().toString();
        }
    }

    record Single(Object only) {}

    record Pair(int first, Object second) {}

    static void traces(Object witness) {
        System.out.println(List.of("" + witness, "<" + witness, "<" + witness + ">", 1 + "<" + witness + witness));
        // JDK 17 has String.format in between.
        if (Runtime.version().feature() > 17) System.out.println(new Single(witness) + " " + new Pair(1, witness));
    }

    static WeakReference<ClassLoader> usePlugin() throws Exception {
        URL[] path = {DirectLinking.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader(path, null);
        Supplier<?> plugin = (Supplier<?>) loader.loadClass(Plugin.class.getName()).getConstructor().newInstance();
        System.gc();
        System.out.println(plugin.get());
        System.gc();
        System.out.println(plugin.get());
        return new WeakReference<>(loader);
    }

    public static void main(String[] args) throws Exception {
        lambdas();
        concatenations(true, (byte) -1, 'c', (short) -2, 3, Long.MIN_VALUE, 1.5f, -0.0, "t", new Noisy("none"));
        concatenations(false, (byte) 9, '\u0416', (short) 0, Integer.MIN_VALUE, 0, Float.NaN, 1e100, null, "\u0416");
        records();
        traces(new Witness());
        WeakReference<ClassLoader> loader = usePlugin();
        System.gc();
        System.out.println("unloaded: " + (loader.get() == null));
    }
}
