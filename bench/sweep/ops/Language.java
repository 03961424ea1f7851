import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** What javac makes of the language's constructs, and streams. */
public class Language extends Sweep {
    enum Method { GET, PUT, POST, DELETE }
    sealed interface Term {}
    record Number(int value) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    record Negation(Term operand) implements Term {}
    record Order(int id, String customer, Method method, double price) {}

    static final class Resource implements AutoCloseable {
        int uses;
        @Override
        public void close() {
            uses++;
        }
    }

    static Term term(int depth) {
        if (depth == 0) return new Number(3);
        return depth % 3 == 0 ? new Negation(term(depth - 1)) : new Sum(term(depth - 1), term(depth - 1));
    }

    static int evaluate(Term term) {
        if (term instanceof Sum sum) return evaluate(sum.left) + evaluate(sum.right);
        if (term instanceof Negation negation) return -evaluate(negation.operand);
        return ((Number) term).value;
    }

    static List<Order> orders() {
        String[] customers = keys(20);
        return IntStream.range(0, 500)
            .mapToObj(i -> new Order(i, customers[i * 7 % 20], Method.values()[i & 3], i * 37 % 100))
            .toList();
    }

    static int codeOf(String method) {
        return switch (method) {
            case "GET" -> 1;
            case "PUT" -> 2;
            case "POST" -> 3;
            default -> 0;
        };
    }

    static int codeOf(Method method) {
        return switch (method) {
            case GET -> 1;
            case PUT, POST -> 5;
            case DELETE -> 9;
        };
    }

    static int total(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static int parseOrWrap(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException cause) {
            throw new IllegalArgumentException("bad input", cause);
        }
    }

    {
        preparedStep("string-switch", () -> {
            String[] names = {"GET", "PUT", "POST", "HEAD"};
            return i -> codeOf(names[i & 3]);
        });
        preparedStep("enum-switch", () -> {
            String[] names = {"GET", "PUT", "POST", "DELETE"};
            return i -> codeOf(Method.valueOf(names[i & 3]));
        });
        preparedStep("type-patterns", () -> {
            Term term = term(10);
            return i -> evaluate(term);
        });
        step("record-text", i -> new Order(i, "alice", Method.GET, 2.5).toString().length());
        step("varargs", i -> total(i, 2, 3) + Objects.hash(i, "name", 4L));
        step("boxed-arithmetic", i -> {
            Long sum = 0L;
            for (Integer k = 0; k < 200; k++) sum += k * i;
            return sum;
        });
        preparedStep("optional", () -> {
            String[] names = {"alice", null, "bob", ""};
            return i ->
                   Optional.ofNullable(names[i & 3]).filter(name -> !name.isEmpty()).map(String::length).orElse(-1);
        });
        step("compose", i -> {
            Function<Integer, Integer> add = x -> x + i;
            return add.andThen(x -> x * 2).compose((Integer x) -> x - 1).apply(i);
        });
        step("try-with-resources", i -> {
            try (var outer = new Resource(); var inner = new Resource()) {
                return outer.uses + inner.uses + i;
            }
        });
        step("wrapped-exception", i -> {
            try {
                return parseOrWrap((i & 3) == 0 ? "x" : "12");
            } catch (IllegalArgumentException e) {
                return e.getCause().getMessage().length();
            }
        });
        step("print-trace", i -> {
            var text = new java.io.StringWriter();
            new Exception("failed").printStackTrace(new java.io.PrintWriter(text));
            return keep(text);
        });
        preparedStep("stream-group", () -> {
            List<Order> orders = orders();
            return i ->
                   orders.stream()
                       .collect(Collectors.groupingBy(Order::customer, Collectors.summingDouble(Order::price)))
                       .size();
        });
        preparedStep("stream-top", () -> {
            List<Order> orders = orders();
            return i ->
                   orders.stream()
                       .sorted(Comparator.comparingDouble(Order::price).reversed())
                       .limit(10)
                       .mapToInt(Order::id)
                       .sum();
        });
        preparedStep("stream-to-map", () -> {
            List<Order> orders = orders();
            return i ->
                   orders.stream()
                       .filter(order -> order.method == Method.GET)
                       .collect(Collectors.toMap(Order::id, Order::customer))
                       .size();
        });
        preparedStep("stream-join", () -> {
            List<Order> orders = orders();
            return i -> orders.stream().map(Order::customer).distinct().collect(Collectors.joining(", ")).length();
        });
        preparedStep("stream-flatten", () -> {
            List<List<String>> rows = Collections.nCopies(50, List.of(keys(5)));
            return i -> rows.stream().flatMap(List::stream).mapToInt(String::length).sum();
        });
        preparedStep("stream-find", () -> {
            List<String> keys = List.of(keys(8));
            return i -> keys.stream().anyMatch(keys.get(i & 7)::equals) ? 1 : 0;
        });
        step("stream-range",
            i -> IntStream.range(0, 1000).map(x -> x * i).filter(x -> (x & 3) != 0).asLongStream().sum());
    }
}
