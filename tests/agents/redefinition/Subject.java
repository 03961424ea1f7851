import java.util.function.Supplier;

/** next/ has other code, lines and annotations, and its methods and constants in another order. */
class Subject implements Greeter {
    @Label(text = "first", number = 1, more = {1.5, 2.5}) int field = 7;

    static String version() { return "v1"; }
    static int number() { return 1; }
    int virtual() { return 10; }
    @Label(text = "old", number = 1, more = 1) void labelled() {}
    static Throwable thrown() { return new Throwable(); }
    static Supplier<String> lambda() { return () -> "lambda v1"; }

    /** Nothing after the call has been resolved when it first comes. */
    static String across(Runnable meanwhile, int rounds) {
        for (int i = 0; i < rounds; i++) Thread.onSpinWait();
        meanwhile.run();
        try {
            throw new IllegalStateException("old text " + rounds);
        } catch (IllegalStateException e) {
            Supplier<String> late = () -> "late v1";
            return e.getMessage() + ", " + late.get() + ", " + version() + ", " + Math.max(1234567890123L, rounds);
        }
    }

    /** Every part is of one version, or it says so. */
    static synchronized String whole(int n) {
        String text = "one" + n;
        return new StringBuilder("one").append(n).toString().equals(text) && Subject.class.getName().length() == 7 ? "v1" : "torn";
    }
}

interface Greeter {
    default String greet(Runnable meanwhile) {
        meanwhile.run();
        return "hello " + who();
    }

    private String who() { return "v1"; }
}

class Heir extends Subject {}
