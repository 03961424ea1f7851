import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import jdk.internal.misc.Unsafe;

/**
 * Threads move nodes between the places of a shared graph, by every kind of store, and compare it with a model of ints.
 *
 * A node is in one place only, so a move hides it behind an object that a concurrent marker may have passed and erases
 * the path that the marker has yet to take. A missing barrier thus loses the node. Properties: seed, steps, threads.
 */
public class ChangingGraph {
    static final long SEED = Long.getLong("seed", 1);
    static final int STEPS = Integer.getInteger("steps", 100_000), THREADS = Integer.getInteger("threads", 4);
    static final int SHELVES = 16, BOXES = 1024, ROW = 8, LARGE = 150_000, LARGE_USED = 1024, NAMES = 20_000;
    // The places of a shelf are numbered: boxes, then rows, then a sample of the large array, then the static field.
    static final int FIRST_IN_ROWS = BOXES, FIRST_IN_LARGE = FIRST_IN_ROWS + BOXES * ROW;
    static final int STATIC = FIRST_IN_LARGE + LARGE_USED, PLACES = STATIC + 1;

    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long ITEM_OFFSET = UNSAFE.objectFieldOffset(Box.class, "item");
    static final VarHandle ITEM, ELEMENT = MethodHandles.arrayElementVarHandle(Node[].class);

    static {
        try {
            ITEM = MethodHandles.lookup().findVarHandle(Box.class, "item", Node.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final class Node implements Cloneable {
        final int id;
        final int[] payload;
        String name;
        Reference<Node> self;

        Node(int id) {
            this.id = id;
            payload = new int[1 + id % 7];
            Arrays.fill(payload, ~id);
        }

        Node copy() {
            try {
                Node copy = (Node) clone();
                copy.self = null;
                return copy;
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static final class Box {
        Node item;
        // The node that was last let go from here, which only this reaches.
        Reference<Node> ghost;
        int ghostId;
    }

    static Node static0, static1, static2, static3;
    static volatile Object garbage;

    /** A part of the graph, which a thread locks to change. */
    static final class Shelf {
        final int number;
        final Box[] boxes = new Box[BOXES];
        final Node[][] rows = new Node[BOXES][ROW];
        Node[] large = new Node[LARGE];
        final int[] model = new int[PLACES];  // The id of the node in each place, or 0.

        Shelf(int number) {
            this.number = number;
            Arrays.setAll(boxes, i -> new Box());
        }

        int places() { return number < 4 ? PLACES : STATIC; }
        Node[] arrayOf(int place) { return place < FIRST_IN_LARGE ? rows[(place - FIRST_IN_ROWS) / ROW] : large; }

        static int indexOf(int place) {
            return place < FIRST_IN_LARGE ? (place - FIRST_IN_ROWS) % ROW : (place - FIRST_IN_LARGE) * (LARGE / LARGE_USED);
        }

        Node get(int place) {
            if (place < FIRST_IN_ROWS) return boxes[place].item;
            if (place < STATIC) return arrayOf(place)[indexOf(place)];
            return number == 0 ? static0 : number == 1 ? static1 : number == 2 ? static2 : static3;
        }

        Node swap(int place, Node node, int way) {
            Node old = get(place);
            check(old, model[place]);
            model[place] = node == null ? 0 : node.id;
            if (place < FIRST_IN_ROWS) storeField(boxes[place], old, node, way);
            else if (place < STATIC) storeElement(arrayOf(place), indexOf(place), old, node, way);
            else if (number == 0) static0 = node;
            else if (number == 1) static1 = node;
            else if (number == 2) static2 = node;
            else static3 = node;
            return old;
        }

        synchronized void checkAll() {
            for (int place = 0; place < places(); place++) check(get(place), model[place]);
        }
    }

    static void storeField(Box box, Node old, Node node, int way) {
        switch (way) {
            case 0 -> require(ITEM.compareAndSet(box, old, node), "compareAndSet");
            case 1 -> require((Node) ITEM.getAndSet(box, node) == old, "getAndSet");
            case 2 -> ITEM.setRelease(box, node);
            case 3 -> require(UNSAFE.compareAndExchangeReference(box, ITEM_OFFSET, old, node) == old, "exchange");
            case 4 -> UNSAFE.putReferenceVolatile(box, ITEM_OFFSET, node);
            default -> box.item = node;
        }
    }

    static void storeElement(Node[] array, int index, Node old, Node node, int way) {
        long offset = Unsafe.ARRAY_OBJECT_BASE_OFFSET + (long) index * Unsafe.ARRAY_OBJECT_INDEX_SCALE;
        switch (way) {
            case 0 -> require(ELEMENT.compareAndSet(array, index, old, node), "compareAndSet");
            case 1 -> require(UNSAFE.getAndSetReference(array, offset, node) == old, "getAndSet");
            case 2 -> UNSAFE.putReference(array, offset, node);
            case 3 -> System.arraycopy(new Node[] {node}, 0, array, index, 1);
            case 4 -> System.arraycopy(new Object[] {node}, 0, array, index, 1);  // With a check of each element.
            case 5 -> Arrays.fill(array, index, index + 1, node);
            default -> array[index] = node;
        }
    }

    static void require(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }

    static String nameOf(int id) { return Integer.toString(id % NAMES, 36); }

    static void check(Node node, int id) {
        if ((node == null ? 0 : node.id) != id) throw new AssertionError("node " + id + " is not in its place");
        if (node == null) return;
        int[] payload = node.payload;
        require(payload.length == 1 + id % 7 && payload[0] == ~id && payload[id % 7] == ~id, "a payload is damaged");
        require(node.self == null || node.self.refersTo(node), "a reference to a live node was cleared");
        require(node.name == null || node.name == nameOf(id).intern(), "an interned string was lost");
    }

    static final Shelf[] shelves = new Shelf[SHELVES];

    static final class Mutator extends Thread {
        final SplittableRandom random;

        Mutator(SplittableRandom random) { this.random = random; }

        Node fresh() {
            Node node = new Node(1 + random.nextInt(Integer.MAX_VALUE - 1));
            // The table may hold this string for a node that has died.
            if (random.nextInt(32) == 0) node.name = nameOf(node.id).intern();
            if (random.nextInt(32) == 0) node.self = new WeakReference<>(node);
            return node;
        }

        int place(Shelf shelf) {
            int kind = random.nextInt(16);
            if (kind == 0) return shelf.places() - 1;
            return kind < 6 ? random.nextInt(BOXES) : random.nextInt(STATIC);
        }

        int way() { return random.nextInt(9); }

        void exchange(Shelf a, Shelf b) {
            int from = place(a), to = place(b);
            Node hidden = b.swap(to, a.swap(from, null, way()), way());
            if (a != b || from != to) a.swap(from, hidden, way());
        }

        void exchangeRows(Shelf a, Shelf b) {
            int i = random.nextInt(BOXES), j = random.nextInt(BOXES);
            Node[] saved = random.nextBoolean() ? a.rows[i].clone() : Arrays.copyOf(a.rows[i], ROW);
            System.arraycopy(b.rows[j], 0, a.rows[i], 0, ROW);
            switch (random.nextInt(3)) {
                case 0 -> b.rows[j] = saved;
                case 1 -> System.arraycopy(saved, 0, b.rows[j], 0, ROW);
                default -> {
                    Arrays.fill(b.rows[j], null);
                    for (int k = 0; k < ROW; k++) b.rows[j][k] = saved[k];
                }
            }
            int first = FIRST_IN_ROWS + i * ROW, second = FIRST_IN_ROWS + j * ROW;
            int[] ids = Arrays.copyOfRange(a.model, first, first + ROW);
            System.arraycopy(b.model, second, a.model, first, ROW);
            System.arraycopy(ids, 0, b.model, second, ROW);
        }

        void rotateRow(Shelf shelf) {
            int i = random.nextInt(BOXES), first = FIRST_IN_ROWS + i * ROW;
            Node[] row = shelf.rows[i];
            Node node = row[0];
            System.arraycopy(row, 1, row, 0, ROW - 1);
            row[ROW - 1] = node;
            int id = shelf.model[first];
            System.arraycopy(shelf.model, first + 1, shelf.model, first, ROW - 1);
            shelf.model[first + ROW - 1] = id;
        }

        // Brings back a node that was only weakly or softly reachable, and leaves another so.
        void haunt(Shelf a, Shelf b) {
            Box box = a.boxes[random.nextInt(BOXES)];
            Node back = box.ghost == null ? null : box.ghost.get();
            if (back != null) check(back, box.ghostId);
            Node gone = b.swap(place(b), back != null ? back : fresh(), way());
            if (gone != null) gone.self = null;
            box.ghost = random.nextInt(4) == 0 ? new SoftReference<>(gone) : new WeakReference<>(gone);
            box.ghostId = gone == null ? 0 : gone.id;
        }

        void step(Shelf a, Shelf b) {
            switch (random.nextInt(16)) {
                case 0, 1 -> a.swap(place(a), fresh(), way());
                case 2, 3 -> haunt(a, b);
                case 4 -> exchangeRows(a, b);
                case 5 -> rotateRow(a);
                case 6 -> {
                    int place = place(a);
                    if (a.get(place) != null) a.swap(place, a.get(place).copy(), way());
                }
                default -> exchange(a, b);
            }
            if (random.nextInt(20_000) == 0) a.large = a.large.clone();
        }

        @Override
        public void run() {
            for (int i = 1; i <= STEPS; i++) {
                Shelf a = shelves[random.nextInt(SHELVES)], b = shelves[random.nextInt(SHELVES)];
                synchronized (a.number < b.number ? a : b) {
                    synchronized (a.number < b.number ? b : a) {
                        step(a, b);
                    }
                }
                if (i % 8 == 0) garbage = new byte[random.nextInt(2048)];
                if (i % STEPS_PER_MILESTONE != 0) continue;
                a.checkAll();
                milestones.release();
            }
        }
    }

    // Collections follow progress, not time, so that a slow machine does no more of them.
    static final int STEPS_PER_MILESTONE = 10_000;
    static final Semaphore milestones = new Semaphore(0);

    public static void main(String[] args) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            System.out.println("seed " + SEED + ": " + error);
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        SplittableRandom random = new SplittableRandom(SEED);
        Mutator builder = new Mutator(random.split());
        for (int i = 0; i < SHELVES; i++) {
            shelves[i] = new Shelf(i);
            for (int place = 0; place < shelves[i].places(); place++) shelves[i].swap(place, builder.fresh(), builder.way());
        }
        System.gc();

        Mutator[] mutators = new Mutator[THREADS];
        for (int i = 0; i < THREADS; i++) (mutators[i] = new Mutator(random.split())).start();
        for (int left = THREADS * (STEPS / STEPS_PER_MILESTONE); left > 0; left -= milestones.drainPermits()) {
            int awaited = Math.min(left, 1 + random.nextInt(6));
            milestones.acquire(awaited);
            left -= awaited;
            System.gc();
        }
        for (Mutator mutator : mutators) mutator.join();
        System.gc();
        for (Shelf shelf : shelves) shelf.checkAll();
        System.out.println("the graph matches its model");
    }
}
