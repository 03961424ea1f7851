import java.nio.ByteBuffer;
import java.util.Arrays;

/** Short copies within native memory, and between it and the heap, give what System.arraycopy gives. */
public class ShortCopies {
  static final int SIZE = 900, MIDDLE = 300;

  /** Optimized code copies these in line, since their lengths are constants. */
  static void copyConstantLengths(byte[] bytes, char[] chars, long[] longs, int from, int to) {
    System.arraycopy(bytes, from, bytes, to, 1);
    System.arraycopy(bytes, from + 2, bytes, to + 2, 3);
    System.arraycopy(bytes, from + 6, bytes, to + 6, 7);
    System.arraycopy(bytes, from + 14, bytes, to + 14, 8);
    System.arraycopy(bytes, from + 23, bytes, to + 23, 13);
    System.arraycopy(chars, from, chars, to, 1);
    System.arraycopy(chars, from + 2, chars, to + 2, 5);
    System.arraycopy(longs, from, longs, to, 2);
  }

  static long sumOfConstantCopies() {
    long sum = 0;
    for (int turn = 0; turn < 20_000; turn++) {
      byte[] bytes = new byte[40];
      char[] chars = new char[12];
      long[] longs = new long[6];
      for (int i = 0; i < bytes.length; i++) longs[i % 6] = chars[i % 12] = (char) (bytes[i] = (byte) (i * 29 + turn));
      copyConstantLengths(bytes, chars, longs, turn & 3, turn >> 2 & 3);
      sum = sum * 31 + Arrays.hashCode(bytes) + Arrays.hashCode(chars) + Arrays.hashCode(longs);
    }
    return sum;
  }

  public static void main(String[] args) {
    System.out.println(sumOfConstantCopies());
    byte[] pattern = new byte[SIZE], actual = new byte[SIZE];
    for (int i = 0; i < SIZE; i++) pattern[i] = (byte) (i * 7 + i / 256);
    ByteBuffer memory = ByteBuffer.allocateDirect(SIZE);
    int compared = 0;
    for (int length = 0; length <= 270; length++) {
      for (int distance : new int[] {-length, 1 - length, -17, -1, 0, 1, 17, length - 1, length}) {
        byte[] expected = pattern.clone();
        System.arraycopy(expected, MIDDLE, expected, MIDDLE + distance, length);
        System.arraycopy(pattern, 3, expected, 1, length);
        memory.put(0, pattern).put(MIDDLE + distance, memory, MIDDLE, length).put(1, pattern, 3, length);
        memory.get(0, actual, 0, length).get(length, actual, length, SIZE - length);
        if (!Arrays.equals(expected, actual)) System.out.println("wrong for " + length + " bytes at a distance of " + distance);
        compared++;
      }
    }
    System.out.println(compared + " copies compared");
  }
}
