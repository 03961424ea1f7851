import java.util.List;
import java.util.function.Supplier;

class Lambdas {
    static List<Supplier<String>> grows() { return List.of(() -> "one", () -> "two"); }
    static List<Supplier<String>> edited() { return List.of(() -> "same", () -> "before"); }
    static List<Supplier<String>> shrinks() { return List.of(() -> "first", () -> "second"); }
    static List<Supplier<String>> swapped() { return List.of(() -> "left", () -> "right"); }
    static List<Supplier<String>> nested() { return List.of(() -> call(() -> "inner")); }
    static List<Supplier<String>> with$sign() { return List.of(() -> "kept"); }
    static List<Supplier<String>> slides() { return List.of(() -> "dropped", () -> "stays"); }
    static List<Supplier<String>> twins() { return List.of(() -> "twin", () -> "twin"); }
    static List<Supplier<String>> otherTwins() { return List.of(() -> "twin", () -> "twin"); }

    static String call(Supplier<String> lambda) { return lambda.get(); }
}
