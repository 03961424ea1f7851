import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.*;

/** The array and reflection methods that the VM replaces, with bad arguments too. A line digests a section. */
public class ArrayLeaves extends Digesting {
    static void noteArray(Object array) {
        note(array.getClass().getName().hashCode());
        for (int i = 0; i < Array.getLength(array); i++) note(Objects.hashCode(Array.get(array, i)));
    }

    // Now and then outside.
    static int index(int length) {
        return switch (random.nextInt(24)) {
            case 0 -> -1;
            case 1 -> length + 1;
            case 2 -> Integer.MIN_VALUE;
            default -> random.nextInt(length + 1);
        };
    }

    static void comparing() {
        for (int round = 0; round < 900; round++) {
            int length = round % 150;
            byte[] bytes = bytes(length);
            char[] chars = new char[length];
            int[] ints = new int[length];
            long[] longs = new long[length];
            double[] doubles = new double[length];
            for (int i = 0; i < length; i++) {
                chars[i] = (char) (ints[i] = (int) (longs[i] = random.nextLong()));
                doubles[i] = i % 7 == 0 ? Double.NaN : ints[i];
            }
            byte[] otherBytes = bytes.clone();
            char[] otherChars = chars.clone();
            int[] otherInts = ints.clone();
            long[] otherLongs = longs.clone();
            double[] otherDoubles = doubles.clone();
            int at = random.nextInt(length + length / 4 + 1), from = random.nextInt(length / 2 + 1);
            if (at < length) {
                otherBytes[at] ^= 1 << random.nextInt(8);
                otherChars[at] ^= 1 << random.nextInt(16);
                otherInts[at] ^= 1 << random.nextInt(32);
                otherLongs[at] ^= 1L << random.nextInt(64);
                otherDoubles[at] = Double.longBitsToDouble(-1);
            }
            note(Arrays.equals(bytes, otherBytes));
            note(Arrays.equals(chars, otherChars));
            note(Arrays.equals(chars, Arrays.copyOf(chars, length + 1)));
            note(Arrays.mismatch(bytes, from, length, otherBytes, from, length));
            note(Arrays.mismatch(chars, from, length, otherChars, from, length));
            note(Arrays.mismatch(ints, otherInts));
            note(Arrays.compare(longs, otherLongs));
            note(Arrays.mismatch(doubles, otherDoubles));
            note(ByteBuffer.allocateDirect(length).put(bytes).flip().mismatch(ByteBuffer.wrap(otherBytes)));
            note(Arrays.hashCode(bytes));
            note(Arrays.hashCode(chars));
            note(Arrays.hashCode(ints));
        }
        note(Arrays.equals((byte[]) null, null));
        note(Arrays.equals(new char[0], null));
        note(Arrays.hashCode((int[]) null));
    }

    static void fill(Object array, int from, int to, long bits) {
        boolean whole = bits % 4 == 0;
        if (array instanceof boolean[] a) {
            if (whole) Arrays.fill(a, bits > 0);
            else Arrays.fill(a, from, to, bits > 0);
        } else if (array instanceof byte[] a) {
            if (whole) Arrays.fill(a, (byte) bits);
            else Arrays.fill(a, from, to, (byte) bits);
        } else if (array instanceof char[] a) {
            if (whole) Arrays.fill(a, (char) bits);
            else Arrays.fill(a, from, to, (char) bits);
        } else if (array instanceof short[] a) {
            if (whole) Arrays.fill(a, (short) bits);
            else Arrays.fill(a, from, to, (short) bits);
        } else if (array instanceof int[] a) {
            if (whole) Arrays.fill(a, (int) bits);
            else Arrays.fill(a, from, to, (int) bits);
        } else if (array instanceof long[] a) {
            if (whole) Arrays.fill(a, bits);
            else Arrays.fill(a, from, to, bits);
        } else if (array instanceof float[] a) {
            if (whole) Arrays.fill(a, bits);
            else Arrays.fill(a, from, to, bits);
        } else if (array instanceof double[] a) {
            if (whole) Arrays.fill(a, bits);
            else Arrays.fill(a, from, to, bits);
        } else if (array instanceof Object[] a) {
            Object value = bits % 5 == 0 ? null : bits % 5 == 1 ? (Object) bits : "text";
            if (whole) Arrays.fill(a, value);
            else Arrays.fill(a, from, to, value);
        }
    }

    static final Class<?>[] ELEMENTS = {
        boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class,
        Object.class, String.class, Comparable.class, Long.class
    };

    static Object filled(Class<?> element, int length) {
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < 3; i++) attempt(() -> fill(array, index(length), index(length), random.nextLong()));
        return array;
    }

    static void filling() {
        for (int round = 0; round < 280; round++) {
            for (Class<?> element : ELEMENTS) noteArray(filled(element, round % 14 == 0 ? round : round % 20));
        }
        attempt(() -> Arrays.fill((int[]) null, 1));
        attempt(() -> Arrays.fill((Object[]) null, 0, 0, null));
    }

    static void copying() {
        for (int round = 0; round < 2500; round++) {
            int length = random.nextInt(20), kind = random.nextInt(ELEMENTS.length);
            Object from = filled(ELEMENTS[kind], length);
            Object to = round % 5 == 0 ? from : filled(ELEMENTS[round % 2 == 0 ? kind : 7 + random.nextInt(5)], length);
            attempt(() -> System.arraycopy(from, index(length / 2), to, index(length / 2), index(length / 2 + 1)));
            noteArray(to);
            if (from instanceof Object[] objects && to instanceof Object[] other) {
                attempt(() -> noteArray(Arrays.copyOf(objects, index(length + 3), other.getClass())));
                int start = Math.max(index(length), -1), end = Math.max(index(length + 3), -1);
                attempt(() -> noteArray(Arrays.copyOfRange(objects, start, end, other.getClass())));
            }
        }
        attempt(() -> System.arraycopy("", 0, "", 0, 0));
        attempt(() -> System.arraycopy(new int[1], 0, null, 0, 0));
        attempt(() -> Arrays.copyOf(new Object[1], 1, null));
        attempt(() -> Arrays.copyOf((Object[]) null, 0, Object[].class));
        attempt(() -> Arrays.copyOf(new Object[1], 1, (Class) int[].class));
        attempt(() -> Arrays.copyOf(new Object[1], 1, (Class) String.class));
    }

    // Young objects that only an old array refers to must survive a young collection.
    static void cards() {
        Object[][] old = new Object[3000][];
        Object[] narrower = new long[3000][];
        System.gc();
        Arrays.fill(old, 1000, 2000, new Object[] {"filled"});
        System.arraycopy(new Object[] {new long[] {7}}, 0, narrower, 2500, 1);
        for (int i = 0; i < 3000; i++) narrower[0] = new long[4096];
        for (int i = 1000; i < 2000; i++) note(old[i][0].hashCode());
        noteArray(narrower[2500]);
    }

    static class Plain {
        long number = random.nextLong();
        String text = "text";

        Plain copy() throws CloneNotSupportedException {
            return (Plain) clone();
        }
    }

    protected static final class Twin extends Plain implements Cloneable {}

    static void cloning() throws Exception {
        for (int round = 0; round < 20_000; round++) {
            Plain original = new Twin();
            synchronized (original) {
                Plain copy = original.copy();
                note(copy.number + copy.text.length());
                note(Thread.holdsLock(original));
                note(Thread.holdsLock(copy));
            }
        }
        attempt(() -> new Plain().copy());
        attempt(() -> Thread.holdsLock(null));
    }

    static void reflecting() {
        for (Class<?> type : new Class<?>[] {
            Object.class, int.class, void.class, int[].class, Twin.class, Twin[][].class, Action.class, List.class, null
        }) {
            attempt(() -> note(type.getModifiers()));
            attempt(() -> note(String.valueOf(type.getSuperclass())));
            for (int length : new int[] {2, 0, -1, 3}) attempt(() -> noteArray(Array.newInstance(type, length)));
        }
        attempt(() -> Array.getLength(null));
        attempt(() -> Array.getLength(""));
    }

    public static void main(String[] args) throws Exception {
        section("comparing", ArrayLeaves::comparing);
        section("filling", ArrayLeaves::filling);
        section("copying", ArrayLeaves::copying);
        section("cards", ArrayLeaves::cards);
        section("cloning", ArrayLeaves::cloning);
        section("reflecting", ArrayLeaves::reflecting);
    }
}
