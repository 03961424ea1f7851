import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** A class of ordinary size, which the benchmark defines again and again. */
public class Plugin implements IntUnaryOperator {
    private static final Map<String, Integer> WEIGHTS = new HashMap<>();

    static {
        WEIGHTS.put("even", 2);
        WEIGHTS.put("odd", 3);
    }

    private final List<Integer> seen = new ArrayList<>();
    private long total;

    @Override
    public int applyAsInt(int number) {
        remember(number);
        return weightOf(number) * digitsOf(number) + greatestDivisor(number, 360);
    }

    private void remember(int number) {
        if (seen.size() == 8) seen.clear();
        seen.add(number);
        total += number;
    }

    private static int weightOf(int number) {
        return WEIGHTS.getOrDefault(number % 2 == 0 ? "even" : "odd", 1);
    }

    private static int digitsOf(int number) {
        int digits = 1;
        for (int rest = number; rest >= 10; rest /= 10) digits++;
        return digits;
    }

    private static int greatestDivisor(int first, int second) {
        return second == 0 ? first : greatestDivisor(second, first % second);
    }

    public double mean() {
        return seen.isEmpty() ? Double.NaN : (double) total / seen.size();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("Plugin:");
        for (int number : seen) text.append(' ').append(number);
        return text.toString();
    }
}
