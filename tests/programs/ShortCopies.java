import java.nio.ByteBuffer;
import java.util.Arrays;

/** Short copies within native memory, and between it and the heap, give what System.arraycopy gives. */
public class ShortCopies {
  static final int SIZE = 900, MIDDLE = 300;

  public static void main(String[] args) {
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
