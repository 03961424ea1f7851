import java.util.List;
import java.util.function.IntUnaryOperator;

/** The program that is debugged. The debugger finds a line by the label in its comment. */
public class Target {
    static class Point {
        int x, y;
        Point(int x, int y) { this.x = x; this.y = y; }
    }

    static class Lazy {
        static final int VALUE = stop("initializing");
    }

    static volatile boolean spinning = true;
    static volatile long spins;
    static int total;
    long wide;

    /** The debugger has its one lasting breakpoint here. */
    static int stop(String scene) {
        return 0;
    }

    static int inner(int n, boolean stops) {
        Point point = new Point(n, n + 1);
        Point same = point;
        double dead = n * 0.5;
        long sum = n;
        if (stops) stop("locals");
        return point.x + same.y + (int) sum;
    }

    static int outer(int n, boolean stops) {
        String text = "kept";
        int before = n * 2;
        return inner(n, stops) + before;
    }

    static int count(int step, boolean stops) {
        total += step;
        if (stops) stop("drop");
        return step;
    }

    static long sum(long start, boolean stops) {
        long base = start + 1;
        return base + count(3, stops) + 100;
    }

    static int risky(int n) {
        try {
            if (n % 2 == 0) throw new IllegalStateException();  // throw
            return 1;
        } catch (IllegalStateException e) {
            return 2;
        }
    }

    static int stepped(List<String> words) {
        int length = words.size();  // steps
        IntUnaryOperator twice = n -> n * 2;
        length = twice.applyAsInt(length);
        length += risky(0);
        return length;
    }

    static int lazily(boolean asks) {
        int value = asks ? Lazy.VALUE : 0;
        return value + 1;  // after lazy
    }

    static void spin() {
        for (long n = 0; spinning; n++) {
            spins = n;  // spin
        }
    }

    synchronized String locked() {
        wide = 1L << 40;
        stop("monitors");
        return "own " + wide;
    }

    /** With the stops on, the debugger is not there yet, so the code has been through them. */
    static void warm() {
        for (int i = 0; i < 200_000; i++) {
            boolean stops = i % 4 == 0;
            total = outer(i, stops) + (int) sum(i, stops) + risky(i) + lazily(false);
        }
    }

    static void ready() {}

    public static void main(String[] args) throws Exception {
        warm();
        Thread.sleep(100);
        warm();
        ready();
        System.out.println("outer " + outer(10, true));
        total = 0;
        System.out.println("sum " + sum(1000, true) + ", total " + total);
        stop("exceptions");
        System.out.println("risky " + risky(2));
        System.out.println("stepped " + stepped(List.of("a", "b")));
        System.out.println("lazily " + lazily(true));
        System.out.println(new Target().locked());
        Thread spinner = new Thread(Target::spin, "spinner");
        spinner.start();
        while (spins < 20_000_000) Thread.sleep(1);
        stop("spinning");
        spinner.join();
        System.out.println(Swapped.run());
        stop("calls");
        total = risky(1) + (int) StrictMath.floor(2.5);
        stop("leave");
        System.out.println("ran on");
    }
}
