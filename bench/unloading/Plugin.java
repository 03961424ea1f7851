import java.lang.reflect.Method;
import java.util.function.IntUnaryOperator;

/** What each loader defines. It leaves behind as many kinds of thing as it can. */
public class Plugin {
    private static final int[] TABLE = new int[64];
    private static int runs;

    public int run(int round) throws ReflectiveOperationException {
        // A hidden class, a call site, and method types that mention this class.
        IntUnaryOperator step = value -> mix(value + round);
        // One in ten gets hot enough to be compiled.
        int steps = round % 10 == 0 ? 5_000 : 5;
        for (int i = 0; i < steps; i++) TABLE[i % TABLE.length] += step.applyAsInt(i);

        // After 15 calls, reflection generates an accessor class in yet another loader.
        Method mix = Plugin.class.getDeclaredMethod("mix", int.class);
        int calls = round % 20 == 0 ? 20 : 1;
        for (int i = 0; i < calls; i++) TABLE[0] += (Integer) mix.invoke(this, i);

        TABLE[1] += "plugin ".concat(Integer.toString(round)).intern().length();
        return ++runs;
    }

    int mix(int value) {
        return value * 31 ^ value >>> 7;
    }
}
