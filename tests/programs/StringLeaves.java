import static java.nio.charset.StandardCharsets.*;

import java.nio.*;
import java.nio.charset.*;
import java.util.*;

/** The string methods that the VM replaces, over every short length and both encodings. A line digests a section. */
public class StringLeaves extends Digesting {
    // Few letters, so that matches are common. Some differ in only one of their two bytes.
    static final String[] ALPHABETS = {"ab", "a\0\u007f", "ab\u0080\u00ff", "a\u0161\u6100\uffff", "ab\u0100"};

    static char[] chars(int length) {
        String alphabet = ALPHABETS[random.nextInt(ALPHABETS.length)];
        char[] chars = new char[length];
        int rarity = random.nextBoolean() ? 1 : length + 1;
        for (int i = 0; i < length; i++) {
            chars[i] = random.nextInt(rarity) == 0 ? alphabet.charAt(random.nextInt(alphabet.length())) : 'a';
        }
        return chars;
    }

    static int length(int round) {
        return round % 50 == 49 ? 100 + random.nextInt(400) : round % 83;
    }

    static void comparing() {
        for (int round = 0; round < 1500; round++) {
            char[] chars = chars(length(round));
            String first = new String(chars);
            if (chars.length > 0 && random.nextInt(4) > 0) {
                chars[random.nextInt(chars.length)] ^= 1 << random.nextInt(16);
            }
            int kept = random.nextInt(3) > 0 ? chars.length : random.nextInt(chars.length + 1);
            String second = new String(chars, 0, kept);
            note(first.equals(second));
            note(first.compareTo(second));
            note(second.compareTo(first));
            note(first.hashCode());
            note(second.hashCode());
        }
    }

    static void searching() {
        for (int round = 0; round < 1000; round++) {
            String text = new String(chars(length(round)));
            int from = random.nextInt(text.length() + 5) - 2;
            for (int wanted : new int[] {'b', 0, 0x80, 0xff, 0x100, 0x161, 0x6100, 0xffff, 0x10061, -1, -159}) {
                note(text.indexOf(wanted));
                note(text.indexOf(wanted, from));
            }
            int start = random.nextInt(text.length() + 1);
            String rest = text.substring(start);
            String part = rest.substring(0, random.nextInt(rest.length() + 1));
            // Its array is longer than its text.
            StringBuilder builder = new StringBuilder(text).append("bb");
            builder.setLength(text.length());
            for (String wanted : List.of(rest, part, part + "b", text + "a", new String(chars(round % 5)))) {
                note(text.indexOf(wanted));
                note(text.indexOf(wanted, from));
                note(builder.indexOf(wanted, from));
            }
        }
    }

    static void copying() {
        for (int round = 0; round < 700; round++) {
            char[] chars = chars(length(round));
            int start = Math.min(random.nextInt(4), chars.length);
            String text = new String(chars, start, chars.length - start);
            note(text);
            note(text.substring(random.nextInt(text.length() + 1)));
            note(new StringBuilder("\u0100").append(text).toString());
            char[] target = new char[text.length() + 5];
            text.getChars(0, text.length(), target, random.nextInt(6));
            attempt(() -> text.getChars(random.nextInt(4) - 1, text.length() - random.nextInt(3), target,
                    random.nextInt(10) - 1));
            note(new String(target));
            attempt(() -> note(new String(chars, random.nextInt(3) - 1, random.nextInt(3) + chars.length - 1)));
        }
    }

    static void coding() {
        for (int round = 0; round < 400; round++) {
            char[] chars = chars(length(round));
            int start = Math.min(random.nextInt(4), chars.length);
            for (Charset charset : List.of(US_ASCII, ISO_8859_1, UTF_8)) {
                byte[] encoded = new String(chars).getBytes(charset);
                note(encoded);
                note(new String(encoded, start, encoded.length - start, charset));
                ByteBuffer out = ByteBuffer.allocate(chars.length + 4).position(random.nextInt(5));
                note(charset.newEncoder().encode(CharBuffer.wrap(chars).position(start), out, true).isError());
                note(out.position());
                note(out.array());
            }
        }
    }

    static void base64() {
        for (int round = 0; round < 200; round++) {
            byte[] data = bytes(length(round));
            note(Base64.getEncoder().encode(data));
            note(Base64.getUrlEncoder().encode(data));
            note(Base64.getMimeEncoder().encode(data));
        }
    }

    public static void main(String[] args) throws Exception {
        section("comparing", StringLeaves::comparing);
        section("searching", StringLeaves::searching);
        section("copying", StringLeaves::copying);
        section("coding", StringLeaves::coding);
        section("base64", StringLeaves::base64);
    }
}
