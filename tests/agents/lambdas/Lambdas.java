import java.util.List;
import java.util.function.Supplier;

class Lambdas {
    static List<Supplier<String>> grows() { return List.of(() -> "one", () -> "two"); }
    static List<Supplier<String>> edited() { return List.of(() -> "same", () -> "before"); }
    static List<Supplier<String>> shrinks() { return List.of(() -> "first", () -> "second"); }
    static List<Supplier<String>> swapped() { return List.of(() -> "left", () -> "right"); }
}
