import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** The patterns that the optimizer's back end turns into single instructions, each at its limits and with null. */
public class SelectedInstructions {
    static final int[] INTS = {0, 1, -1, 2, 127, 128, 255, 256, -128, 65535, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final int CALLS = 3000;

    static class Box {
        int number;
        long wide;
        byte small;
        boolean flag;
        volatile int first, second;

        Box(int i) {
            number = pick(i);
            wide = wide(i);
            small = (byte) number;
            flag = number > 0;
            first = i;
            second = -i;
        }
    }

    // The last two are too deep for a class's display.
    static class D1 {}
    static class D2 extends D1 {}
    static class D3 extends D2 {}
    static class D4 extends D3 {}
    static class D5 extends D4 {}
    static class D6 extends D5 {}
    static class D7 extends D6 {}
    static class D8 extends D7 {}
    static class D9 extends D8 {}

    static final Box[] BOXES = new Box[INTS.length];
    static final Object[] OBJECTS = {new D1(), new D7(), new D8(), new D9(), "text", new int[0], new D9[0]};
    static final Object[][] ARRAYS = {new D8[1], new Comparable<?>[1], new D7[1][], new Object[1], new Cloneable[1]};

    static int pick(int i) { return INTS[i % INTS.length]; }
    static int other(int i) { return pick(i / INTS.length); }
    static long wide(int i) { return (long) pick(i) << other(i); }

    /** Null for the last call only, by when the code is optimized. */
    static Box box(int i) { return i == CALLS - 1 ? null : BOXES[i % BOXES.length]; }

    static void run(String name, IntToLongFunction operation) {
        Arrays.setAll(BOXES, Box::new);
        long hash = 0;
        int thrown = 0;
        for (int i = 0; i < CALLS; i++) {
            try {
                hash = Long.rotateLeft(hash, 7) + operation.applyAsLong(i);
            } catch (NullPointerException | ArrayStoreException | NegativeArraySizeException expected) {
                thrown++;
            }
        }
        for (Box box : BOXES) hash = Long.rotateLeft(hash, 7) + box.number + box.wide;
        System.out.println(name + ": " + Long.toHexString(hash) + ", " + thrown + " thrown");
    }

    static int classify(int key) {
        return switch (key) {
            case Integer.MIN_VALUE, Integer.MIN_VALUE + 1 -> 1;
            case Integer.MIN_VALUE + 2, Integer.MIN_VALUE + 3, Integer.MIN_VALUE + 4, Integer.MIN_VALUE + 5 -> 2;
            case 0, 1, 3 -> 3;
            case 2, 4, 5 -> 4;
            default -> 5;
        };
    }

    static int shared;

    static int atMostTen() { return Math.min(shared, 10); }

    /** Another thread changes the operand, so a minimum that read it twice could be more than 10. */
    static void raceWithMinimum() throws InterruptedException {
        Thread writer = new Thread(() -> {
            while (!Thread.currentThread().isInterrupted()) shared ^= 1000;
        });
        writer.start();
        int most = 0;
        for (int i = 0; i < 3_000_000; i++) most = Math.max(most, atMostTen());
        writer.interrupt();
        writer.join();
        System.out.println("minimum in a race: " + (most <= 10));
    }

    public static void main(String[] args) throws InterruptedException {
        run("lea", i -> pick(i) + (other(i) << 2) + 7);
        run("long lea", i -> wide(i) + (wide(i + 1) << 3) - 9);
        run("products", i -> (pick(i) * 31 ^ other(i) * 9) + wide(i) * Integer.MAX_VALUE);
        run("bits", i -> (pick(i) & ~other(i)) + (wide(i) & wide(i) - 1) + (other(i) & -other(i)));
        run("unsigned", i -> (pick(i) & 0xffffffffL) + (wide(i) & 0xffff) + ((long) other(i) & 0xff));
        run("common bits", i -> ((wide(i) & wide(i + 5)) == 0 ? 1 : 4) + ((wide(i) & -256) != 0 ? 16 : 32));
        run("update", i -> {
            box(i).number += other(i);
            return 0;
        });
        run("long update", i -> {
            box(i).wide -= 128;
            return 0;
        });
        run("compare in memory", i -> box(i).number < other(i) ? 3 : 5);
        run("compare a byte", i -> box(i).small == 127 ? 1 : box(i + 1).small == -128 ? 2 : 3);
        run("test a flag", i -> box(i).flag ? 1 : 0);
        run("test a bit", i -> (box(i).number & 128) != 0 ? 7 : 9);
        run("switch", i -> classify(pick(i) + i % 7));
        run("volatile fields", i -> {
            Box box = new Box(i);
            BOXES[0] = box;
            box.first = box.second + 1;
            box.second = 3;
            return box.first + box.second;
        });
        run("deep classes", i -> (OBJECTS[i % 7] instanceof D8 ? 1 : 0) + (OBJECTS[i % 7] instanceof D9 ? 2 : 0));
        run("array stores", i -> (ARRAYS[i % 5][0] = OBJECTS[i % 7]) == null ? 0 : i);
        run("matrices", i -> {
            long[][] rows = new long[3][i == CALLS - 1 ? -1 : i % 4];
            OBJECTS[0] = rows;
            return rows[2].length + (rows[0] == rows[1] ? 8 : 0) + rows.length;
        });
        raceWithMinimum();
    }
}
