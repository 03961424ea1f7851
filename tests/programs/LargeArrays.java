import java.util.Arrays;

/**
 * A large new array shows nothing of what its memory held before, although the VM zeroes it in pieces and leaves out
 * what a copy will fill.
 */
public class LargeArrays {
    static final int SIZE = 40_000;
    static volatile Object litter;
    static volatile boolean isDone;

    static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    static void expect(String what, byte[] bytes, int sevens) {
        byte[] expected = new byte[bytes.length];
        Arrays.fill(expected, 0, sevens, (byte) 7);
        if (!Arrays.equals(bytes, expected)) throw new AssertionError(what + " at " + Arrays.mismatch(bytes, expected));
    }

    static void copy(byte[] sevens, long[] longs, String zeros) {
        int size = sevens.length;
        litter = filled(size, -1);
        expect("clone", sevens.clone(), size);
        expect("longer copy", Arrays.copyOf(sevens, 2 * size + 1), size);
        expect("shorter copy", Arrays.copyOf(sevens, size - 1), size - 1);
        expect("range", Arrays.copyOfRange(sevens, 3, 2 * size), size - 3);
        expect("copy of a new array", Arrays.copyOf(new byte[] {7, 7}, size), 2);
        if (Arrays.copyOf(longs, size)[longs.length] != 0) throw new AssertionError("longs");
        if (!(zeros + '\0' + zeros).equals("\0".repeat(2 * zeros.length() + 1))) throw new AssertionError("text");
    }

    static void copies() {
        // Short ones first, so that the long ones meet each tier.
        for (int i = 0; i < 6000; i++) {
            int size = i % 20 == 0 ? SIZE + i : 10;
            copy(filled(size, 7), new long[] {1, 2, 3}, "\0".repeat(size));
        }
        System.out.println("copies are right");
    }

    /** A collection that took the old bits of such an array for references would crash. */
    static void references() throws InterruptedException {
        Thread collector = new Thread(() -> {
            while (!isDone) litter = filled(SIZE, 0x55);
        });
        collector.start();
        for (int i = 0; i < 20; i++) {
            litter = filled(12 << 20, 0x55);
            String[] array = new String[3 << 20];
            if (array.getClass() != String[].class) throw new AssertionError(array.getClass());
            if (!Arrays.equals(array, new Object[array.length])) throw new AssertionError("not null");
            array[i] = "young " + i;
            if (i % 4 == 0) System.gc();
            if (!array[i].equals("young " + i)) throw new AssertionError(array[i]);
        }
        isDone = true;
        collector.join();
        System.out.println("arrays of references start as nulls");
    }

    public static void main(String[] arguments) throws InterruptedException {
        copies();
        references();
    }
}
