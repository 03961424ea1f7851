/** Spends its time 60 to 30 to 10 in three methods that are inlined into one loop, until its input ends. */
public class Split {
    static volatile long sink;

    static long sixty(long x, int rounds) {
        for (int i = 0; i < 6 * rounds; i++) x = (x ^ x >>> 29) * 0x5851f42d4c957f2dL;
        return x;
    }

    static long thirty(long x, int rounds) {
        for (int i = 0; i < 3 * rounds; i++) x = (x ^ x >>> 29) * 0x5851f42d4c957f2dL;
        return x;
    }

    static long ten(long x, int rounds) {
        for (int i = 0; i < rounds; i++) x = (x ^ x >>> 29) * 0x5851f42d4c957f2dL;
        return x;
    }

    static long all(long x, int rounds) {
        return ten(thirty(sixty(x, rounds), rounds), rounds);
    }

    static void work(int times) {
        for (int i = 0; i < times; i++) sink = all(sink + i, 64);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 200; i++) work(500);
        Thread worker = new Thread(() -> {
            while (true) work(500);
        }, "worker");
        worker.setDaemon(true);
        worker.start();
        System.out.println("ready");
        System.in.readAllBytes();
    }
}
