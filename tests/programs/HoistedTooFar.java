import java.lang.reflect.Array;

/** Loads and divisions that are safe only because of a test of something else, which stays in their loop. */
public class HoistedTooFar {
  static class Node {
    int value = 7;
  }

  static Object kept;

  static int throughAChoice(Node x, boolean first, int rounds) {
    Node y = new Node();
    kept = y;
    int sum = 0;
    for (int i = 0; i < rounds; i++) {
      if (x != null) sum += (first ? x : y).value;
    }
    return sum;
  }

  static int byAChoice(int x, boolean zero, int step, int rounds) {
    int divisor = zero ? 0 : 3, sum = 0;
    for (int i = 0; i < rounds; i++) {
      if (step > 0) kept = null;
      if (divisor != 0) sum += x / divisor;
    }
    return sum;
  }

  static int pastANewArray(int length, int rounds) {
    Object[] array = new Object[length];
    kept = new long[] {-1, -1, -1, -1};
    int found = 0;
    for (int i = 0; i < rounds; i++) {
      Object element = array.length > 6 ? array[6] : null;
      kept = new long[200];
      if (element != null) found++;
    }
    return found;
  }

  static int knownOnlyInTheLoop(Node x, boolean first, int rounds) {
    Node y = new Node();
    for (int i = 0; i < rounds; i++) {
      if (x != null) kept = first ? x : y;
    }
    Node chosen = first ? x : y;
    return chosen == null ? -1 : 1;
  }

  static String topFrame(int length) {
    try {
      return "" + Array.getLength(Array.newInstance(String.class, length));
    } catch (NegativeArraySizeException e) {
      return e.getStackTrace()[0].getMethodName();
    }
  }

  public static void main(String[] args) {
    long[] sums = new long[4];
    for (int i = 0; i < 3000; i++) {
      Node x = i % 3 == 0 ? null : new Node();
      sums[0] += throughAChoice(x, i % 2 == 0, 10);
      sums[1] += byAChoice(i, i % 2 == 0, i % 3, 10);
      sums[2] += pastANewArray(i % 3 * 7, 10);
      sums[3] += knownOnlyInTheLoop(x, i % 2 == 0, 10);
      topFrame(i % 5);
    }
    System.out.println(java.util.Arrays.toString(sums) + " " + topFrame(-1));
  }
}
