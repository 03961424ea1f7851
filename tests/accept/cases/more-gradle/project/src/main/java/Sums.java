public class Sums {
    static int upTo(int n) {
        return n * (n + 1) / 2;
    }
}
