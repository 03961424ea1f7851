import java.util.LinkedHashMap;
import java.util.Map;

/** About 200 MB of small entries in order of use: one long list, relinked all the time, whose oldest members die. */
public class Main extends Bench {
    record Price(String name, long[] history) {}

    private final int capacity = size(1_000_000, 50_000);
    private final int requests = size(400_000, 40_000);
    private final Dice dice = new Dice(5);
    private final Map<Long, Price> prices = new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Long, Price> eldest) {
            return size() > capacity;
        }
    };
    private long total;

    Main() {
        for (long key = 0; key < capacity; key++) priceOf(key);
    }

    private Price priceOf(long key) {
        return prices.computeIfAbsent(key, k -> new Price("item " + k, new long[4 + (int) (k % 8)]));
    }

    @Override
    long iterate() {
        for (int i = 0; i < requests; i++) {
            Price price = priceOf(dice.next(2 * capacity));
            total = mix(total, (price.name + ':' + price.history.length).hashCode());
        }
        return prices.size();
    }

    public static void main(String[] args) throws Exception {
        Main bench = new Main();
        bench.gc(4, 20, true);
        result(bench.total);
    }
}
