import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Code that reads a word or a vector at a time does not fault on an array that ends where the heap does. G1 puts the
 * first large array there, if its size is a whole number of regions.
 */
public class EndOfHeap {
    static final int HEADER_SIZE = 16;

    static int find(String text, int from) {
        return text.indexOf('x', from);
    }

    public static void main(String[] arguments) {
        String large = "a".repeat((2 << 20) - HEADER_SIZE);
        int found = 0;
        for (int i = 0; i < 100_000; i++) {
            if (find("abcdefghijklmnopqrstuvwxyz", i % 25) >= 0) found++;
        }
        System.out.println(found + " found in the small string");

        for (int count = 0; count <= 130; count++) {
            int from = large.length() - count;
            String end = "a".repeat(count);
            if (find(large, from) != -1 || large.indexOf("ax", from) != -1) throw new AssertionError("found " + count);
            if (!large.endsWith(end) || !large.substring(from).equals(end)) throw new AssertionError("end " + count);
        }
        byte[] bytes = large.getBytes(StandardCharsets.UTF_8);
        System.out.println(large.hashCode() == Arrays.hashCode(bytes) - Arrays.hashCode(new byte[bytes.length]));
    }
}
