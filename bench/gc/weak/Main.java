import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Weak maps, weak references and interned strings, whose keys live for a short while. */
public class Main extends Bench {
    private final int count = size(400_000, 40_000);
    private final Object[] keys = new Object[100_000];
    private final Object[] watchers = new Object[keys.length];
    private final Map<Object, int[]> notes = new WeakHashMap<>();

    @Override
    long iterate() {
        long checksum = 0;
        for (int i = 0; i < count; i++) {
            Object key = i % 8 == 0 ? ("key " + i).intern() : new long[6];
            keys[i % keys.length] = key;
            watchers[i % keys.length] = new WeakReference<>(key);
            if (i % 2 == 1) notes.put(key, new int[] {i, 1, 2, 3});
            if (i % 2 == 1 && i > 1000) checksum = mix(checksum, notes.get(keys[(i - 1000) % keys.length])[0]);
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        new Main().gc(4, 20, true);
    }
}
