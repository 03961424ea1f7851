import static jdk.incubator.vector.VectorOperators.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import jdk.incubator.vector.*;

/** Optimized code for the Vector API gives what the API's own Java code gives, for each species. */
public class VectorOperations {
    static final int LENGTH = 128, INPUTS = 3, CALLS = 45;
    public static VectorSpecies<?> nextSpecies;

    /** It is defined once for each species, which is then a constant in it. */
    @SuppressWarnings({"rawtypes", "unchecked"})
    public static class Kernels implements Supplier<List<BiFunction<Object, Object, Object[]>>> {
        static final VectorSpecies S = nextSpecies;
        static final VectorSpecies BYTES = S.withLanes(byte.class), SHORTS = S.withLanes(short.class), INTS = S.withLanes(int.class);
        static final VectorSpecies LONGS = S.withLanes(long.class), FLOATS = S.withLanes(float.class), DOUBLES = S.withLanes(double.class);
        static final Conversion TO_BYTES = cast(byte.class), TO_SHORTS = cast(short.class), TO_INTS = cast(int.class), TO_LONGS = cast(long.class);
        static final Conversion TO_FLOATS = cast(float.class), TO_DOUBLES = cast(double.class);
        static final Unary COUNT = newer("BIT_COUNT", NOT), LEADING = newer("LEADING_ZEROS_COUNT", NOT), TRAILING = newer("TRAILING_ZEROS_COUNT", NOT);
        static final Unary SWAP = newer("REVERSE_BYTES", NOT);
        static final Binary SATURATED_SUM = newer("SADD", ADD), SATURATED_DIFFERENCE = newer("SSUB", ADD), UNSIGNED_SUM = newer("SUADD", ADD);
        static final Binary UNSIGNED_DIFFERENCE = newer("SUSUB", ADD), UNSIGNED_MIN = newer("UMIN", ADD), UNSIGNED_MAX = newer("UMAX", ADD);
        static final Comparison BELOW = newer("ULT", newer("UNSIGNED_LT", LT)), NOT_BELOW = newer("UGE", newer("UNSIGNED_GE", LT));
        static final MethodHandle COMPRESS = byMask("compress"), EXPAND = byMask("expand");
        static final VectorShuffle SHUFFLE = VectorShuffle.fromOp(S, lane -> (lane * 5 + 3) % S.length());
        static final boolean[] BOOLEANS = new boolean[LENGTH];

        static Conversion cast(Class to) { return Conversion.ofCast(S.elementType(), to); }

        public List<BiFunction<Object, Object, Object[]>> get() {
            for (int i = 0; i < LENGTH; i++) BOOLEANS[i] = i % 3 == 0;
            List<BiFunction<Object, Object, Object[]>> all = new ArrayList<>(List.of(Kernels::arithmetic, Kernels::masks, Kernels::moves, Kernels::conversions, Kernels::loop));
            all.add(S.elementType() == float.class || S.elementType() == double.class ? Kernels::floating : Kernels::bits);
            return all;
        }

        static Object[] arithmetic(Object xs, Object ys) {
            Vector a = S.fromArray(xs, 1), b = S.fromArray(ys, 0);
            VectorMask m = a.lt(b);
            return new Object[] {a.add(b), a.sub(b, m), a.mul(b), a.min(b), a.max(b), a.abs(), a.lanewise(NEG, m), a.addIndex(1), a.lanewise(ADD, 7L),
                a.reduceLanesToLong(ADD), a.reduceLanesToLong(MIN, m), a.reduceLanesToLong(MAX), b.reduceLanesToLong(MUL, m)};
        }

        static Object[] floating(Object xs, Object ys) {
            Vector a = S.fromArray(xs, 0), b = S.fromArray(ys, 2);
            return new Object[] {a.div(b), a.lanewise(SQRT), a.lanewise(FMA, b, a), a.test(IS_NAN), a.test(IS_NEGATIVE)};
        }

        static Object[] bits(Object xs, Object ys) {
            Vector a = S.fromArray(xs, 0), b = S.fromArray(ys, 2);
            long count = Array.getLength(xs) / 25;
            return new Object[] {a.lanewise(XOR, b), a.lanewise(AND_NOT, b), a.lanewise(LSHL, b), a.lanewise(ASHR, b), a.lanewise(LSHR, b), a.lanewise(ROL, b),
                a.lanewise(LSHL, 3L), a.lanewise(ASHR, count), a.lanewise(LSHR, count), a.lanewise(ROR, 5L), a.lanewise(COUNT), a.lanewise(LEADING),
                a.lanewise(TRAILING), a.lanewise(SWAP), a.lanewise(SATURATED_SUM, b), a.lanewise(SATURATED_DIFFERENCE, b), a.lanewise(UNSIGNED_SUM, b),
                a.lanewise(UNSIGNED_DIFFERENCE, b), a.lanewise(UNSIGNED_MIN, b), a.lanewise(UNSIGNED_MAX, b), a.compare(BELOW, b), a.compare(NOT_BELOW, b),
                a.reduceLanesToLong(XOR), a.reduceLanesToLong(AND, a.lt(b))};
        }

        static Object[] masks(Object xs, Object ys) {
            Vector a = S.fromArray(xs, 0), b = S.fromArray(ys, 0);
            VectorMask m = a.compare(LE, b), loaded = VectorMask.fromArray(S, BOOLEANS, 1);
            return new Object[] {m, a.compare(NE, b), a.compare(GT, b, loaded), a.compare(GE, b), a.eq(b).or(m.not()), m.andNot(loaded), m.trueCount(),
                m.firstTrue(), m.lastTrue(), m.toLong(), m.anyTrue(), m.or(loaded).allTrue(), m.laneIsSet(1), a.blend(b, m), m.toVector(),
                VectorMask.fromLong(S, m.toLong() * 7), S.indexInRange(Array.getLength(xs) - 1, LENGTH), Arrays.toString(m.toArray())};
        }

        static Object[] moves(Object xs, Object ys) {
            Vector a = S.fromArray(xs, 0), b = S.fromArray(ys, 0);
            VectorMask m = a.lt(b);
            try {
                return new Object[] {a.rearrange(SHUFFLE), a.rearrange(SHUFFLE, m), a.slice(1, b), a.unslice(1), a.reinterpretAsBytes(),
                    (Vector) COMPRESS.invokeExact(a, m), (Vector) EXPAND.invokeExact(a, m), typed(a, m, xs)};
            } catch (Throwable thrown) {
                throw new AssertionError(thrown);
            }
        }

        /** What only the classes of each type offer. */
        static Object typed(Vector a, VectorMask m, Object xs) {
            int last = S.length() - 1;
            if (a instanceof ByteVector v) {
                byte[] out = new byte[LENGTH];
                ByteVector.fromArray(S, (byte[]) xs, 3, m).withLane(last, v.lane(1)).intoArray(out, 1, m.not().or(v.lt((byte) 9)));
                return Arrays.toString(out);
            }
            if (a instanceof IntVector v) {
                int[] out = new int[LENGTH];
                IntVector.fromArray(S, (int[]) xs, LENGTH - 1, S.indexInRange(LENGTH - 1, LENGTH)).withLane(last, v.lane(last)).intoArray(out, 1, m);
                return Arrays.toString(out);
            }
            if (a instanceof DoubleVector v) {
                double[] out = new double[LENGTH];
                DoubleVector.fromArray(S, (double[]) xs, 3, m).withLane(0, v.lane(last)).intoArray(out, 1, m);
                return Arrays.toString(out);
            }
            if (a instanceof ShortVector v) return v.withLane(1, v.lane(last));
            return a instanceof LongVector v ? v.withLane(1, v.lane(last)) : ((FloatVector) a).lane(last);
        }

        static Object[] conversions(Object xs, Object ys) {
            Vector a = S.fromArray(xs, 0);
            return new Object[] {a.convertShape(TO_BYTES, BYTES, 0), a.convertShape(TO_SHORTS, SHORTS, 0), a.convertShape(TO_INTS, INTS, 0),
                a.convertShape(TO_LONGS, LONGS, 0), a.convertShape(TO_FLOATS, FLOATS, 0), a.convertShape(TO_DOUBLES, DOUBLES, 0)};
        }

        static Object[] loop(Object xs, Object ys) {
            Vector first = S.fromArray(ys, 0), most = first, previous = first;
            VectorMask seen = S.maskAll(false);
            for (int i = 0; i < S.loopBound(LENGTH); i += S.length()) {
                Vector next = S.fromArray(xs, i);
                seen = seen.or(next.eq(previous));
                if ((i & 16) == 0) most = most.max(next);
                previous = next;
            }
            return new Object[] {most, seen, first};
        }
    }

    /** An operator that only later JDKs have. */
    @SuppressWarnings("unchecked")
    public static <T> T newer(String name, T otherwise) {
        try {
            return (T) VectorOperators.class.getField(name).get(null);
        } catch (ReflectiveOperationException missing) {
            return otherwise;
        }
    }

    public static MethodHandle byMask(String name) {
        try {
            for (Method method : Vector.class.getMethods()) {
                if (method.getName().equals(name)) return MethodHandles.lookup().unreflect(method);
            }
        } catch (IllegalAccessException refused) {
            throw new AssertionError(refused);
        }
        return MethodHandles.dropArguments(MethodHandles.identity(Vector.class), 1, VectorMask.class);
    }

    static Object input(Class<?> type, Random random) {
        double[] edges = {0, -0.0, Double.NaN, 1 / 0.0, -1e30, 3e9, 1, 1};
        Object array = Array.newInstance(type, LENGTH);
        for (int i = 0; i < LENGTH; i++) {
            long bits = random.nextInt(3) == 0 ? random.nextInt(4) - 1 : random.nextLong() >> random.nextInt(40);
            double real = random.nextInt(4) == 0 ? edges[random.nextInt(edges.length)] : random.nextGaussian() * 300;
            if (type == byte.class) Array.setByte(array, i, (byte) bits);
            if (type == short.class) Array.setShort(array, i, (short) bits);
            if (type == int.class) Array.setInt(array, i, (int) bits);
            if (type == long.class) Array.setLong(array, i, bits);
            if (type == float.class) Array.setFloat(array, i, (float) real);
            if (type == double.class) Array.setDouble(array, i, real);
        }
        return array;
    }

    /** The first calls are interpreted, and give what the last ones must give. */
    @SuppressWarnings("unchecked")
    static void check(VectorSpecies<?> species, byte[] classFile) throws Exception {
        if (species.length() == 1) return;
        nextSpecies = species;
        Class<?> kernels = new ClassLoader(VectorOperations.class.getClassLoader()) {
            final Class<?> defined = defineClass(null, classFile, 0, classFile.length);
        }.defined;
        Random random = new Random(1);
        Object[] inputs = new Object[INPUTS + 1];
        Arrays.setAll(inputs, i -> input(species.elementType(), random));
        for (var kernel : ((Supplier<List<BiFunction<Object, Object, Object[]>>>) kernels.getDeclaredConstructor().newInstance()).get()) {
            Object[][] expected = new Object[INPUTS][];
            for (int call = 0; call < CALLS; call++) {
                int which = call % INPUTS;
                Object[] results = kernel.apply(inputs[which], inputs[which + 1]);
                if (call < INPUTS) expected[which] = results;
                for (int i = 0; call >= CALLS - INPUTS && i < results.length; i++) {
                    if (!results[i].toString().equals(expected[which][i].toString()))
                        System.out.println(species + ", result " + i + " of " + results.length + ": " + results[i] + " instead of " + expected[which][i]);
                }
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        byte[] classFile = VectorOperations.class.getResourceAsStream("VectorOperations$Kernels.class").readAllBytes();
        for (Class<?> type : List.of(byte.class, short.class, int.class, long.class, float.class, double.class)) {
            for (String bits : System.getProperty("bits").split(",")) check(VectorSpecies.of(type, VectorShape.forBitSize(Integer.parseInt(bits))), classFile);
            System.out.println("checked " + type);
        }
    }
}
