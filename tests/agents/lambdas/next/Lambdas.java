import java.util.List;
import java.util.function.Supplier;

class Lambdas {
    static List<Supplier<String>> grows() { return List.of(() -> "zero", () -> "one", () -> "two"); }
    static List<Supplier<String>> edited() { return List.of(() -> "same", () -> "after"); }
    static List<Supplier<String>> shrinks() { return List.of(() -> "second"); }
    static List<Supplier<String>> swapped() { return List.of(() -> "right", () -> "left"); }
    static List<Supplier<String>> nested() { return List.of(() -> call(() -> "added"), () -> call(() -> "inner")); }
    static List<Supplier<String>> with$sign() { return List.of(() -> "a", () -> "kept", () -> "b"); }
    static List<Supplier<String>> slides() { return List.of(() -> "stays", () -> "unrelated"); }
    static List<Supplier<String>> twins() { return List.of(() -> "edited", () -> "twin"); }
    static List<Supplier<String>> otherTwins() { return List.of(() -> "twin", () -> "edited"); }

    static String call(Supplier<String> lambda) { return lambda.get(); }
}
