import java.util.function.Supplier;

class Subject implements Greeter {
    @Label(text = "second", number = 200000, more = {}) int field = 8;

    static synchronized String whole(int n) {
        java.util.List<Object> parts = java.util.List.of("two", 2.5, n);
        return String.valueOf(parts).equals("[two, 2.5, " + n + "]") ? "v2" : "torn";
    }

    static Supplier<String> lambda() { return () -> "lambda v2"; }

    static String across(Runnable meanwhile, int rounds) {
        Supplier<String> late = () -> "late v2";
        return "new " + late.get();
    }

    @Deprecated @Label(text = "new", number = 2, more = {4, 5}) void labelled() {}
    int virtual() { return 20; }
    static Throwable thrown() { return new Throwable(); }
    static int number() { return 2; }
    static String version() { return "v2"; }
}

interface Greeter {
    private String who() { return "v2"; }

    default String greet(Runnable meanwhile) { return "hi " + who(); }
}
