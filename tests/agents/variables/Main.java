/** Compiled with no table of variables. In every tier a slot gives its true value or an error, and never zero. */
public class Main {
    static final int NO_VALUE = -1;

    /** Of the caller's caller. */
    static native int read(int slot);

    static int live, dead, unset;

    static void look() {
        live = read(2);
        dead = read(3);
        unset = read(4);
    }

    static int work(int seed, boolean looking) {
        int kept = seed + 1, dropped = seed + 2;
        if (looking) look();
        int later = kept * 2;
        return later;
    }

    public static void main(String[] args) {
        int wrong = 0, deadButKnown = 0;
        for (int i = 1; i < 100_000; i++) {
            work(i, i % 50 == 1);
            if (i % 50 != 1) continue;
            if (live != i + 1 || (dead != i + 2 && dead != NO_VALUE) || unset != NO_VALUE) wrong++;
            if (dead == i + 2) deadButKnown++;
        }
        System.out.println("wrong: " + wrong + ", a dead variable was read before it was optimized away: " + (deadButKnown > 0));
    }
}
