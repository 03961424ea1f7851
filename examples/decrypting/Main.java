import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** A loader that decrypts class files. Each file is a nonce followed by the class under AES-GCM. */
public class Main {
    static final int NONCE_SIZE = 12;

    static class DecryptingLoader extends ClassLoader {
        private final SecretKey key;

        DecryptingLoader(SecretKey key) { this.key = key; }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                byte[] file = Files.readAllBytes(Path.of(name + ".sealed"));
                byte[] bytes = cipher(Cipher.DECRYPT_MODE, key, Arrays.copyOf(file, NONCE_SIZE))
                    .doFinal(file, NONCE_SIZE, file.length - NONCE_SIZE);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException | GeneralSecurityException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static Cipher cipher(int mode, SecretKey key, byte[] nonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(128, nonce));
        return cipher;
    }

    static void seal(Path plain, Path sealed, SecretKey key) throws IOException, GeneralSecurityException {
        byte[] nonce = new byte[NONCE_SIZE];
        new SecureRandom().nextBytes(nonce);
        try (var out = Files.newOutputStream(sealed)) {
            out.write(nonce);
            out.write(cipher(Cipher.ENCRYPT_MODE, key, nonce).doFinal(Files.readAllBytes(plain)));
        }
        Files.delete(plain);
    }

    public static void main(String[] args) throws Exception {
        KeyGenerator keys = KeyGenerator.getInstance("AES");
        SecretKey key = keys.generateKey();
        seal(Path.of("libraries/secret/Recipe.class"), Path.of("Recipe.sealed"), key);

        Object recipe = new DecryptingLoader(key).loadClass("Recipe").getConstructor().newInstance();
        System.out.println("With the key: " + recipe);
        try {
            new DecryptingLoader(keys.generateKey()).loadClass("Recipe");
        } catch (ClassNotFoundException e) {
            System.out.println("With another: " + e + ", from " + e.getCause().getClass().getSimpleName());
        }
    }
}
