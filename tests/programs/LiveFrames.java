import java.lang.reflect.Method;
import java.util.*;

/** LiveStackFrame shows the locals, operands and monitors of frames in each tier, inlined ones too. */
public class LiveFrames {
    static final Object LOCK = "lock";
    static Class<?> live;
    static StackWalker walker;

    static Object call(Class<?> type, String name, Object receiver) {
        try {
            Method method = type.getDeclaredMethod(name);
            method.setAccessible(true);
            return method.invoke(receiver);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object plain(Object slot) {
        return slot == null || slot instanceof String ? slot : call(slot.getClass().getSuperclass(), "longValue", slot);
    }

    static List<Object> part(Object frame, String name) {
        return Arrays.stream((Object[]) call(live, name, frame)).map(LiveFrames::plain).toList();
    }

    static String look() {
        System.gc();
        StackWalker.StackFrame frame = walker.walk(frames -> frames.filter(f -> f.getMethodName().equals("inner")).findFirst()).get();
        List<Object> locals = part(frame, "getLocals");
        return "text " + locals.get(0) + ", int " + ((Long) locals.get(1)).intValue() + ", long " + Long.toHexString((Long) locals.get(3))
                + ", double " + Double.longBitsToDouble((Long) locals.get(6)) + ", operands " + part(frame, "getStack").get(0)
                + ", monitors " + part(frame, "getMonitors");
    }

    static String seen;
    static int looks;

    static int pause(boolean looking) {
        if (looking && looks++ % 64 == 0) seen = look();
        return 1;
    }

    static double use(String first, int second) { return first.length() + second; }

    static double inner(String text, int number, long wide, boolean looking) {
        double half = number / 2.0;
        synchronized (LOCK) {
            return use(text, pause(looking)) + text.length() + number + wide + half;
        }
    }

    public static void main(String[] args) throws Exception {
        live = Class.forName("java.lang.LiveStackFrame");
        walker = (StackWalker) call(live, "getStackWalker", null);
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < 6400; i++) inner(round == 0 ? "cold" : "hot", -7, 0x1234_5678_9abcL + round, i % 10 == 0);
            System.out.println(seen);
        }
    }
}
