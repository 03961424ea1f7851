import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;

/**
 * Prints a checksum of all that each of Generator's methods returns, throws and writes. Arguments: first seed, count.
 * The first calls are tame, so that the optimizer guesses, and the later ones prove it wrong.
 */
public class Runner {
  static final World WORLD = new World();
  static final RuntimeException FAILURE = new IllegalStateException("made once", null) {
    @Override public Throwable fillInStackTrace() { return this; }
  };
  static final int TAME_CALLS = 50, CALLS = 130;
  static final int[] EDGES = {-1, 0, 3, 31, 77, 78, 79, 200, 5000, Integer.MAX_VALUE, Integer.MIN_VALUE};
  static final double[] REAL_EDGES = {-0.0, Double.NaN, 1 / 0.0, -1e30, 3e9};

  static boolean isSmall(int value) { return value >= 0 && value < 10; }
  static void keep(Cell cell) { WORLD.cell = cell; }

  static int even(int value) {
    if ((value & 1) != 0) throw new IllegalArgumentException("odd");
    return value / 2;
  }

  static final MethodHandle AS_HOLDER = MethodHandles.identity(Object.class).asType(MethodType.methodType(Holder.class, Object.class));

  static Holder asHolder(Object object) { return (Holder) object; }

  static Cell asCell(Object object) { return (Cell) object; }

  static Holder caught(RuntimeException thrown) {
    try {
      throw thrown;
    } catch (HoldingFailure failure) {
      return failure.holder;
    } catch (DecoyFailure failure) {
      return null;
    }
  }

  static Holder throughHandle(Object object) {
    try {
      return (Holder) AS_HOLDER.invokeExact(object);
    } catch (Throwable thrown) {
      throw FAILURE;
    }
  }

  static long many(int a, long b, double c, Cell d, float e, long f, int g, double h) {
    return a + b * 3 + (long) c * 5 + (d == null ? 1 : d.number) + (long) e * 7 + f * 11 + g * 13 + (long) h;
  }

  static long describe(Throwable thrown) {
    long sum = (thrown.getClass().getName() + thrown.getMessage()).hashCode();
    for (StackTraceElement frame : thrown.getStackTrace()) sum = sum * 31 + frame.getMethodName().hashCode() + frame.getLineNumber();
    return sum;
  }

  static long check(MethodHandle method) {
    Random random = new Random(1);
    WORLD.reset(random);
    long sum = 0;
    for (int call = 0; call < CALLS; call++) {
      int odds = call < TAME_CALLS ? Integer.MAX_VALUE : 9;
      int i0 = random.nextInt(odds) == 0 ? EDGES[random.nextInt(EDGES.length)] : 4 + random.nextInt(20);
      int i1 = random.nextInt(odds) < 2 ? EDGES[random.nextInt(EDGES.length)] : 1 + random.nextInt(60);
      long l0 = random.nextInt(odds) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextLong();
      double d0 = random.nextInt(odds) == 0 ? REAL_EDGES[random.nextInt(REAL_EDGES.length)] : random.nextDouble() * 50;
      int[] xs = random.nextInt(odds) != 0 ? WORLD.own : random.nextBoolean() ? WORLD.ints : random.nextInt(3) == 0 ? null : new int[random.nextInt(9)];
      Cell cell = random.nextInt(odds) > 1 ? new Odd(call) : random.nextInt(3) == 0 ? null : random.nextBoolean() ? new Cell(call) : new Rare(call);
      Object object = WORLD.choose(call < TAME_CALLS || random.nextInt(3) == 0 ? 0 : 1 + random.nextInt(3), call);
      try {
        sum = sum * 31 + (long) method.invokeExact(i0, i1, l0, d0, xs, cell, object);
      } catch (Throwable thrown) {
        sum = sum * 31 + describe(thrown);
      }
      if (cell != null) sum += cell.number + (Thread.holdsLock(cell) ? 1 : 0);
      if (call % 16 == 0) sum += WORLD.digest();
    }
    return sum + WORLD.digest();
  }

  public static void main(String[] args) throws Exception {
    MethodType type = MethodType.methodType(long.class, int.class, int.class, long.class, double.class, int[].class, Cell.class, Object.class);
    for (long seed = Long.parseLong(args[0]), end = seed + Long.parseLong(args[1]); seed < end; seed++) {
      Class<?> generated = Class.forName("Seed" + seed);
      for (int number = 0; number < Generator.METHODS; number++) {
        long sum = check(MethodHandles.lookup().findStatic(generated, "m" + number, type));
        System.out.println("Seed" + seed + ".m" + number + " " + Long.toHexString(sum));
      }
    }
  }
}

interface Shape {
  int area(int scale);
}

class Cell implements Shape {
  int number;
  byte small;
  long wide;
  double real;
  Cell next;

  Cell(int number) { this.number = number; }
  Cell self() { return this; }
  Object kept() { return null; }
  int twist(int by) { return number * 3 + by; }
  public int area(int scale) { return number * scale; }
  synchronized int locked(int by) { return number += 100 / (by | 1); }

  Cell link(Cell other) {
    next = other;
    return this;
  }
}

class Odd extends Cell {
  Object label = "odd";
  int odd = 1;

  Odd(int number) { super(number); }
  @Override int twist(int by) { return number ^ by; }
  @Override Object kept() { return label; }
}

final class Rare extends Cell implements Runnable {
  int first = 0x7abc_def1, second = 0x7abc_def1;

  Rare(int number) { super(number); }
  @Override int twist(int by) { return 1000 / by; }
  @Override public int area(int scale) { return -scale; }
  public void run() {}
}

final class Holder {
  Object content = "held";
  int number = 4;

  Object content() { return content; }
}

/** Whoever takes it for a Holder reads a reference that leads nowhere. */
final class Decoy {
  int first = 0x7abc_def1, second = 0x7abc_def1;
}

final class HoldingFailure extends RuntimeException {
  final Holder holder = new Holder();
}

final class DecoyFailure extends RuntimeException {
  int bits = 0x7abc_def1;
}

/** Large enough to be made old under -XX:PretenureSizeThreshold, and to be given a young object at once. */
final class Large {
  long a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9;
  final Cell cell;

  Large(Cell cell) { this.cell = cell; }
  int number() { return cell == null ? 0 : cell.number; }
}

final class World {
  static final int LENGTH = 100;
  static final VarHandle NUMBER = findNumber();
  final int[] ints = new int[LENGTH], own = new int[LENGTH - 10], others = new int[LENGTH];
  final long[] longs = new long[LENGTH];
  final byte[] bytes = new byte[LENGTH];
  final char[] chars = new char[LENGTH];
  final short[] shorts = new short[LENGTH];
  final float[] floats = new float[LENGTH];
  final double[] doubles = new double[LENGTH];
  // Each view overlaps its buffer, and `heap` is in `bytes`.
  final ByteBuffer direct = ByteBuffer.allocateDirect(LENGTH * 8).order(ByteOrder.nativeOrder()), heap = ByteBuffer.wrap(bytes);
  final ByteBuffer shifted = direct.slice(6, LENGTH * 7), apart = ByteBuffer.allocateDirect(LENGTH * 4).order(ByteOrder.nativeOrder());
  final IntBuffer view = direct.slice(8, LENGTH * 4).order(ByteOrder.nativeOrder()).asIntBuffer();
  final Cell[] cells = new Cell[4];
  final Shape[] shapes = {new Cell(1), scale -> scale + 1, new Rare(2), scale -> scale * scale};
  final AtomicLong atomic = new AtomicLong();
  Cell cell;
  volatile int count;
  boolean flag;
  int kind, fuel;
  Object anything, kept, litter;
  Holder held;
  final RuntimeException[] failures = {new HoldingFailure(), new DecoyFailure()};
  RuntimeException thrown;
  Large large;

  static VarHandle findNumber() {
    try {
      return MethodHandles.lookup().findVarHandle(Cell.class, "number", int.class);
    } catch (ReflectiveOperationException missing) {
      throw new AssertionError(missing);
    }
  }

  /** Of kind 0, it is a Holder and `anything` a Holder[]. The other kinds only look so. */
  Object choose(int kind, int call) {
    this.kind = kind;
    thrown = failures[kind == 0 ? 0 : 1];
    anything = kind == 0 ? new Holder[] {new Holder()} : kind == 1 ? new Object[] {new Decoy()} : new int[] {0x7abc_def1};
    return kind == 0 ? new Holder() : kind == 3 && call % 4 == 0 ? null : new Decoy();
  }

  int apply(int value, IntUnaryOperator operator) { return operator.applyAsInt(value); }
  IntUnaryOperator adder(int amount) { return value -> value + amount; }

  void reset(Random random) {
    for (int i = 0; i < LENGTH; i++) {
      longs[i] = random.nextLong();
      doubles[i] = floats[i] = ints[i] = random.nextInt(2000) - 500;
      others[i] = own[i % own.length] = random.nextInt();
      chars[i] = (char) (shorts[i] = (short) others[i]);
      bytes[i] = (byte) longs[i];
      direct.putLong(i * 8, longs[i]);
      apart.putInt(i * 4, ints[i]);
    }
    Arrays.setAll(cells, Cell::new);
    cell = new Cell(9);
    atomic.set(count = 0);
    flag = false;
    fuel = 0;
    kept = null;
    large = new Large(cell);
  }

  long digest() {
    long sum = count + atomic.get() + (flag ? 1 : 0) + (cell == null ? 0 : cell.number + cell.wide);
    sum += large.number() + (kept instanceof String ? 1 : kept instanceof Cell one ? one.number : kept == null ? 2 : 3);
    for (int hash : new int[] {Arrays.hashCode(ints), Arrays.hashCode(own), Arrays.hashCode(others), Arrays.hashCode(longs), Arrays.hashCode(bytes),
        Arrays.hashCode(chars), Arrays.hashCode(shorts), Arrays.hashCode(floats), Arrays.hashCode(doubles),
        direct.hashCode(), apart.hashCode()}) {
      sum = sum * 31 + hash;
    }
    for (Cell one : cells) sum = sum * 31 + (one == null ? 0 : one.number);
    return sum;
  }
}
