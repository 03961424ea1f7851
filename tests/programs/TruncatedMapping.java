import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.zip.*;

/** Reading a mapped file that has been cut short is an InternalError, and leaves the VM as it was. */
public class TruncatedMapping {
    static String attempt(Runnable read) {
        try {
            read.run();
            return "no error";
        } catch (InternalError e) {
            return "InternalError";
        }
    }

    static void increment(ByteBuffer bytes, int from, int to) {
        for (int i = from; i < to; i++) bytes.put(i, (byte) (bytes.get(i) + 1));
    }

    static int sum(ByteBuffer bytes, int to) {
        int sum = 0;
        for (int i = 0; i < to; i++) sum += bytes.get(i);
        return sum;
    }

    /** Each byte before the end is changed once, although a vector of them faults as a whole. */
    static void faultInVectors(ByteBuffer mapped) {
        for (int i = 0; i < 256; i++) {
            increment(mapped, 0, 4096);
            sum(mapped, 4096);
        }
        System.out.println("increment: " + attempt(() -> increment(mapped, 3, 8000)) + ", then " + sum(mapped, 4096));
        System.out.println("sum: " + attempt(() -> sum(mapped, 8000)));
    }

    public static void main(String[] arguments) throws Exception {
        Path path = Files.createTempFile("mapped", null);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE,
                                                 StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            file.truncate(4096);
            for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
                for (int round = 0; round < 2; round++) {
                    String outcome = attempt(() -> sum.update(mapped.slice()));
                    for (int i = 0; i < 5000; i++) {
                        sum.reset();
                        sum.update(mapped.slice(0, 300));
                    }
                    System.out.println(sum.getClass().getSimpleName() + ": " + outcome + ", then " + sum.getValue());
                }
            }
            System.out.println("mismatch: " + attempt(() -> mapped.mismatch(ByteBuffer.allocate(1 << 16))));
            faultInVectors(mapped);
        }
    }
}
