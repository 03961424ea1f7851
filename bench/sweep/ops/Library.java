import java.io.*;
import java.math.*;
import java.nio.charset.StandardCharsets;
import java.security.*;
import java.util.*;
import java.util.stream.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** Common calls into the class library: text, collections, numbers and cryptography. */
public class Library extends Sweep {
    static Op digest(String name) throws Exception {
        MessageDigest digest = MessageDigest.getInstance(name);
        byte[] data = bytes(16384);
        return n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += digest.digest(data)[0];
            return s;
        };
    }

    static Op cipher(String name, int mode) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(mode, new SecretKeySpec(bytes(32), "AES"), new IvParameterSpec(bytes(16)));
        byte[] in = bytes(16384), out = new byte[16384];
        return n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += cipher.doFinal(in, 0, in.length, out) + out[5];
            return s;
        };
    }

    static Op sign(String kind, int bits, String algorithm) throws Exception {
        KeyPairGenerator maker = KeyPairGenerator.getInstance(kind);
        maker.initialize(bits);
        Signature signer = Signature.getInstance(algorithm);
        signer.initSign(maker.generateKeyPair().getPrivate());
        return n -> {
            for (int i = 0; i < n; i++) {
                signer.update((byte) i);
                escape = signer.sign();
            }
            return n;
        };
    }

    {
        prepared("index-of", () -> {
            String t = text(800) + "needle";
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += t.indexOf("needle", i & 7) + t.indexOf('#', i & 7);
                return s;
            };
        });
        prepared("equals-short", () -> {
            String[] w = text(1024).split(" ");
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++)
                    if (w[i & 1023].equals(w[i * 7 & 1023])) s++;
                return s;
            };
        });
        prepared("utf8-round-trip", () -> {
            String t = text(200) + "é→" + text(100);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++)
                    s += new String(t.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
                return s;
            };
        });
        prepared("read-lines", () -> {
            byte[] t = text(5000).replace("dawn", "\n").getBytes();
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++)
                    s += new BufferedReader(new InputStreamReader(new ByteArrayInputStream(t), StandardCharsets.UTF_8))
                             .lines()
                             .count();
                return s;
            };
        });
        prepared("char-at", () -> {
            String t = text(800);
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++)
                    for (int i = 0; i < t.length(); i++)
                        if (Character.isLetter(t.charAt(i))) s++;
                return s;
            };
        });
        op("builder-chain", n -> {
            long s = 0;
            for (int i = 0; i < n; i++)
                s += new StringBuilder().append("user ").append(i).append(" of ").append("group").toString().hashCode();
            return s;
        });
        op("format", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += String.format("%d: %-8s %.2f", i, "name", i * 0.37).length();
            return s;
        });
        op("double-text", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Double.parseDouble(Double.toString(i * 0.37));
            return (long) s;
        });
        prepared("regex", () -> {
            var p = java.util.regex.Pattern.compile("(\\w+) (\\d+)|<(.*?)>");
            String t = text(200);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += p.matcher(t).results().count();
                return s;
            };
        });
        prepared("base64", () -> {
            byte[] b = bytes(16384);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += Base64.getDecoder().decode(Base64.getEncoder().encode(b))[9];
                return s;
            };
        });
        op("date-format", n -> {
            long s = 0;
            for (int i = 0; i < n; i++)
                s += java.time.Instant.parse(java.time.Instant.ofEpochSecond(i * 7919L).toString()).getEpochSecond();
            return s;
        });
        op("tree-map", n -> {
            var m = new TreeMap<Integer, Integer>();
            for (int i = 0; i < n; i++) m.put(i * 7919 & 16383, i);
            return m.size();
        });
        prepared("sort-objects", () -> {
            List<String> w = List.of(text(2000).split(" "));
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) {
                    var l = new ArrayList<>(w);
                    l.sort(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
                    s += l.get(9).length();
                }
                return s;
            };
        });
        prepared("short-stream", () -> {
            List<Integer> l = List.of(1, 2, 3, 4, 5, 6);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++)
                    s += l.stream().filter(x -> x % 2 == 0).map(x -> x * 3).collect(Collectors.toList()).size();
                return s;
            };
        });
        prepared("serialize", () -> {
            var m = new HashMap<String, List<Integer>>();
            for (int i = 0; i < 50; i++) m.put("k" + i, new ArrayList<>(List.of(i, 2 * i)));
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) {
                    var b = new ByteArrayOutputStream();
                    try (var o = new ObjectOutputStream(b)) {
                        o.writeObject(m);
                    }
                    s += new ObjectInputStream(new ByteArrayInputStream(b.toByteArray())).readObject().hashCode();
                }
                return s;
            };
        });
        op("big-decimal", n -> {
            BigDecimal s = BigDecimal.ZERO;
            for (int i = 1; i <= n; i++)
                s = s.add(BigDecimal.valueOf(i, 2).divide(BigDecimal.valueOf(7), MathContext.DECIMAL128))
                        .setScale(4, RoundingMode.HALF_EVEN);
            return s.longValue();
        });
        prepared("big-shift", () -> {
            BigInteger b = new BigInteger(1, bytes(2048));
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += b.shiftLeft(13).add(b).shiftRight(7).intValue();
                return s;
            };
        });
        prepared("crc32", () -> {
            byte[] b = bytes(16384);
            return n -> {
                var c = new java.util.zip.CRC32();
                for (int i = 0; i < n; i++) c.update(b);
                return c.getValue();
            };
        });
        prepared("md5", () -> digest("MD5"));
        prepared("sha256", () -> digest("SHA-256"));
        prepared("sha512", () -> digest("SHA-512"));
        prepared("aes-ctr", () -> cipher("AES/CTR/NoPadding", Cipher.ENCRYPT_MODE));
        prepared("aes-cbc-decrypt", () -> cipher("AES/CBC/NoPadding", Cipher.DECRYPT_MODE));
        prepared("aes-gcm", () -> {
            Cipher c = Cipher.getInstance("AES/GCM/NoPadding");
            var key = new SecretKeySpec(bytes(32), "AES");
            byte[] in = bytes(16384), out = new byte[16400];
            var nonce = java.nio.ByteBuffer.allocate(12);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) {
                    c.init(Cipher.ENCRYPT_MODE, key,
                        new GCMParameterSpec(128, nonce.putLong(0, nonce.getLong(0) + 1).array()));
                    s += c.doFinal(in, 0, in.length, out) + out[3];
                }
                return s;
            };
        });
        prepared("rsa-sign", () -> sign("RSA", 2048, "SHA256withRSA"));
        prepared("ec-sign", () -> sign("EC", 256, "SHA256withECDSA"));
    }
}
