import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.NamedParameterSpec;
import javax.crypto.KEM;

/** The leaves of public-key cryptography give the same keys, signatures and secrets as the JDK's own code. */
public class KeyLeaves extends Digesting {
    static final SecureRandom REPEATABLE = new SecureRandom() {
        @Override
        public void nextBytes(byte[] bytes) {
            random.nextBytes(bytes);
        }
    };

    static KeyPair keys(String algorithm, AlgorithmParameterSpec parameters) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(parameters, REPEATABLE);
        KeyPair keys = generator.generateKeyPair();
        note(keys.getPublic().getEncoded());
        return keys;
    }

    static void sign(String algorithm, KeyPair keys) throws Exception {
        Signature signer = Signature.getInstance(algorithm);
        byte[] message = bytes(100);
        signer.initSign(keys.getPrivate(), REPEATABLE);
        signer.update(message);
        byte[] signature = signer.sign();
        note(signature);
        signer.initVerify(keys.getPublic());
        signer.update(message);
        if (!signer.verify(signature)) throw new AssertionError(algorithm);
    }

    static void agree(KeyPair keys) throws Exception {
        KEM kem = KEM.getInstance("ML-KEM");
        byte[] sent = kem.newEncapsulator(keys.getPublic(), REPEATABLE).encapsulate().encapsulation();
        note(sent);
        note(kem.newDecapsulator(keys.getPrivate()).decapsulate(sent).getEncoded());
    }

    static void fewTimes(String name, Action action) throws Exception {
        section(name, () -> {
            for (int i = 0; i < 5; i++) action.run();
        });
    }

    public static void main(String[] arguments) throws Exception {
        fewTimes("P-256", () -> sign("SHA256withECDSA", keys("EC", new ECGenParameterSpec("secp256r1"))));
        for (String name : new String[] {"ML-DSA-44", "ML-DSA-87"})
            fewTimes(name, () -> sign("ML-DSA", keys("ML-DSA", new NamedParameterSpec(name))));
        for (String name : new String[] {"ML-KEM-512", "ML-KEM-1024"})
            fewTimes(name, () -> agree(keys("ML-KEM", new NamedParameterSpec(name))));
    }
}
