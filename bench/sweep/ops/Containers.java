import java.util.*;

/** The collections of java.util, as programs fill, search and walk them. */
public class Containers extends Sweep {
    enum Colour { RED, GREEN, BLUE, CYAN, MAGENTA, YELLOW, BLACK, WHITE }
    record Cell(int row, int column) {}

    static Map<String, Integer> numbered(Map<String, Integer> map, String[] keys) {
        for (String key : keys) map.put(key, map.size());
        return map;
    }

    static List<Integer> boxes(int count) {
        return new ArrayList<>(Arrays.stream(ints(count, 100_000)).boxed().toList());
    }

    {
        preparedStep("map-get", () -> {
            String[] keys = keys(1024);
            var map = numbered(new HashMap<>(), keys);
            return i -> map.get(keys[i & 1023]);
        });
        preparedStep("map-build", () -> {
            String[] keys = keys(200);
            return i -> numbered(new HashMap<>(), keys).size();
        });
        preparedStep("map-walk", () -> {
            var map = numbered(new HashMap<>(), keys(500));
            return i -> {
                long sum = 0;
                for (var entry : map.entrySet()) sum += entry.getKey().length() + entry.getValue();
                return sum;
            };
        });
        preparedStep("map-of-records", () -> {
            var map = new HashMap<Cell, Integer>();
            return i -> map.merge(new Cell(i & 63, i >> 6 & 31), 1, (a, b) -> a + b & 63);
        });
        preparedStep("map-of-lists", () -> {
            String[] words = text(300).split(" ");
            return i -> {
                var places = new HashMap<String, List<Integer>>();
                for (int at = 0; at < words.length; at++)
                    places.computeIfAbsent(words[at], word -> new ArrayList<>()).add(at);
                return places.size();
            };
        });
        preparedStep("lru-cache", () -> {
            int[] wanted = ints(4096, 1500);
            var cache = new LinkedHashMap<Integer, String>(16, 0.75f, true) {
                @Override
                protected boolean removeEldestEntry(Map.Entry<Integer, String> eldest) {
                    return size() > 1000;
                }
            };
            return i -> cache.computeIfAbsent(wanted[i & 4095], key -> "value").length();
        });
        preparedStep("immutable-map", () -> {
            String[] keys = keys(64);
            var map = Map.copyOf(numbered(new HashMap<>(), keys));
            return i -> map.get(keys[i & 63]);
        });
        preparedStep("identity-map", () -> {
            String[] keys = keys(200);
            return i -> numbered(new IdentityHashMap<>(), keys).size();
        });
        preparedStep("sorted-ranges", () -> {
            String[] keys = keys(4096);
            var map = new TreeMap<String, Integer>();
            numbered(map, keys);
            return i -> map.floorEntry(keys[i & 4095]).getValue();
        });
        preparedStep("enum-map", () -> {
            var map = new EnumMap<Colour, Integer>(Colour.class);
            return i
                -> map.merge(Colour.values()[i & 7], 1, (a, b) -> a + b & 63)
                + EnumSet.of(Colour.RED, Colour.BLUE).size();
        });
        step("list-grow", i -> {
            var list = new ArrayList<String>();
            for (int k = 0; k < 100; k++) list.add("item");
            return keep(list);
        });
        preparedStep("list-walk", () -> {
            List<Integer> list = Collections.unmodifiableList(boxes(1000));
            return i -> {
                long sum = 0;
                for (int value : list) sum += value;
                return sum;
            };
        });
        preparedStep("list-search", () -> {
            String[] keys = keys(64);
            var list = new ArrayList<>(List.of(keys));
            return i -> list.indexOf(keys[i & 63]);
        });
        preparedStep("list-copy", () -> {
            List<Integer> list = boxes(20);
            return i -> keep(List.copyOf(new ArrayList<>(list))) + list.toArray(new Integer[0]).length;
        });
        preparedStep("list-remove-if", () -> {
            List<Integer> list = boxes(500);
            return i -> {
                var copy = new ArrayList<>(list);
                copy.removeIf(value -> value % 3 == 0);
                return copy.size();
            };
        });
        preparedStep("linked-list", () -> {
            var list = new LinkedList<>(boxes(100));
            return i -> {
                list.addLast(list.removeFirst());
                return list.get(7);
            };
        });
        preparedStep("deque", () -> {
            var deque = new ArrayDeque<>(boxes(100));
            return i -> {
                deque.addLast(deque.pollFirst());
                return deque.peekFirst();
            };
        });
        preparedStep("priority-queue", () -> {
            int[] delays = ints(1024, 100_000);
            var queue = new PriorityQueue<>(boxes(1000));
            return i -> {
                queue.add(queue.poll() + delays[i & 1023] & 0xfffffff);
                return queue.peek();
            };
        });
        preparedStep("set-algebra", () -> {
            var first = new HashSet<>(boxes(300));
            var second = new HashSet<>(boxes(301));
            return i -> {
                var both = new HashSet<>(first);
                both.addAll(second);
                both.retainAll(first);
                return both.size();
            };
        });
        preparedStep("bit-set", () -> {
            BitSet first = BitSet.valueOf(bytes(1024)), second = BitSet.valueOf(bytes(1032));
            return i -> {
                var both = (BitSet) first.clone();
                both.and(second);
                return both.cardinality() + both.nextSetBit(i & 1023);
            };
        });
        preparedStep("legacy-tables", () -> {
            String[] keys = keys(256);
            var table = numbered(new Hashtable<>(), keys);
            var stack = new Stack<Integer>();
            return i -> {
                stack.push(table.get(keys[i & 255]));
                return stack.pop();
            };
        });
        preparedStep("copy-of-bytes", () -> {
            byte[] data = bytes(2000);
            return i -> keep(Arrays.copyOf(data, 1500 + (i & 255)));
        });
        preparedStep("clone-large", () -> {
            long[] data = new long[100_000];
            return i -> keep(data.clone());
        });
    }
}
