import java.nio.file.Path;
import java.util.List;

/** -Xcheck:jni lets correct code pass, warns of broken rules, and stops at each mistake that would do damage. */
public class Main {
    static final String[] MISTAKES = {"deleted local", "popped local", "deleted global", "global as local", "null class",
        "object as class", "object as string", "array of another type", "field of another type", "static field as instance",
        "field of another class", "method of another class", "instance method as static", "deleted argument",
        "write past the end", "second release", "wrong release", "other thread", "no throwable", "deleted result"};

    int number = 5;
    static long total;

    static int twice(int value, Object ignored) { return 2 * value; }

    int get() { return number; }

    static native int behave(Main object, int[] numbers, String text);

    static native void breakRules(int[] numbers);

    static native Object err(String mistake, Main object, int[] numbers, String text);

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        int[] numbers = {1, 2, 3};
        if (args.length > 0) {
            err(args[0], new Main(), numbers, "text");
            return;
        }
        System.out.println(behave(new Main(), numbers, "text") + " " + numbers[0] + " " + numbers[1] + " " + total);
        breakRules(numbers);
        for (String mistake : MISTAKES) {
            Process child = new ProcessBuilder("sh", "-c", "ulimit -c 0; exec \"$@\"", "sh",
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xcheck:jni",
                    "-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", System.getProperty("java.class.path"),
                    "Main", mistake).start();
            List<String> lines = new String(child.getInputStream().readAllBytes()).lines().toList();
            System.out.println(mistake + ", status " + child.waitFor() + ": " + lines.get(0));
        }
    }
}
