import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The arithmetic of HTTPS and gzip: AES-GCM, SHA-256 and CRC-32 over TLS-sized records, and 2048-bit powers. */
public class Main extends Bench {
    private final Dice dice = new Dice(9);
    private final byte[] record = bytes(16_384);
    private final SecretKeySpec key = new SecretKeySpec(bytes(32), "AES");
    private final BigInteger modulus = new BigInteger(1, bytes(256)).setBit(2047).setBit(0);
    private final BigInteger exponent = new BigInteger(1, bytes(256));

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) bytes[i] = (byte) dice.next(256);
        return bytes;
    }

    @Override
    long iterate() throws Exception {
        long checksum = mix(sealAndOpen(size(1000, 20)), digest(size(400, 20)));
        return mix(mix(checksum, crc(size(20_000, 200))), powers(size(8, 1)));
    }

    long sealAndOpen(int records) throws Exception {
        Cipher sealer = Cipher.getInstance("AES/GCM/NoPadding");
        Cipher opener = Cipher.getInstance("AES/GCM/NoPadding");
        byte[] sealed = new byte[record.length + 16];
        byte[] opened = new byte[record.length];
        long checksum = 0;
        for (int i = 0; i < records; i++) {
            GCMParameterSpec nonce = new GCMParameterSpec(128, ByteBuffer.allocate(12).putInt(i).array());
            sealer.init(Cipher.ENCRYPT_MODE, key, nonce);
            sealer.doFinal(record, 0, record.length, sealed);
            opener.init(Cipher.DECRYPT_MODE, key, nonce);
            opener.doFinal(sealed, 0, sealed.length, opened);
            checksum = mix(checksum, ByteBuffer.wrap(sealed).getLong(record.length) + opened[i]);
        }
        return checksum;
    }

    long digest(int records) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        long checksum = 0;
        for (int i = 0; i < records; i++) {
            digest.update(record, i, record.length - i);
            checksum = mix(checksum, ByteBuffer.wrap(digest.digest()).getLong());
        }
        return checksum;
    }

    long crc(int records) {
        CRC32 crc = new CRC32();
        for (int i = 0; i < records; i++) crc.update(record, i % 64, record.length - 64);
        return crc.getValue();
    }

    long powers(int count) {
        BigInteger value = BigInteger.valueOf(3);
        for (int i = 0; i < count; i++) value = value.modPow(exponent, modulus);
        return value.longValue();
    }

    public static void main(String[] args) throws Exception {
        new Main().peak(10, 10);
    }
}
