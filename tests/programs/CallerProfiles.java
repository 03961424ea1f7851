import java.lang.management.ManagementFactory;

/** Hot code is compiled again with a profile for each caller, and stays right when a caller changes its ways. */
public class CallerProfiles {
  static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  static final long PATIENCE_NANOS = 60_000_000_000L;

  record Pair(int first, int second) {}

  interface Measure { int of(Pair pair); }

  static final Measure[] MEASURES = {p -> p.first, p -> p.second, p -> p.first + p.second, p -> p.first * p.second, p -> -p.first};
  static Measure favourite = MEASURES[2];

  /** All measures come here, so its own profile names none, and the pair escapes into a virtual call. */
  static int measure(Measure measure, int number) { return measure.of(new Pair(number, 3)); }

  static long measureMany(int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) sum += measure(favourite, i);
    return sum;
  }

  static void awaitSpecializedCalls() {
    for (long end = System.nanoTime() + PATIENCE_NANOS; System.nanoTime() < end; ) {
      long before = THREADS.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 1000; i++) measureMany(10);
      if (THREADS.getCurrentThreadAllocatedBytes() - before < 1000) return;
    }
    System.out.println("the pair is still made");
  }

  /** One call that never returns must get the better code too. */
  static void awaitSpecializedLoop() {
    long end = System.nanoTime() + PATIENCE_NANOS;
    long before = 0;
    for (int i = 1; ; i++) {
      measure(favourite, i);
      if ((i & 1023) != 0) continue;
      long now = THREADS.getCurrentThreadAllocatedBytes();
      if (now - before < 1000) return;
      before = now;
      if (System.nanoTime() > end) break;
    }
    System.out.println("the loop still makes the pair");
  }

  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < 5000; i++) sum += measure(MEASURES[i % MEASURES.length], i);
    System.out.println(sum);
    awaitSpecializedCalls();
    System.out.println(measureMany(100));
    awaitSpecializedLoop();
    for (Measure other : MEASURES) {
      favourite = other;
      System.out.println(measureMany(100));
    }
  }
}
