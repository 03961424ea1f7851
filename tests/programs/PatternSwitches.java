import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.Function;

/** The sites of SwitchBootstraps, which the VM links itself. */
public class PatternSwitches {
    public sealed interface Token permits Coin, Suit, Late, Word {}

    public enum Coin implements Token {
        HEADS { @Override public String toString() { return "heads"; } },
        TAILS, Aa, BB
    }

    public enum Suit implements Token { HEADS, SPADES }

    public enum Late implements Token {
        COMER;

        static { System.out.println("Late is initialized"); }
    }

    public record Word(String text) implements Token {}

    static String ofType(Object value) {
        return switch (value) {
            case null -> "null";
            case String text when text.isEmpty() -> "empty";
            case String text when text.length() == 1 -> "letter";
            case CharSequence text -> "text";
            case int[] numbers -> "ints";
            case String[][] table -> "table";
            case Object[] objects -> "objects";
            case Word(String text) when text == null -> "no word";
            case Word word -> "word";
            case Number number when number.intValue() > 0 -> "positive";
            case Comparable<?> comparable -> "comparable";
            default -> "other";
        };
    }

    static String ofText(String value) {
        return switch (value) {
            case "Aa" -> "first";
            case String text when text.startsWith("x") -> "guarded";
            case "BB" -> "same hash";
            case "", "\u0416\0\ud83d\ude00" -> "odd";
            case String text -> "other";
        };
    }

    static String ofInteger(Integer value) {
        return switch (value) {
            case -1, 100_000 -> "listed";
            case Integer number when number % 2 == 0 -> "even";
            case 4, 5 -> "late";
            case Integer number -> "other";
        };
    }

    static String ofCharacter(Character value) {
        return switch (value) {
            case 'a', '\uffff' -> "listed";
            case Character letter -> "other";
        };
    }

    static String ofCoin(Coin coin) {
        return switch (coin) {
            case null -> "null";
            case BB -> "BB";
            case Coin other when other.name().length() == 2 -> "short";
            case HEADS -> "heads";
            case Coin other -> "other";
        };
    }

    /** Late is initialized only after the site has been linked. */
    static String ofLate(Object value) {
        return switch (value) {
            case Late.COMER -> "comer";
            case Coin.HEADS -> "heads";
            default -> "other";
        };
    }

    public static class Qualified implements Function<Token, String> {
        @Override
        public String apply(Token token) {
            return switch (token) {
                case Late.COMER -> "comer";
                case Suit.HEADS -> "a suit";
                case Coin.HEADS -> "heads";
                case Coin.TAILS -> "tails";
                case Coin.Aa -> "Aa";
                default -> "other";
            };
        }
    }

    /** Defines its own Qualified, as if that had been compiled against other enums. */
    static class Stale extends ClassLoader {
        @SuppressWarnings("unchecked")
        static Function<Token, String> with(String name, String replacement) throws ReflectiveOperationException, IOException {
            try (InputStream in = PatternSwitches.class.getResourceAsStream("PatternSwitches$Qualified.class")) {
                String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).replace(name, replacement);
                byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
                return (Function<Token, String>) new Stale().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            }
        }
    }

    @SafeVarargs
    static <T> void show(Function<T, String> choice, T... values) {
        List<String> first = Arrays.stream(values).map(choice).toList();
        System.out.println(first);
        // Often enough for the optimizer.
        for (int i = 0; i < 30_000; i++) {
            if (!choice.apply(values[i % values.length]).equals(first.get(i % values.length))) throw new AssertionError(i);
        }
    }

    public static void main(String[] args) throws Exception {
        show(PatternSwitches::ofType, null, "", "a", "ab", new StringBuilder(), new int[0], new String[0][], new String[0],
                new Word(null), new Word(""), 1, -1L, Coin.HEADS, new long[0]);
        show(PatternSwitches::ofText, "Aa", "BB", "C#", "xy", "", "\u0416\0\ud83d\ude00", new String("BB"));
        show(PatternSwitches::ofInteger, -1, 100_000, 4, 5, 7);
        show(PatternSwitches::ofCharacter, 'a', '\uffff', 'b');
        show(PatternSwitches::ofCoin, null, Coin.HEADS, Coin.TAILS, Coin.Aa, Coin.BB);
        Token[] tokens = {Coin.HEADS, Coin.TAILS, Coin.Aa, Coin.BB, Suit.HEADS, Suit.SPADES, new Word("HEADS")};
        show(new Qualified(), tokens);
        show(Stale.with("TAILS", "TALES"), tokens);
        show(Stale.with("$Suit", "$Gone"), tokens);
        show(PatternSwitches::ofLate, "COMER", Coin.HEADS, Suit.HEADS);
        System.out.println("Late is needed");
        show(PatternSwitches::ofLate, Late.COMER);
        show(new Qualified(), Late.COMER);
    }
}
