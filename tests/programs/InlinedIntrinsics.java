import java.util.ArrayList;
import java.util.List;

/** The intrinsics that optimized code answers without a call, on the cases at the edges of each short way. */
public class InlinedIntrinsics extends Digesting {
    static String text(int length, int changedAt, char other) {
        char[] letters = "abcdefghijklmnopqrstuvwxyz".substring(0, length).toCharArray();
        if (changedAt < length) letters[changedAt] = other;
        return new String(letters);
    }

    static void compare(String a, String b) {
        note(a.equals(b));
        note(a.compareTo(b));
        note("abc".equals(a));
        note(a.equals("abcdefghijkl"));
        note("abcdefghijklmnopq".equals(b));
        note(a.compareTo(""));
    }

    static void search(String text, int wanted, int from) {
        note(text.indexOf(wanted, from));
        note("a\u00ff\1".indexOf(wanted));
    }

    static void strings() {
        for (int length = 0; length < 20; length++) {
            for (int at = 0; at <= length; at++) {
                for (char other : new char[] {0, 1, '`', 0x80, 0xff, 0x161}) {
                    String changed = text(length, at, other);
                    for (int more = -1; more <= 1; more++) compare(changed, text(Math.max(length + more, 0), 99, other));
                    compare(text(length, 99, other), changed);
                    compare(changed, text(length, at, other));
                    for (int from : new int[] {-1, 0, 1, at, length, Integer.MAX_VALUE}) {
                        for (int wanted : new int[] {other, 0, 'a', 'j', -1}) search(changed, wanted, from);
                    }
                }
            }
        }
    }

    static class Base implements Cloneable {
        final byte small;
        String name;

        Base(int seed) {
            small = (byte) seed;
            name = "name" + seed % 7;
        }
    }

    static final class Derived extends Base {
        long large;
        boolean flag;

        Derived(int seed) {
            super(seed);
            large = seed * 0x100000001L;
            flag = seed % 2 == 0;
        }

        Derived copy() throws CloneNotSupportedException { return (Derived) clone(); }
    }

    static final class Refusing {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static void objects(int i) throws CloneNotSupportedException {
        Derived original = new Derived(i), copy = original.copy();
        original.large = 0;
        note(copy != original && copy.flag);
        note(copy.small + copy.large + copy.name.hashCode());
        if (i % 100 == 0) attempt(new Refusing()::copy);
    }

    static void matrices(int length) {
        long[][] rows = new long[3][length];
        note(rows[0] != rows[2] && rows[2].length == length);
        note(new String[2][length][].getClass().getName().length());
    }

    static final Class<?>[] CLASSES = {
        Object.class, int.class, void.class, List.class, ArrayList.class, int[].class, Derived[].class, Derived.class};

    static void classes(Class<?> type) {
        note(String.valueOf(type.getSuperclass()).length());
        note(type.getModifiers() + Derived.class.getModifiers());
        note(List.class.getSuperclass() == null && Derived.class.getSuperclass() == Base.class);
    }

    public static void main(String[] arguments) throws Exception {
        section("strings", () -> {
            for (int i = 0; i < 3; i++) strings();
        });
        section("others", () -> {
            for (int i = 0; i < 10_000; i++) {
                int length = i % 1000 == 999 ? -1 : i % 5;
                objects(i);
                attempt(() -> matrices(length));
                classes(CLASSES[i % CLASSES.length]);
            }
        });
    }
}
