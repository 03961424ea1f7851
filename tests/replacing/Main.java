import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;
import jdk.internal.misc.VM;

/** Uses methods whose work the VM does. The arguments are a task, and perhaps a target to retransform meanwhile. */
public class Main {
    static final byte[] BYTES = new byte[640];
    static final int CALLS = 1000;
    static int sink;

    static void work(String task, int i) throws Exception {
        switch (task) {
            case "max" -> sink += Math.max(i, 7);
            case "bitCount" -> sink += Integer.bitCount(i);
            case "get" -> sink += new java.lang.ref.WeakReference<>(BYTES).get().length;
            case "rangeCheck" -> Arrays.fill(BYTES, 1, 100, (byte) i);
            case "implCompressCheck" -> MessageDigest.getInstance("SHA-256").update(BYTES);
            default -> throw new IllegalArgumentException(task);
        }
    }

    static int countedCalls(String task) throws Exception {
        int before = VM.getFinalRefCount();
        for (int i = 0; i < CALLS; i++) work(task, i);
        return VM.getFinalRefCount() - before;
    }

    static void useEverything() throws Exception {
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"})
            System.out.println(Base64.getEncoder().encodeToString(MessageDigest.getInstance(name).digest(BYTES)));
        for (String mode : new String[] {"CBC", "CTR", "GCM"}) {
            Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(BYTES, 0, 16, "AES"),
                mode.equals("GCM") ? new GCMParameterSpec(128, BYTES, 0, 12) : new IvParameterSpec(BYTES, 0, 16));
            System.out.println(Arrays.hashCode(cipher.doFinal(BYTES)));
        }
        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            sum.update(BYTES);
            System.out.println(sum.getValue());
        }
        BigInteger large = BigInteger.valueOf(3).pow(700);
        System.out.println(large.modPow(large, large.add(BigInteger.TWO)).hashCode() + " " + Math.exp(0) + Long.bitCount(5));
    }

    public static void main(String[] arguments) throws Exception {
        String task = arguments[0];
        if (task.equals("everything")) {
            useEverything();
            // The loaders' short cut serves any class of the platform loader.
            Class.forName("java.sql.Struct");
        } else if (task.equals("dump")) {
            System.setProperty("jdk.internal.lambda.dumpProxyClasses", arguments[1]);
            System.setProperty("jdk.invoke.LambdaMetafactory.dumpProxyClassFiles", "true");
            ((Runnable) () -> System.out.println("ran")).run();
        } else if (task.equals("buildCallSite")) {
            int before = VM.getFinalRefCount();
            ((Runnable) () -> {}).run();
            System.out.println("ran " + (VM.getFinalRefCount() > before));
        } else {
            for (int round = 0; round < 10; round++) countedCalls(task);
            if (arguments.length > 1) new Marker(arguments[1]).retransform();
            for (int round = 0; round < 10; round++) countedCalls(task);
            System.out.println("ran " + (countedCalls(task) >= CALLS));
        }
    }
}
