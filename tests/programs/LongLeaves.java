import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Work on large arrays stops for safepoints, and is right although its arrays move meanwhile. */
public class LongLeaves {
  static final int LENGTH = 1_300_003;
  static volatile Object litter;
  static volatile boolean isDone;

  static byte[] noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  static String text(char filler, char last) { return String.valueOf(filler).repeat(LENGTH) + last; }

  /** Several times, so that collections come at different places. */
  static void show(String name, Callable<Object> work) throws Exception {
    Object result = work.call();
    for (int again = 0; again < 2; again++) {
      if (!work.call().equals(result)) result = "differs between runs";
    }
    System.out.println(name + ": " + result);
  }

  static long sum(Checksum checksum, byte[] bytes) {
    checksum.update(bytes, 3, bytes.length - 3);
    checksum.update(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip());
    return checksum.getValue();
  }

  static int encrypt(String mode, int length) throws Exception {
    Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
    cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(noise(16), "AES"),
        mode.equals("GCM") ? new GCMParameterSpec(128, noise(12)) : new IvParameterSpec(noise(16)));
    return Arrays.hashCode(cipher.doFinal(noise(length)));
  }

  static void showResults() throws Exception {
    show("overlapping copies", () -> {
      byte[] bytes = noise(LENGTH);
      System.arraycopy(bytes, 0, bytes, 5, LENGTH - 5);
      System.arraycopy(bytes, 77, bytes, 1, LENGTH - 77);
      return Arrays.hashCode(bytes.clone());
    });
    show("references", () -> {
      Object[] objects = new Object[LENGTH];
      Arrays.fill(objects, new String("young"));
      objects[LENGTH - 9] = 7;
      System.arraycopy(objects, 0, objects, 3, LENGTH - 3);
      String[] strings = new String[LENGTH];
      try {
        System.arraycopy(objects.clone(), 0, strings, 0, LENGTH);
      } catch (ArrayStoreException e) {
        return strings[LENGTH - 7] + " " + strings[LENGTH - 6] + " " + strings[LENGTH - 5];
      }
      return "no error";
    });
    show("buffers", () -> {
      ByteBuffer direct = ByteBuffer.allocateDirect(4 * LENGTH).put(noise(4 * LENGTH));
      int[] swapped = new int[LENGTH];
      direct.position(7).compact().clear().asIntBuffer().get(swapped);
      return Arrays.hashCode(swapped);
    });
    for (char filler : new char[] {'a', 'Ā'}) {
      show("text", () -> {
        String text = text(filler, 'x');
        return Arrays.asList(text.hashCode(), text.equals(text(filler, 'x')), text.equals(text(filler, 'y')),
            text.compareTo(text(filler, 'z')), text.compareTo(text('a', 'ā')), text.indexOf('x'), text.indexOf('q'),
            text.indexOf(filler + "x"), text.indexOf("xx"), Arrays.mismatch(text.toCharArray(), text(filler, 'y').toCharArray()),
            Arrays.equals(text.toCharArray(), text(filler, 'y').toCharArray()));
      });
    }
    for (char last : new char[] {'b', 'é', 'Ā'}) {
      show("coding", () -> {
        String text = new String(text('a', last).toCharArray());
        return Arrays.asList(text.hashCode(), Arrays.hashCode(text.getBytes(StandardCharsets.UTF_8)),
            Arrays.hashCode(text.getBytes(StandardCharsets.ISO_8859_1)), Arrays.hashCode(text.toCharArray()));
      });
    }
    show("base64", () -> Arrays.hashCode(Base64.getEncoder().encode(noise(LENGTH))));
    show("checksums", () -> Arrays.asList(sum(new CRC32(), noise(LENGTH)), sum(new CRC32C(), noise(LENGTH)), sum(new Adler32(), noise(LENGTH))));
    for (String digest : new String[] {"MD5", "SHA-256"}) {
      show(digest, () -> HexFormat.of().formatHex(MessageDigest.getInstance(digest).digest(noise(LENGTH))));
    }
    show("AES", () -> Arrays.asList(encrypt("CTR", LENGTH), encrypt("CBC", LENGTH & -16), encrypt("GCM", LENGTH)));
  }

  /** Whether a safepoint can come and go while `work` is between the ends of an array. A stack trace takes one. */
  static boolean pausesWithin(java.util.function.ObjIntConsumer<int[]> work) throws Exception {
    int[] array = new int[8 << 20];
    Thread worker = new Thread(() -> {
      for (int round = 1; !Thread.interrupted(); round++) work.accept(array, round);
    });
    worker.start();
    boolean hasPaused = false;
    for (int round = 0; round < 3000 && !hasPaused; ) {
      round = array[0];
      worker.getStackTrace();
      hasPaused = array[array.length - 1] == round - 1;
    }
    worker.interrupt();
    worker.join();
    return hasPaused;
  }

  public static void main(String[] args) throws Exception {
    Thread mover = new Thread(() -> {
      while (!isDone) {
        litter = new byte[100_000];
        System.gc();
        java.util.concurrent.locks.LockSupport.parkNanos(3_000_000);
      }
    });
    mover.start();
    showResults();
    isDone = true;
    mover.join();

    System.out.println("a fill pauses: " + pausesWithin(Arrays::fill));
    System.out.println("a loop pauses: " + pausesWithin((array, round) -> {
      for (int i = 0; i < array.length && round > 0; i++) array[i] = array[i] == -1 ? array[i - 1] : round;
    }));
  }
}
