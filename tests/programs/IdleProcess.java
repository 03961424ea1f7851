import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** A process that has gone idle gives back the memory of what it has dropped, without being asked. */
public class IdleProcess {
    static final int MB = 1 << 20, FILLED = 200 * MB, PATIENCE_SECONDS = 60;
    static byte[][] data;

    static long resident() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(l -> l.startsWith("VmRSS:"))
                .findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024;
    }

    static void fill() {
        Random random = new Random(1);
        data = new byte[FILLED / 1000][];
        for (int i = 0; i < data.length; i++) (data[i] = new byte[500 + random.nextInt(1000)])[0] = 1;
    }

    public static void main(String[] args) throws Exception {
        long before = resident();
        fill();
        System.out.println("grew: " + (resident() > before + FILLED * 3L / 4));
        data = null;
        long goal = before + FILLED / 4;
        for (int i = 0; i < 2 * PATIENCE_SECONDS && resident() > goal; i++) Thread.sleep(500);
        System.out.println("gave back: " + (resident() <= goal));
        fill();
        System.out.println("grew again: " + (data[data.length - 1][0] == 1));
    }
}
