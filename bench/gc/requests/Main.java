import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Several threads, each with a window of requests in flight: objects that outlive a young collection and then die. */
public class Main extends Bench {
    record Request(TreeMap<String, String> headers, List<int[]> rows) {}

    private static final int THREADS = 4;

    private final int count = size(60_000, 10_000);
    private final Request[][] windows = new Request[THREADS][size(25_000, 2_000)];

    private long serve(int thread) {
        Request[] window = windows[thread];
        long checksum = 0;
        for (int i = 0; i < count; i++) {
            Request request = new Request(new TreeMap<>(), new ArrayList<>());
            for (int header = 0; header < 4; header++) request.headers.put("h" + header, Integer.toHexString(i + header));
            for (int row = 0; row < i % 7; row++) request.rows.add(new int[8 + row]);
            window[i % window.length] = request;
            checksum = mix(checksum, request.headers.toString().length() + request.rows.size());
        }
        return checksum;
    }

    @Override
    long iterate() {
        return IntStream.range(0, THREADS).parallel().mapToLong(this::serve).sum();
    }

    public static void main(String[] args) throws Exception {
        new Main().gc(4, 20, true);
    }
}
