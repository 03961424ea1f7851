import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The leaves that choose a width of vector by the size of their input, on sizes around each such choice. */
public class WideLeaves extends Digesting {
    interface Sized {
        void run(int size) throws Exception;
    }

    static void aes(String mode, int size) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        var key = new SecretKeySpec(bytes(16 + size % 3 * 8), "AES");
        byte[] iv = bytes(16);
        if (size % 5 == 0) Arrays.fill(iv, 8 + size % 7, 15, (byte) -1); // The counter is about to carry.
        var parameters = switch (mode) {
            case "ECB" -> null;
            case "GCM" -> new GCMParameterSpec(128, iv);
            default -> new IvParameterSpec(iv);
        };
        int length = mode.equals("ECB") || mode.equals("CBC") ? size & -16 : size;
        int split = random.nextInt(Math.min(length, 40) + 1);
        byte[] plain = bytes(length), sealed = new byte[length + 20];
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        int end = 3 + cipher.update(plain, 0, split, sealed, 3);
        end += cipher.doFinal(plain, split, length - split, sealed, end);
        note(sealed);

        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        byte[] opened = size % 2 == 0 ? sealed : new byte[length + 20];
        cipher.doFinal(sealed, 3, end - 3, opened, 3);
        if (!Arrays.equals(opened, 3, 3 + length, plain, 0, length)) throw new AssertionError(mode + " of " + size);
    }

    static void chaChaPoly(int size) throws Exception {
        Cipher cipher = Cipher.getInstance("ChaCha20-Poly1305");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(32), "ChaCha20"), new IvParameterSpec(bytes(12)));
        // All ones make the sums carry the most.
        byte[] associated = bytes(size);
        if (size % 2 == 0) Arrays.fill(associated, (byte) -1);
        cipher.updateAAD(associated);
        byte[] text = bytes(size + 16);
        cipher.doFinal(text, 0, size, text, 0);
        note(text);
    }

    static void checksum(Checksum checksum, int size) {
        checksum.update(size);
        checksum.update(bytes(size + 7), size % 7, size);
        note(checksum.getValue());
    }

    static void base64(Base64.Encoder encoder, Base64.Decoder decoder, int size) {
        byte[] digits = encoder.encode(bytes(size));
        note(digits);
        note(decoder.decode(digits));
        // What has been written before a bad digit shows, and so does anything written past the end.
        digits[random.nextInt(digits.length)] = (byte) random.nextInt();
        byte[] target = bytes(size + 70);
        attempt(() -> note(decoder.decode(digits, target)));
        note(target);
    }

    static void base64(int size) {
        base64(Base64.getEncoder(), Base64.getDecoder(), size);
        base64(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder(), size);
        base64(Base64.getMimeEncoder(), Base64.getMimeDecoder(), size);
    }

    static void everyBadDigit() {
        for (int digit = 0; digit < 256; digit++) {
            for (int place : new int[] {5, 70, 100}) {
                byte[] digits = Base64.getEncoder().encode(new byte[81]);
                digits[place] = (byte) digit;
                attempt(() -> note(Base64.getDecoder().decode(digits)));
                attempt(() -> note(Base64.getUrlDecoder().decode(digits)));
            }
        }
    }

    static void shifts(int size) {
        BigInteger number = new BigInteger(bytes(size));
        note(number.shiftLeft(random.nextInt(100)).toByteArray());
        note(number.shiftRight(random.nextInt(100)).toByteArray());
        // This shifts in place, in both directions.
        if (size < 150) note(number.modPow(BigInteger.valueOf(17), number.abs().shiftRight(3).setBit(0)).toByteArray());
        if (size < 150) note(number.pow(2).toByteArray());
    }

    static void sizes(String name, Sized test) throws Exception {
        section(name, () -> {
            for (int size = 1; size < 3000; size += 1 + size / 12) test.run(size);
            for (int edge = 128; edge <= 4096; edge *= 2) {
                for (int size : new int[] {edge - 1, edge, edge + 16, edge + 17}) test.run(size);
            }
        });
    }

    public static void main(String[] arguments) throws Exception {
        for (String mode : new String[] {"ECB", "CTR", "CBC", "GCM"}) sizes(mode, size -> aes(mode, size));
        sizes("ChaCha20-Poly1305", WideLeaves::chaChaPoly);
        sizes("CRC-32", size -> checksum(new CRC32(), size));
        sizes("CRC-32C", size -> checksum(new CRC32C(), size));
        sizes("Base64", WideLeaves::base64);
        section("bad digits", WideLeaves::everyBadDigit);
        sizes("SHA-3", size -> note(MessageDigest.getInstance("SHA3-384").digest(bytes(size))));
        sizes("shifts", WideLeaves::shifts);
    }
}
