import java.math.*;
import java.nio.ByteBuffer;
import java.security.*;
import java.util.*;
import java.util.zip.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** Arithmetic of the class library, and the checksums and ciphers that Library leaves out. */
public class Numbers extends Sweep {
    static Step checksum(Checksum checksum) {
        byte[] data = bytes(16384);
        return i -> {
            checksum.update(data);
            return checksum.getValue();
        };
    }

    /** Each message gets a new nonce, as these ciphers demand. */
    static Step seal(String name, String keyKind, int size) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        var key = new SecretKeySpec(bytes(32), keyKind);
        byte[] in = bytes(size), out = new byte[size + 16];
        ByteBuffer nonce = ByteBuffer.allocate(12);
        return i -> {
            byte[] next = nonce.putLong(0, nonce.getLong(0) + 1).array();
            cipher.init(Cipher.ENCRYPT_MODE, key,
                keyKind.equals("AES") ? new GCMParameterSpec(128, next) : new IvParameterSpec(next));
            return cipher.doFinal(in, 0, size, out) + out[size];
        };
    }

    {
        step("exact-arithmetic",
            i -> Math.addExact(Math.multiplyExact(i, 1000L), Math.toIntExact(i / 7L)) + Math.floorDiv(i - 500, 60));
        step("unsigned",
            i
            -> Long.remainderUnsigned(i * 0x9E3779B97F4A7C15L, 1 + (i & 1023))
                + Integer.divideUnsigned(-i, 1 + (i & 63)) + Integer.compareUnsigned(i, -i));
        step("reverse-bits", i -> Long.reverse(i) + Integer.reverse(i) + Integer.highestOneBit(i));
        step("log10-cbrt", i -> (long) (1e3 * (Math.log10(i + 1.5) + Math.cbrt(i + 0.5))));
        step("angles",
            i -> (long) (1e3 * (Math.atan2(i & 255, 77) + Math.hypot(i & 255, 3.5) + Math.tanh((i & 63) * 0.05))));
        preparedStep("random", () -> {
            var random = new Random(1);
            return i -> random.nextInt(1000) + (long) (100 * random.nextGaussian());
        });
        preparedStep("money", () -> {
            var rate = new BigDecimal("0.19");
            return i
                -> BigDecimal.valueOf(i & 0xffff, 2)
                       .multiply(rate)
                       .setScale(2, RoundingMode.HALF_UP)
                       .toPlainString()
                       .length();
        });
        preparedStep("big-text", () -> {
            var number = new BigInteger(1, bytes(400));
            return i -> new BigInteger(number.toString()).bitLength();
        });
        preparedStep("big-divide", () -> {
            BigInteger dividend = new BigInteger(1, bytes(512)), divisor = new BigInteger(1, bytes(200));
            return i -> dividend.divide(divisor).intValue();
        });
        preparedStep("crc32c", () -> checksum(new CRC32C()));
        preparedStep("adler32", () -> checksum(new Adler32()));
        prepared("sha1", () -> Library.digest("SHA-1"));
        prepared("sha3", () -> Library.digest("SHA3-256"));
        preparedStep("hmac-token", () -> {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(bytes(32), "HmacSHA256"));
            byte[] claims = bytes(150);
            return i -> Base64.getUrlEncoder().encodeToString(mac.doFinal(claims)).hashCode();
        });
        preparedStep("aes-ecb", () -> {
            Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(16), "AES"));
            byte[] in = bytes(16384), out = new byte[16384];
            return i -> cipher.doFinal(in, 0, in.length, out) + out[5];
        });
        preparedStep("aes-gcm-short", () -> seal("AES/GCM/NoPadding", "AES", 200));
        preparedStep("chacha20-poly1305", () -> seal("ChaCha20-Poly1305", "ChaCha20", 16384));
        preparedStep("x25519", () -> {
            var maker = KeyPairGenerator.getInstance("X25519");
            return i -> keep(maker.generateKeyPair());
        });
    }
}
