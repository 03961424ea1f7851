import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;

/** Binary formats: heap and direct buffers, data streams, array views, bit sets and an LZ77 coder. */
public class Main extends Bench {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final ByteBuffer heap = ByteBuffer.allocate(1 << 16), direct = ByteBuffer.allocateDirect(1 << 16);
    private final byte[] text;

    Main() {
        Dice dice = new Dice(12);
        String[] words = new String[300];
        Arrays.setAll(words, i -> dice.word());
        StringBuilder all = new StringBuilder();
        while (all.length() < 60_000) all.append(words[dice.skewed(words.length)]).append(' ');
        text = all.toString().getBytes();
    }

    private static long records(ByteBuffer buffer, int salt) {
        buffer.clear();
        for (int i = 0; buffer.remaining() >= 24; i++) buffer.putInt(i ^ salt).putLong(i * 31L).putDouble(i / 4.0).putShort((short) i).put((byte) salt);
        buffer.flip();
        long sum = 0;
        while (buffer.hasRemaining()) sum += buffer.getInt() + buffer.getLong() + (long) buffer.getDouble() + buffer.getShort() + buffer.get();
        for (int at = 0; at < buffer.limit(); at++) sum += buffer.get(at);
        return sum;
    }

    private static long streams(int salt) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (int i = 0; i < 500; i++) {
            out.writeInt(i + salt);
            out.writeUTF("name");
            out.writeLong(i);
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        long sum = 0;
        while (in.available() > 0) sum += in.readInt() + in.readUTF().length() + in.readLong();
        return sum;
    }

    private long compress() {
        int[] last = new int[1 << 12];
        BitSet starts = new BitSet();
        long cost = 0;
        for (int at = 0; at < text.length - 4; ) {
            int word = (int) INTS.get(text, at), slot = word * 0x9E3779B1 >>> 20, earlier = last[slot], length = 0;
            last[slot] = at;
            if (earlier != at && (int) INTS.get(text, earlier) == word) {
                while (at + length < text.length && text[earlier + length] == text[at + length]) length++;
            }
            starts.set(at);
            cost += length == 0 ? 9 : 32 - Integer.numberOfLeadingZeros(at - earlier);
            at += Math.max(length, 1);
        }
        for (int at = starts.nextSetBit(0); at >= 0; at = starts.nextSetBit(at + 1)) cost += at;
        return cost + starts.cardinality();
    }

    @Override
    long iterate() throws IOException {
        long checksum = 0;
        for (int round = 0; round < size(50, 3); round++) {
            checksum = mix(mix(checksum, records(heap, round) + records(direct, round)), streams(round) + compress());
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        new Main().peak(25, 21);
    }
}
