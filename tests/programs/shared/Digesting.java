import java.util.Random;

/** For programs that try many cases, and print one digest of the results for each section. */
class Digesting {
    static final Random random = new Random(4);
    static long digest;

    interface Action {
        void run() throws Exception;
    }

    static void note(long value) {
        digest = (Long.rotateLeft(digest, 5) ^ value) * 0x9E3779B97F4A7C15L + 1;
    }

    static void note(boolean value) {
        note(value ? 1 : 0);
    }

    static void note(byte[] bytes) {
        note(bytes.length);
        long sum = 0;
        for (byte b : bytes) sum = sum * 1_000_003 + b;
        note(sum);
    }

    static void note(String text) {
        note(text.length());
        for (int i = 0; i < text.length(); i++) note(text.charAt(i));
    }

    static void attempt(Action action) {
        try {
            action.run();
        } catch (Exception e) {
            note(e.getClass().getName());
        }
    }

    static void section(String name, Action action) throws Exception {
        digest = 0;
        action.run();
        System.out.println(name + " " + Long.toHexString(digest));
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
