class Sums {
    static int upTo(int last) {
        return last * (last + 1) / 2;
    }
}
