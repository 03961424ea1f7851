import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;
import jdk.internal.misc.Unsafe;

/** The methods that the VM replaces from JDK 21 or 25 on. A line digests a section. */
public class NewerLeaves extends Digesting {
    static final long[] EDGES = {0, 1, -1, 2, 0x5555555555555555L, Integer.MAX_VALUE, Integer.MIN_VALUE, 0xffffffffL,
        1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    /** More than a leaf takes without a pause. */
    static final int LONG = 300_000;

    static void bits(long a, long b) {
        note(Long.compress(a, b) + 3 * Long.expand(a, b) + 5 * Long.compress(a, 0xf0f0) + 7 * Long.expand(-3, b));
        note(Integer.compress((int) a, (int) b));
        note(Integer.expand((int) a, (int) b));
        note(Math.unsignedMultiplyHigh(a, b) + 3 * Math.unsignedMultiplyHigh(a, -2) + Math.multiplyHigh(a, b));
    }

    static void bits() {
        for (long a : EDGES) for (long b : EDGES) bits(a, b);
        for (int i = 0; i < 30_000; i++) bits(random.nextLong(), random.nextLong());
    }

    /** Which bits a NaN keeps depends on the processor. */
    static void narrow(float number) {
        short half = Float.floatToFloat16(number);
        note(Float.isNaN(number) ? half & 0x7c00 : half);
        note(Float.floatToIntBits(number));
    }

    static void float16() {
        for (int bits = Short.MIN_VALUE; bits <= Short.MAX_VALUE; bits++) {
            float number = Float.float16ToFloat((short) bits);
            float tie = (number + Float.float16ToFloat((short) (bits + 1))) / 2;
            for (float each : new float[] {number, tie, Math.nextUp(tie), Math.nextDown(tie)}) narrow(each);
        }
        for (float each : new float[] {65519.996f, 65520, -65520, Float.MAX_VALUE, Float.MIN_VALUE}) narrow(each);
    }

    static void text(int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) 'a');
        for (int at : new int[] {length - 1, length / 2, 0}) {
            note(new String(bytes, 1, length - 1, StandardCharsets.UTF_8).hashCode());
            bytes[at] = -23;
            note(new String(bytes, StandardCharsets.US_ASCII).indexOf('\ufffd'));
            note(new String(bytes, StandardCharsets.ISO_8859_1).getBytes(StandardCharsets.UTF_8).length);
        }
    }

    static void hashes(int length) {
        int start = random.nextInt(9);
        byte[] bytes = bytes(4 * (start + length));
        short[] shorts = new short[start + length];
        char[] chars = new char[start + length];
        int[] ints = new int[start + length];
        ByteBuffer.wrap(bytes).asShortBuffer().get(shorts);
        ByteBuffer.wrap(bytes).asCharBuffer().get(chars);
        ByteBuffer.wrap(bytes).asIntBuffer().get(ints);
        note(Arrays.hashCode(shorts));
        note(ByteBuffer.wrap(bytes, start, length).hashCode());
        Object[] arrays = {bytes, bytes, bytes, chars, shorts, ints, ints};
        int[] types = {4, 8, 5, 5, 9, 10, 8};
        for (int i = 0; i < arrays.length; i++) {
            Object[] arguments = {arrays[i], start, length, random.nextInt(), types[i]};
            attempt(() -> note((int) hashOfRange().invoke(null, arguments)));
        }
    }

    static java.lang.reflect.Method hashOfRange() throws Exception {
        var method = Class.forName("jdk.internal.util.ArraysSupport")
                .getDeclaredMethod("vectorizedHashCode", Object.class, int.class, int.class, int.class, int.class);
        method.setAccessible(true);
        return method;
    }

    static void sort(int length, int shape) {
        long[] longs = random.longs(length).map(n -> shape == 0 ? n % 7 : n).toArray();
        if (shape == 1) Arrays.sort(longs, 0, length * 9 / 10);
        int[] ints = Arrays.stream(longs).mapToInt(n -> (int) n).toArray();
        double[] doubles = Arrays.stream(longs).asDoubleStream().toArray();
        double[] odd = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY};
        for (double each : odd) doubles[random.nextInt(length)] = each;
        ints[random.nextInt(length)] = Integer.MAX_VALUE;
        longs[random.nextInt(length)] = Long.MAX_VALUE;
        float[] floats = new float[length];
        for (int i = 0; i < length; i++) floats[i] = (float) doubles[i];
        Arrays.sort(ints, 1, length - 1);
        Arrays.parallelSort(longs, 2, length);
        Arrays.sort(floats, 0, length - 2);
        Arrays.sort(doubles);
        note(Arrays.hashCode(ints) + 3L * Arrays.hashCode(longs) + 5L * Arrays.hashCode(floats) + Arrays.hashCode(doubles));
    }

    static void chaCha(int length) throws Exception {
        var key = new SecretKeySpec(bytes(32), "ChaCha20");
        byte[] plain = bytes(length), nonce = bytes(12);
        int split = random.nextInt(length + 1);
        Cipher stream = Cipher.getInstance("ChaCha20");
        // The counter wraps around within a batch of blocks.
        stream.init(Cipher.ENCRYPT_MODE, key, new ChaCha20ParameterSpec(nonce, -random.nextInt(12)));
        byte[] hidden = new byte[length];
        stream.doFinal(plain, split, length - split, hidden, stream.update(plain, 0, split, hidden, 0));
        note(hidden);

        // Associated data goes to Poly1305 as it is, so all ones make its largest blocks.
        byte[] associated = bytes(random.nextInt(100));
        if (length % 3 == 0) Arrays.fill(associated, (byte) -1);
        Cipher sealing = Cipher.getInstance("ChaCha20-Poly1305");
        sealing.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(nonce));
        sealing.updateAAD(associated);
        byte[] sealed = new byte[length + 16];
        int size = sealing.update(plain, 0, split, sealed, 0);
        sealing.doFinal(plain, split, length - split, sealed, size);
        note(sealed);
    }

    static void fill(int size) {
        Unsafe unsafe = Unsafe.getUnsafe();
        byte[] bytes = new byte[size + 40];
        unsafe.setMemory(bytes, unsafe.arrayBaseOffset(byte[].class) + size % 19, size, (byte) (size + 120));
        note(bytes);
    }

    static void references() {
        for (Reference<long[]> each : List.of(new WeakReference<>(EDGES), new PhantomReference<>(EDGES, null))) {
            note(each.refersTo(EDGES));
            each.clear();
            note(each.refersTo(null));
        }
    }

    interface Sized {
        void run(int size) throws Exception;
    }

    static void upTo(String name, int last, Sized test) throws Exception {
        section(name, () -> {
            for (int size = 1; size <= last; size += 1 + size / 70) test.run(size);
            test.run(LONG);
        });
    }

    public static void main(String[] arguments) throws Exception {
        section("bits", NewerLeaves::bits);
        section("float16", NewerLeaves::float16);
        upTo("text", 100, NewerLeaves::text);
        upTo("hashes", 150, NewerLeaves::hashes);
        upTo("ChaCha20", 1500, NewerLeaves::chaCha);
        upTo("fills", 600, NewerLeaves::fill);
        section("sorting", () -> {
            for (int length : new int[] {3, 47, 48, 51, 129, 257, 1000, 5000, 70_000})
                for (int shape = 0; shape < 3; shape++) sort(length, shape);
        });
        section("references", () -> {
            for (int i = 0; i < 20_000; i++) references();
        });
    }
}
