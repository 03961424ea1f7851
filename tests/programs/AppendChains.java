/** Optimized code gives a chain of appends a larger first capacity. The text is the same, and no program sees that. */
public class AppendChains {
    static final String LONG = "a text that needs more than sixteen bytes";
    static StringBuilder kept;
    static int wrong;
    long wide = 1L << 40;

    static void expect(Object found, Object wanted) {
        if (!found.equals(wanted) && wrong++ < 10) System.out.println(found + " in place of " + wanted);
    }

    static int capacityOf(StringBuilder builder, String unused) {
        return builder.capacity();
    }

    void chains(int i, String text) {
        expect(new StringBuilder().append("user ").append(i).append(" of ").append(text).toString(),
               "user " + i + " of " + text);
        expect(new StringBuilder().append(wide + i).append('\u20ac').append(new String(text)).append(LONG).toString(),
               (wide + i) + "\u20ac" + text + LONG);
        expect(new StringBuilder().append(text).append(new StringBuilder().append(text).append(i).toString()).toString(),
               text + text + i);
    }

    /** Each would get more room, if it were taken for a chain. */
    static void seenBuilders(String text) {
        expect(new StringBuilder().append(text).append(text).capacity(), 16);
        expect(capacityOf(new StringBuilder().append(text).append(text), text.toString()), 16);
        expect(new StringBuilder().append(text).append(text).insert(0, text).capacity(), 16);
        expect((kept = new StringBuilder().append(text).append(text)).toString(), "abab");
        expect(kept.capacity(), 16);
        StringBuilder local;
        expect((local = new StringBuilder()).append(text).append(text).toString(), "abab");
        expect(local.capacity(), 16);
    }

    public static void main(String[] arguments) {
        AppendChains test = new AppendChains();
        for (int i = 0; i < 6000; i++) {
            test.chains(i * 7919, i < 5000 ? "ab" : LONG.repeat(i % 4));
            seenBuilders("ab");
        }
        System.out.println("wrong: " + wrong);
    }
}
