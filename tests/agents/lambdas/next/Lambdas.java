import java.util.List;
import java.util.function.Supplier;

class Lambdas {
    static List<Supplier<String>> grows() { return List.of(() -> "zero", () -> "one", () -> "two"); }
    static List<Supplier<String>> edited() { return List.of(() -> "same", () -> "after"); }
    static List<Supplier<String>> shrinks() { return List.of(() -> "second"); }
    static List<Supplier<String>> swapped() { return List.of(() -> "right", () -> "left"); }
}
