import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** The ciphers, digests, checksums and multiplications that the VM replaces. A line digests a section. */
public class CryptoLeaves extends Digesting {
    static void cipher(String transformation, int block, boolean wholeBlocks) throws Exception {
        Cipher cipher = Cipher.getInstance(transformation);
        boolean isGcm = transformation.contains("GCM"), isAes = block == 16;
        for (int round = 0; round < (isAes ? 90 : 6); round++) {
            var key = isAes ? new SecretKeySpec(bytes(16 + round % 3 * 8), "AES") : new SecretKeySpec(bytes(8), "DES");
            byte[] iv = bytes(block);
            // A counter that is about to carry.
            if (round % 2 == 0) Arrays.fill(iv, random.nextInt(block), block - 1, (byte) -1);
            if (round % 4 == 0) iv[block - 1] |= 0xf0;
            var parameters = transformation.contains("ECB") ? null
                    : isGcm ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv);
            int length = (round < 35 ? round : random.nextInt(700)) & (wholeBlocks ? -block : -1);
            byte[] plain = bytes(length + 40), associated = bytes(random.nextInt(200));
            int start = random.nextInt(20), split = random.nextInt(length + 1), at = random.nextInt(8);

            cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
            if (isGcm) cipher.updateAAD(associated);
            byte[] sealed = new byte[length + 40];
            int size = cipher.update(plain, start, split, sealed, at);
            size += cipher.doFinal(plain, start + split, length - split, sealed, at + size);
            note(sealed);

            cipher.init(Cipher.DECRYPT_MODE, key, parameters);
            if (isGcm) cipher.updateAAD(associated);
            if (round % 10 == 9) sealed[at] ^= 1;
            int sealedSize = size;
            byte[] opened = round % 3 == 0 ? sealed : new byte[sealed.length];
            attempt(() -> {
                note(cipher.doFinal(sealed, at, sealedSize, opened, random.nextInt(8)));
                note(opened);
            });
            attempt(() -> cipher.update(sealed, 30, sealed.length));
        }
    }

    static void digests(String algorithm, int rounds) throws Exception {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        for (int round = 0; round < rounds; round++) {
            byte[] data = bytes(round < 140 ? round : random.nextInt(1500));
            int split = random.nextInt(data.length + 1);
            digest.update(data, 0, split);
            digest.update(data, split, data.length - split);
            attempt(() -> digest.update(data, 1, data.length));
            note(digest.digest());
        }
    }

    static void checksums(Checksum checksum) {
        byte[] data = bytes(20_000);
        Arrays.fill(data, 5000, 19_000, (byte) -1);
        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
        for (int round = 0; round < 700; round++) {
            int start = random.nextInt(100), length = round < 650 ? round : random.nextInt(19_900);
            checksum.update(data, start, length);
            note(checksum.getValue());
            checksum.update(random.nextInt());
            checksum.update(direct.clear().position(start).limit(start + length));
            note(checksum.getValue());
        }
        attempt(() -> checksum.update(data, 1, data.length));
        attempt(() -> checksum.update(null, 0, 0));
    }

    // Often nearly all ones, for long runs of carries.
    static BigInteger number(int bits) {
        if (random.nextInt(3) > 0) return new BigInteger(bits, random).setBit(bits - 1);
        return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE).clearBit(random.nextInt(bits - 1));
    }

    static void products() {
        for (int ints = 1; ints < 140; ints++) {
            BigInteger a = number(32 * ints);
            note(a.multiply(number(32 + random.nextInt(32 * ints))).toByteArray());
            note(a.multiply(a).toByteArray());
            note(a.pow(2).toByteArray());
        }
        note(number(40_000).multiply(number(200)).toByteArray());
    }

    static void powers() {
        for (int bits = 2; bits < 4200; bits += bits < 1100 ? 15 : 256) {
            int size = bits % 2 == 0 ? bits : (bits + 63) & -64;
            BigInteger modulus = number(size).setBit(0);
            note(number(size).modPow(number(24), modulus).toByteArray());
            note(modulus.subtract(BigInteger.ONE).modPow(BigInteger.valueOf(3), modulus).toByteArray());
        }
        note(number(17_000).modPow(BigInteger.valueOf(3), number(17_000).setBit(0)).toByteArray());
    }

    public static void main(String[] args) throws Exception {
        for (String mode : List.of("AES/ECB", "AES/CBC", "AES/CTR", "AES/GCM", "DES/CBC", "DES/CTR")) {
            int block = mode.startsWith("AES") ? 16 : 8;
            section(mode, () -> cipher(mode + "/NoPadding", block, !mode.matches(".*(CTR|GCM)")));
        }
        for (String algorithm : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512")) {
            section(algorithm, () -> digests(algorithm, 170));
        }
        section("MD2", () -> digests("MD2", 50));
        section("CRC32", () -> checksums(new CRC32()));
        section("CRC32C", () -> checksums(new CRC32C()));
        section("Adler32", () -> checksums(new Adler32()));
        section("products", CryptoLeaves::products);
        section("powers", CryptoLeaves::powers);
    }
}
