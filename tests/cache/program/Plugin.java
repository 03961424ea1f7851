import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.function.LongUnaryOperator;

public class Plugin implements LongUnaryOperator {
    static long mix(long state, Number more) {
        return state * 31 + more.longValue() ^ state >>> 17;
    }

    @Override
    public long applyAsLong(long state) {
        Collection<Long> seen = state % 2 == 0 ? new ArrayDeque<>() : new HashSet<>();
        for (int round = 0; round < 150; round++) {
            try {
                state = mix(state, Integer.parseInt("@@@@@@@@") / (round % 75));
            } catch (ArithmeticException expected) {
                state += seen.size();
            }
            seen.add(state % 50);
        }
        return state;
    }
}
