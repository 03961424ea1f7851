import java.util.concurrent.CountDownLatch;

/** Code that is optimized while a class is being initialized keeps the rules of JVMS 5.5. */
public class HotInitializers {
    static final int HOT = 300_000;

    /** Its final field is read by hot code both before and after it gets its value. */
    static class Table {
        static final int[] CELLS = new int[64];
        static final long BEFORE = sumOfSeeds();
        static final int SEED;

        static {
            for (int i = 0; i < HOT; i++) CELLS[i & 63] += i ^ seed();
            SEED = CELLS[5] | 1;
        }

        static final long AFTER = sumOfSeeds();

        static int seed() { return SEED; }

        static long sumOfSeeds() {
            long sum = 0;
            for (int i = 0; i < HOT; i++) sum += Outsider.seedOfTable();
            return sum;
        }
    }

    static class Outsider {
        static int seedOfTable() { return Table.SEED; }

        static int use(int way, Slow instance) {
            return switch (way) {
                case 0 -> Slow.stage;
                case 1 -> Slow.stage();
                case 2 -> new Slow().stageWhenMade;
                default -> instance.stageNow();
            };
        }
    }

    static final Thread[] VISITORS = new Thread[4];
    static final int[] SEEN = new int[4];

    /** Other threads enter the code that its initializer has made hot, and must wait there. */
    static class Slow {
        static int stage = 1;
        final int stageWhenMade = stage;

        static {
            Slow instance = new Slow();
            for (int way = 0; way < VISITORS.length; way++) {
                for (int i = 0; i < HOT; i++) Outsider.use(i & 3, instance);
                visit(way, instance);
            }
            stage = 2;
        }

        static int stage() { return stage; }

        int stageNow() { return stage; }
    }

    static void visit(int way, Slow instance) {
        CountDownLatch started = new CountDownLatch(1);
        VISITORS[way] = new Thread(() -> {
            started.countDown();
            SEEN[way] = Outsider.use(way, instance);
        });
        VISITORS[way].start();
        try {
            started.await();
            VISITORS[way].join(30);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static Failing survivor;

    static class Failing {
        static int count;

        static {
            survivor = new Failing();
            for (int i = 0; i < HOT; i++) survivor.next();
            if (count == HOT) throw new IllegalStateException();
        }

        int next() { return ++count; }
    }

    static String outcomeOf(Runnable action) {
        try {
            action.run();
            return "no error";
        } catch (LinkageError error) {
            return error.getClass().getSimpleName();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("table: " + Table.BEFORE + " " + Table.SEED + " " + Table.AFTER + " " + Table.sumOfSeeds());

        Slow.stage();
        for (Thread visitor : VISITORS) visitor.join();
        System.out.println("visitors saw: " + java.util.Arrays.toString(SEEN));

        System.out.println("failing: " + outcomeOf(Failing::new) + ", then " + outcomeOf(() -> survivor.next()));
    }
}
