import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntConsumer;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** What is hard for a collector that moves objects and clears references while the program uses them. */
public class BesideTheProgram {
    static final int SCALE = Integer.getInteger("scale", 100);

    static final class Link implements Cloneable {
        Link next;
        int number;

        Link(Link next, int number) {
            this.next = next;
            this.number = number;
        }

        Link copy() throws CloneNotSupportedException { return (Link) clone(); }
    }

    static volatile Object litter;

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void amidCollections(String name, AmidCollections.Work work) {
        AmidCollections.run(work);
        System.out.println(name);
    }

    static void longList() {
        int length = 100_000 * SCALE;
        Link head = null;
        for (int i = 0; i < length; i++) head = new Link(head, i);
        System.gc();
        for (; head != null; head = head.next) check(head.number == --length, "the order of the list");
        System.out.println("a long list, " + length + " left");
    }

    static void arrayOfHalfTheHeap() {
        Object[] array = new Object[(int) (Runtime.getRuntime().maxMemory() / 8)];
        int step = 40_000 / SCALE;
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < array.length; i += step) array[i] = new Link(null, i + round);
            System.gc();
            for (int i = 0; i < array.length; i += step) check(((Link) array[i]).number == i + round, "an element");
        }
        System.out.println("an array of half the heap");
    }

    /** Everything survives a young collection, so the collector cannot keep up. */
    static void fasterThanTheCollector() {
        byte[][] kept = new byte[(int) (Runtime.getRuntime().maxMemory() / 2 / 1024)][];
        for (int i = 0; i < 15_000 * SCALE; i++) kept[(int) (i * 7919L % kept.length)] = new byte[1000];
        System.out.println("faster than the collector");
    }

    /** A place that still holds an original must count as holding the copy. */
    static void identities() throws Exception {
        AtomicReferenceArray<Link> shared = new AtomicReferenceArray<>(3 * 500);
        amidCollections("one identity", thread -> {
            Link[] own = new Link[500];
            for (int step = 0; step < 1000 * SCALE; step++) {
                int at = step * 31 % own.length, place = 3 * at + thread;
                Link fresh = new Link(own[at] == null ? null : new Link(null, step), step);
                check(step % 2 == 0 ? shared.compareAndSet(place, own[at], fresh) : shared.getAndSet(place, fresh) == own[at], "an exchange");
                own[at] = fresh;
                Link other = own[at / 2];
                if (other != null) check(other.copy().next == other.next, "a clone");
                if (step % 64 == 0) check(Arrays.copyOf(own, at + 1)[at / 2] == other && own.clone()[at / 3] == own[at / 3], "a copy");
                litter = new byte[200];
            }
        });
    }

    static void monitors() throws Exception {
        Link[] counters = new Link[200];
        Arrays.setAll(counters, i -> new Link(null, 0));
        int steps = 1000 * SCALE;
        amidCollections("monitors", thread -> {
            for (int step = 0; step < steps; step++) {
                Link counter = counters[step % counters.length];
                synchronized (counter) {
                    int before = counter.number;
                    litter = new byte[200];
                    counter.number = before + 1;
                }
            }
        });
        check(Arrays.stream(counters).mapToInt(counter -> counter.number).sum() == 3 * steps, "the counts");
    }

    /** Whoever gets a referent has it whole, and then no reference to it is cleared. */
    static void weakReferences() throws Exception {
        amidCollections("weak references", thread -> {
            record Pair(WeakReference<Link> first, WeakReference<Link> second, int number) {}
            Pair[] pairs = new Pair[40 * SCALE];
            for (int step = 0; step < 2000 * SCALE; step++) {
                int at = (int) (step * 7919L % pairs.length);
                Link seen = pairs[at] == null ? null : pairs[at].first.get();
                if (seen != null) {
                    check(seen.next.number == pairs[at].number && pairs[at].second.refersTo(seen), "a referent");
                    continue;
                }
                if (pairs[at] != null) check(pairs[at].second.refersTo(null), "the other reference");
                Link fresh = new Link(new Link(null, step), 0);
                pairs[at] = new Pair(new WeakReference<>(fresh), new WeakReference<>(fresh), step);
            }
        });
    }

    static void eachIsEnqueuedOnce() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<Object>> references = new ArrayList<>();
        IntConsumer add = i -> references.add(i % 2 == 0 ? new WeakReference<>(new Object(), queue) : new PhantomReference<>(new Object(), queue));
        for (int i = 0; i < 200 * SCALE; i++) add.accept(i);
        amidCollections("cleared by the readers", thread -> {
            for (Reference<Object> reference : references) {
                while (!reference.refersTo(null)) Thread.yield();
            }
        });
        for (int i = 0; i < references.size(); i++) queue.remove();
        check(queue.poll() == null, "the queue");
    }

    static void internedStrings() throws Exception {
        amidCollections("interned strings", thread -> {
            String[] kept = new String[300];
            for (int step = 0; step < 1000 * SCALE; step++) {
                int at = step % kept.length;
                if (kept[at] != null) check(new String(kept[at].toCharArray()).intern() == kept[at], "an interned string");
                kept[at] = ("word " + step % 5000).intern();
            }
        });
    }

    /** The notifier changes the state of a thread that has slept through the collections. */
    static void notifiedThreads() throws Exception {
        for (int round = 0; round < 50; round++) {
            Object lock = new Object();
            boolean[] isNotified = {false};
            Thread waiter = new Thread(() -> {
                synchronized (lock) {
                    try {
                        while (!isNotified[0]) lock.wait();
                    } catch (InterruptedException unexpected) {
                        throw new AssertionError(unexpected);
                    }
                }
            });
            waiter.start();
            while (waiter.getState() != Thread.State.WAITING) Thread.yield();
            synchronized (lock) {
                for (int i = 0; i < 5000; i++) litter = new byte[200];
                isNotified[0] = true;
                lock.notify();
                check(waiter.getState() == Thread.State.BLOCKED, "the state of a notified thread");
            }
            waiter.join();
        }
        System.out.println("notified threads");
    }

    /** zlib works on arrays in JNI's critical regions. */
    static void criticalRegions() throws Exception {
        amidCollections("critical regions", thread -> {
            for (int step = 0; step < 2 * SCALE; step++) {
                byte[] plain = ("step " + step).repeat(2000).getBytes(), packed = new byte[1000], back = new byte[plain.length];
                Deflater deflater = new Deflater();
                deflater.setInput(plain);
                deflater.finish();
                Inflater inflater = new Inflater();
                inflater.setInput(packed, 0, deflater.deflate(packed));
                inflater.inflate(back);
                check(Arrays.equals(plain, back), "the bytes");
                deflater.end();
                inflater.end();
            }
        });
    }

    public static void main(String[] args) throws Exception {
        identities();
        monitors();
        weakReferences();
        eachIsEnqueuedOnce();
        internedStrings();
        notifiedThreads();
        criticalRegions();
        longList();
        arrayOfHalfTheHeap();
        fasterThanTheCollector();
    }
}
