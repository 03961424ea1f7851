/** A graph of 200 MB whose edges change all over, with little garbage: nearly every card is dirty at each pause. */
public class Main extends Bench {
    static final class Vertex {
        final Vertex[] edges = new Vertex[6];
        Object label;
        int weight;
    }

    private final Vertex[] vertices = new Vertex[size(3_000_000, 100_000)];
    private final int steps = size(1_000_000, 100_000);
    private final Dice dice = new Dice(11);
    private int[] scratch;
    private long total;

    Main() {
        for (int i = 0; i < vertices.length; i++) (vertices[i] = new Vertex()).weight = i;
    }

    @Override
    long iterate() {
        for (int i = 0; i < steps; i++) {
            Vertex from = vertices[dice.next(vertices.length)];
            Vertex former = from.edges[i % 6];
            from.edges[i % 6] = vertices[dice.next(vertices.length)];
            if (i % 16 == 0) from.label = new int[] {i};
            scratch = new int[12];
            if (former != null) total = mix(total, former.weight + scratch.length);
        }
        return vertices.length;
    }

    public static void main(String[] args) throws Exception {
        Main bench = new Main();
        bench.gc(4, 20, true);
        result(bench.total);
    }
}
