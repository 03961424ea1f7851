import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** Concurrent cycles alone clear the references to old objects, finalize them and unload classes. */
public class ConcurrentCycles {
    static final int COUNT = 2000, LOADERS = 100, MOST_CYCLES = 100;
    static final Random random = new Random(1);
    static volatile Object garbage;

    record Item(int id, int[] payload) {
        Item(int id) { this(id, new int[] {~id}); }
        boolean is(int wanted) { return id == wanted && payload[0] == ~wanted; }
    }

    static void require(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }

    static long collections(String... names) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().filter(bean -> List.of(names).contains(bean.getName()))
                .mapToLong(bean -> bean.getCollectionCount()).sum();
    }

    // Out of the young collections' reach, with MaxTenuringThreshold=1.
    static void tenure() {
        String[] young = {"Copy", "PS Scavenge", "ParNew", "G1 Young Generation", "ZGC Cycles", "ZGC Minor Cycles"};
        for (long goal = collections(young) + 3; collections(young) < goal;) {
            for (int i = 0; i < 1000; i++) garbage = new byte[1000];
        }
    }

    static void cycleUntil(String what, BooleanSupplier done) throws InterruptedException {
        for (int i = 0; i == 0 || !done.getAsBoolean(); i++) {
            require(i < MOST_CYCLES, what);
            System.gc();
            Thread.sleep(10 + i);
        }
    }

    static void references(String kind, BiFunction<Item, ReferenceQueue<Item>, Reference<Item>> make)
            throws InterruptedException {
        ReferenceQueue<Item> queue = new ReferenceQueue<>();
        Item[] items = new Item[COUNT];
        List<Reference<Item>> references = new ArrayList<>();
        for (int i = 0; i < COUNT; i++) references.add(make.apply(items[i] = new Item(i), queue));
        tenure();
        Set<Reference<?>> dead = new HashSet<>();
        for (int i = 0; i < COUNT; i++) {
            if (random.nextBoolean()) continue;
            items[i] = null;
            dead.add(references.get(i));
        }
        cycleUntil(kind + " references are not queued", () -> {
            for (Reference<?> next; (next = queue.poll()) != null;) require(dead.remove(next), "queued wrongly");
            return dead.isEmpty();
        });
        for (int i = 0; i < COUNT; i++) {
            require(references.get(i).refersTo(items[i]) && (items[i] == null || items[i].is(i)), kind + " referent");
        }
        System.out.println(kind + " references: those to dead objects are cleared and queued");
    }

    static final Set<Mortal> revived = ConcurrentHashMap.newKeySet();
    static volatile boolean finalizedTwice;

    static final class Mortal {
        final int id;
        final Item item;

        Mortal(int id) {
            this.id = id;
            item = new Item(id);
        }

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            if (!revived.add(this)) finalizedTwice = true;
        }
    }

    static void finalizers() throws InterruptedException {
        Mortal[] mortals = new Mortal[COUNT];
        List<Reference<Mortal>> weak = new ArrayList<>(), phantom = new ArrayList<>();
        for (int i = 0; i < COUNT; i++) {
            weak.add(new WeakReference<>(mortals[i] = new Mortal(i)));
            phantom.add(new PhantomReference<>(mortals[i], null));
        }
        tenure();
        for (int i = 0; i < COUNT; i += 2) mortals[i] = null;
        cycleUntil("finalizers do not run", () -> revived.size() >= COUNT / 2);
        System.gc();
        tenure();
        revived.forEach(mortal -> {
            require(mortal.id % 2 == 0 && mortal.item.is(mortal.id), "a finalized object is alive or damaged");
            require(weak.get(mortal.id).refersTo(null), "a weak reference outlasts finalization");
            require(phantom.get(mortal.id).refersTo(mortal), "a phantom reference is cleared before finalization");
        });
        revived.clear();
        cycleUntil("revived objects stay", () -> phantom.stream().filter(r -> r.refersTo(null)).count() == COUNT / 2);
        require(revived.isEmpty() && !finalizedTwice, "finalized twice");
        Reference.reachabilityFence(mortals);
        System.out.println("finalizers: each runs once, after weak and before phantom references");
    }

    public static final class Plugin implements IntSupplier {
        static final int[] STATE = {42};

        @Override
        public int getAsInt() { return STATE[0]; }
    }

    static final class Loader extends ClassLoader {
        IntSupplier load(byte[] bytes) throws ReflectiveOperationException {
            return (IntSupplier) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static void classes() throws IOException, ReflectiveOperationException, InterruptedException {
        byte[] bytes = ConcurrentCycles.class.getResourceAsStream("ConcurrentCycles$Plugin.class").readAllBytes();
        IntSupplier[] plugins = new IntSupplier[LOADERS];
        List<Reference<ClassLoader>> loaders = new ArrayList<>();
        for (int i = 0; i < LOADERS; i++) {
            plugins[i] = new Loader().load(bytes);
            loaders.add(new WeakReference<>(plugins[i].getClass().getClassLoader()));
            for (int call = 0; call < 5000; call++) plugins[i].getAsInt();
        }
        tenure();
        long goal = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() + LOADERS / 2;
        for (int i = 0; i < LOADERS; i += 2) plugins[i] = null;
        cycleUntil("classes are not unloaded", () -> ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() >= goal
                && loaders.stream().filter(r -> r.refersTo(null)).count() >= LOADERS / 2);
        tenure();
        for (int i = 1; i < LOADERS; i += 2) {
            require(plugins[i].getAsInt() == 42 && loaders.get(i).refersTo(plugins[i].getClass().getClassLoader()),
                    "a class that has an instance is damaged");
        }
        System.out.println("classes: those without an instance are unloaded");
    }

    public static void main(String[] args) throws Exception {
        references("weak", WeakReference::new);
        references("soft", SoftReference::new);
        references("phantom", PhantomReference::new);
        finalizers();
        classes();
        // CMS has one bean for its cycles and its compactions, so it cannot be asked.
        System.out.println("full collections of G1: " + collections("G1 Old Generation"));
    }
}
