import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Loops that are long enough for the widest vectors, at every length and alignment, and with memory that overlaps. */
public class VectorizedLoops {
    static final int SIZE = 1400, CALLS = 300;
    static final byte[] bytes = new byte[SIZE], moreBytes = new byte[SIZE];
    static final char[] chars = new char[SIZE];
    static final int[] ints = new int[SIZE], moreInts = new int[SIZE];
    static final long[] longs = new long[SIZE];
    static final float[] floats = new float[SIZE];
    static final double[] doubles = new double[SIZE];
    static final ByteBuffer direct = ByteBuffer.allocateDirect(SIZE * 8).order(ByteOrder.nativeOrder());

    interface Kernel {
        long run(int from, int to, int shift);
    }

    static long addShifted(int[] to, int[] from, int start, int end, int shift) {
        for (int i = start; i < end; i++) to[i + shift] = from[i] * 3 + i;
        return 0;
    }

    static long copyDown(int from, int to, int shift) {
        for (int i = to; i > from; i--) longs[i] = longs[i + shift] >> 3 ^ i;
        return 0;
    }

    static long upperCase(int from, int to, int shift) {
        for (int i = from; i < to; i++) {
            if (chars[i] >= 'a' && chars[i] <= 'z') chars[i] -= 32;
        }
        return 0;
    }

    static long blendBytes(int from, int to, int shift) {
        for (int i = from, j = shift; i <= to; i++, j++) moreBytes[j] = (byte) (((bytes[i] & 255) >> 1) + bytes[i] * 5);
        return 0;
    }

    static long previous(int from, int to, int shift) {
        for (int i = 0; i < to; i++) {
            if (i > shift) moreInts[i] = ints[i - shift - 1];
        }
        return 0;
    }

    static long convert(int from, int to, int shift) {
        for (int i = from; i < to; i++) {
            ints[i] = (int) floats[i];
            longs[i] = (long) Math.min(doubles[i], floats[i]);
        }
        return 0;
    }

    static long scaleByOwnElement(int from, int to, int shift) {
        for (int i = from; i < to; i++) doubles[i] -= doubles[shift] * 0.5;
        return 0;
    }

    static long statistics(int from, int to, int shift) {
        int count = 0, most = -5;
        long sum = 0;
        float least = 0;
        for (int i = from; i < to; i++) {
            if (bytes[i] < shift) count++;
            if (ints[i] > most) most = ints[i];
            sum += chars[i];
            least = Math.min(least, floats[i]);
        }
        return count * 31L + most + sum * 7 + Float.floatToIntBits(least);
    }

    static long search(int from, int to, int shift) {
        int sum = 0;
        for (int i = from; i < to; i++) {
            if (ints[i] % 512 == shift) return i * 1000L + sum;
            sum += bytes[i];
        }
        return sum;
    }

    static long moveInBuffer(int from, int to, int shift) {
        for (int i = from; i < to; i++) direct.putInt(i * 4 + shift, direct.getInt(i * 4) + i);
        return 0;
    }

    static long widenInBuffer(int from, int to, int shift) {
        for (long i = from; i < to / 2; i++) direct.putInt((int) i * 4, direct.getShort((int) i * 2 + shift * 100));
        return 0;
    }

    static void fill(Random random) {
        float[] edges = {Float.NaN, -0f, 0f, 3e9f, -1e30f, 1 / 0f};
        for (int i = 0; i < SIZE; i++) {
            longs[i] = random.nextLong();
            ints[i] = (int) longs[i];
            bytes[i] = (byte) (ints[i] >> 8);
            chars[i] = (char) (i % 9 == 0 ? ints[i] : bytes[i] & 127);
            floats[i] = i % 400 == 399 || i % 7 == 0 && i > 1100 ? edges[random.nextInt(edges.length)] : bytes[i] / 3f;
            doubles[i] = ints[i] * 1e7;
            direct.putLong(i * 8, longs[i]);
        }
    }

    static void check(String name, Kernel kernel) {
        Random random = new Random(1);
        long sum = 0;
        for (int call = 0; call < CALLS; call++) {
            if (call % 10 == 0) fill(random);
            // The first calls are long, so that the code is made for long loops.
            int from = random.nextInt(70), to = call < 100 || call % 2 == 0 ? 1200 + random.nextInt(70) : random.nextInt(340);
            sum = sum * 31 + kernel.run(from, to, call % 70);
            if (call % 10 != 9) continue;
            sum += Arrays.deepHashCode(new Object[] {moreBytes, chars, ints, moreInts, longs, doubles, direct});
        }
        System.out.println(name + " " + Long.toHexString(sum));
    }

    public static void main(String[] arguments) {
        check("shifted", (from, to, shift) -> addShifted(shift % 3 == 0 ? moreInts : ints, ints, from, to, shift));
        check("down", VectorizedLoops::copyDown);
        check("upper case", VectorizedLoops::upperCase);
        check("bytes", VectorizedLoops::blendBytes);
        check("previous", VectorizedLoops::previous);
        check("convert", VectorizedLoops::convert);
        check("own element", VectorizedLoops::scaleByOwnElement);
        check("statistics", VectorizedLoops::statistics);
        check("search", VectorizedLoops::search);
        check("move in buffer", VectorizedLoops::moveInBuffer);
        check("widen in buffer", VectorizedLoops::widenInBuffer);
    }
}
