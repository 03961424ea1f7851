import java.lang.management.ManagementFactory;
import java.util.function.IntUnaryOperator;

/** Exceptions that optimized code raises and catches: they cost no object unless they are seen, and then they are whole. */
public class CaughtNearby {
  static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  static final int LOOK = -1;
  static final Object[] THINGS = {"text", null, 7, "more"};
  static final Object[] TEXTS = new String[1];
  static Throwable seen;

  static int caught(int turn, Throwable thrown) {
    if (turn == LOOK) seen = thrown;
    return 1;
  }

  static int ignoreAll(int turn) {
    int sum = 0;
    try { sum += THINGS[turn & 1].getClass() == String.class ? 1 : 2; } catch (NullPointerException e) { sum++; }
    try { sum += THINGS[turn & 7] == null ? 1 : 2; } catch (ArrayIndexOutOfBoundsException e) { sum++; }
    try { sum += 100 / (turn & 1); } catch (ArithmeticException e) { sum++; }
    try { sum += ((String) THINGS[turn & 2]).length(); } catch (ClassCastException e) { sum++; }
    try { TEXTS[0] = THINGS[turn & 2]; } catch (ArrayStoreException e) { sum++; }
    return sum;
  }

  static int refuseOdd(int number) {
    if ((number & 1) != 0) throw new IllegalArgumentException("odd");
    return number;
  }

  /** The look is a branch that has never been taken, so deoptimization makes the exception and its trace. */
  static int explicit(int turn) {
    try { return refuseOdd(turn); } catch (IllegalArgumentException e) { return caught(turn, e); }
  }

  static void report(String name, IntUnaryOperator operation, boolean mustNotAllocate) {
    long sum = 0;
    for (int turn = 0; turn < 50_000; turn++) sum += operation.applyAsInt(turn);
    long before = THREADS.getCurrentThreadAllocatedBytes();
    for (int turn = 0; turn < 10_000; turn++) sum += operation.applyAsInt(turn);
    long bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
    if (mustNotAllocate && Boolean.getBoolean("optimized") && bytes > 10_000) System.out.println("allocated " + bytes);
    seen = null;
    operation.applyAsInt(LOOK);
    System.out.println(name + " " + sum + ": " + seen);
    if (seen == null) return;
    for (StackTraceElement frame : seen.getStackTrace()) System.out.println("  " + frame.getMethodName().replaceAll("\\$\\d+", "") + ":" + frame.getLineNumber());
  }

  public static void main(String[] args) {
    report("ignored", CaughtNearby::ignoreAll, true);
    report("explicit", CaughtNearby::explicit, true);
    report("null", turn -> { try { return THINGS[turn & 1].hashCode(); } catch (NullPointerException e) { return caught(turn, e); } }, false);
    report("bounds", turn -> { try { return THINGS[turn & 7] == null ? 0 : 2; } catch (RuntimeException e) { return caught(turn, e); } }, false);
    report("divisor", turn -> { try { return 9 % (~turn & 1); } catch (ArithmeticException e) { return caught(turn, e); } }, false);
    report("cast", turn -> { try { return ((String) THINGS[turn & 2]).length(); } catch (ClassCastException e) { return caught(turn, e); } }, false);
    report("store", turn -> { try { TEXTS[0] = THINGS[turn & 2]; return 0; } catch (ArrayStoreException e) { return caught(turn, e); } }, false);
    report("length", turn -> { try { return new int[1 - (turn & 3)].length; } catch (NegativeArraySizeException e) { return caught(turn, e); } }, false);
  }
}
