import java.util.Arrays;

/** Arrays of 16 KB to 8 MB, as in image or batch work. Most die at once, and some stay for a while. */
public class Main extends Bench {
    private final int count = size(400, 40);
    private final byte[][] recent = new byte[100][];
    private int next;

    @Override
    long iterate() {
        Dice dice = new Dice(3);
        long checksum = 0;
        for (int i = 0; i < count; i++) {
            byte[] blob = new byte[(16 << 10 << dice.next(9)) + dice.next(1 << 22) % (16 << 10 << dice.next(9))];
            for (int at = 0; at < blob.length; at += 1024) blob[at] = (byte) at;
            byte[] half = Arrays.copyOf(blob, blob.length / 2);
            if (i % 4 == 0) recent[next++ % recent.length] = blob;
            checksum = mix(checksum, half.length + half[1024]);
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        new Main().gc(4, 20, true);
    }
}
