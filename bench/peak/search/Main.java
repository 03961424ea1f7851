import java.util.ArrayDeque;
import java.util.Arrays;

/** Recursion and large switches: queens, Fibonacci, a stack machine, and a flood fill over a grid of enums. */
public class Main extends Bench {
    enum Ground { OPEN, ROUGH, WALL }

    private static final int PUSH = 0, LOAD = 1, STORE = 2, ADD = 3, MULTIPLY = 4, REMAINDER = 5, LESS = 6, JUMP_IF = 7, XOR = 8, HALT = 9;
    private static final int[] PROGRAM = {LOAD, 1, PUSH, 31, MULTIPLY, LOAD, 0, XOR, PUSH, 1_000_003, REMAINDER, STORE, 1,
        LOAD, 0, PUSH, 1, ADD, STORE, 0, LOAD, 0, LOAD, 2, LESS, JUMP_IF, 0, HALT};

    private final Ground[][] grid = new Ground[size(400, 100)][size(400, 100)];

    Main() {
        Dice dice = new Dice(13);
        for (Ground[] row : grid) Arrays.setAll(row, i -> Ground.values()[dice.next(5) / 2]);
    }

    private static int queens(int all, int columns, int left, int right) {
        if (columns == all) return 1;
        int count = 0;
        for (int free = all & ~(columns | left | right); free != 0; free &= free - 1) {
            int bit = free & -free;
            count += queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
        }
        return count;
    }

    private static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    private static long execute(int[] program, long rounds) {
        long[] stack = new long[8], variables = {0, 1, rounds};
        for (int pc = 0, top = -1; ; ) {
            switch (program[pc++]) {
                case PUSH -> stack[++top] = program[pc++];
                case LOAD -> stack[++top] = variables[program[pc++]];
                case STORE -> variables[program[pc++]] = stack[top--];
                case ADD -> stack[--top] += stack[top + 1];
                case MULTIPLY -> stack[--top] *= stack[top + 1];
                case REMAINDER -> stack[--top] %= stack[top + 1];
                case XOR -> stack[--top] ^= stack[top + 1];
                case LESS -> stack[--top] = stack[top] < stack[top + 1] ? 1 : 0;
                case JUMP_IF -> pc = stack[top--] != 0 ? program[pc] : pc + 1;
                default -> { return variables[1]; }
            }
        }
    }

    private long flood() {
        int side = grid.length;
        int[][] cost = new int[side][side];
        ArrayDeque<int[]> pending = new ArrayDeque<>();
        pending.add(new int[] {side / 2, side / 2});
        long total = 0;
        for (int[] at; (at = pending.poll()) != null; ) {
            for (int[] step : new int[][] {{0, 1}, {1, 0}, {0, -1}, {-1, 0}}) {
                int y = Math.floorMod(at[0] + step[0], side), x = Math.floorMod(at[1] + step[1], side);
                int price = switch (grid[y][x]) {
                    case OPEN -> 1;
                    case ROUGH -> 3;
                    case WALL -> 0;
                };
                if (price == 0 || cost[y][x] != 0) continue;
                total = Math.addExact(total, cost[y][x] = cost[at[0]][at[1]] + price);
                pending.add(new int[] {y, x});
            }
        }
        return total;
    }

    @Override
    long iterate() {
        long checksum = mix(queens((1 << size(12, 8)) - 1, 0, 0, 0), fibonacci(size(32, 24)));
        return mix(mix(checksum, execute(PROGRAM, size(400_000, 20_000))), flood());
    }

    public static void main(String[] args) throws Exception {
        new Main().peak(25, 21);
    }
}
