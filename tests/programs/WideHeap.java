import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntSupplier;
import sun.misc.Unsafe;

/**
 * With wide references, each way of reaching into an object works on objects that lie above `lowest` GB, and after
 * collections have moved them. The property `alignment` says what the VM should have chosen.
 */
public class WideHeap {
    static final long ALIGNMENT = Long.getLong("alignment"), LOWEST = Long.getLong("lowest") << 30;
    static final int ROUNDS = Integer.getInteger("rounds", 300_000);
    static final Unsafe UNSAFE;
    static final long NEXT;
    static final MethodHandle GET;

    static {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
            NEXT = UNSAFE.objectFieldOffset(Node.class.getDeclaredField("next"));
            GET = MethodHandles.lookup().findVirtual(IntSupplier.class, "getAsInt", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    static class Node implements IntSupplier {
        Node next;
        int number;
        final byte[] bytes;
        final long[] longs;

        Node(int number) {
            this.number = number;
            bytes = new byte[number % 70 + 1];
            longs = new long[number % 9 + 1];
            bytes[bytes.length - 1] = (byte) number;
            Arrays.fill(longs, number);
        }

        @Override
        public synchronized int getAsInt() {
            check(bytes[bytes.length - 1] == (byte) number && longs[longs.length - 1] == number, "elements");
            return number;
        }
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static long addressOf(Object object) {
        Object[] holder = {object};
        return Integer.toUnsignedLong(UNSAFE.getInt(holder, Unsafe.ARRAY_OBJECT_BASE_OFFSET)) * ALIGNMENT;
    }

    static int numberOrZero(Node node) {
        try {
            return node.number;
        } catch (NullPointerException expected) {
            return 0;
        }
    }

    /** Stores a new node in an old table and in an older node, and reads it back in several ways. */
    static long replace(AtomicReferenceArray<Node> table, int round) throws Throwable {
        Node fresh = new Node(round);
        Node former = table.getAndSet(round % table.length(), fresh);
        Node other = table.get(round * 7 % table.length());
        if (other != null) {
            check(UNSAFE.compareAndSwapObject(other, NEXT, other.next, fresh), "exchange");
            check(UNSAFE.getObject(other, NEXT) == fresh && other.next.getClass() == Node.class, "field");
        }
        if (former != null) former.next = null;
        check(Arrays.equals(fresh.bytes, fresh.bytes.clone()), "copy");
        return (int) GET.invokeExact((IntSupplier) fresh) + numberOrZero(former);
    }

    public static void main(String[] arguments) throws Throwable {
        // Two objects in a row are one step of the alignment apart, unless a new buffer comes between them.
        long step = Long.MAX_VALUE;
        for (int i = 0; i < 10; i++) step = Math.min(step, Math.abs(addressOf(new Object[0]) - addressOf(new Object[0])));
        check(step == 2 * ALIGNMENT, "a step of " + step);

        AtomicReferenceArray<Node> table = new AtomicReferenceArray<>(5000);
        Object[] large = new Object[3_000_000];
        Node kept = new Node(1);
        int hash = kept.hashCode();
        WeakReference<Node> live = new WeakReference<>(kept), dead = new WeakReference<>(new Node(2));
        long sum = 0, expected = 0;
        for (int round = 0; round < ROUNDS; round++) {
            sum += replace(table, round);
            expected += round + Math.max(0, round - table.length());
            if (round % 100 == 0) large[round * 997 % large.length] = new Node(round);
            if (round == ROUNDS / 2) System.gc();
        }
        System.gc();
        check(sum == expected, "sum");
        for (int round = 0; round < ROUNDS; round += 100) {
            check(((Node) large[round * 997 % large.length]).getAsInt() == round, "large array");
        }
        for (int i = 0; i < table.length(); i++) check(table.get(i).getAsInt() % table.length() == i, "table");
        check(live.refersTo(kept) && dead.get() == null && kept.hashCode() == hash, "weak references");
        System.out.println("The objects are intact");
        long highest = Math.max(addressOf(new Node(3)), addressOf(large));
        System.out.println("Some lie high: " + (highest >= LOWEST));
    }
}
