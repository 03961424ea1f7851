import java.nio.file.Path;

/** A native of the JDK is bound anew under hot code. After the VM has ended, a library's exit handler cannot enter it. */
public class Main {
    static native void rebind(Class<?> holder);

    static native void watchExit();

    static int hot(float number) {
        int last = 0;
        for (int i = 0; i < 20_000; i++) last = Float.floatToRawIntBits(number);
        return last;
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        if (args.length > 0) {
            watchExit();
            if (args[0].equals("exit")) System.exit(0);
            return;
        }
        for (String way : new String[] {"return", "exit"}) {
            new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", System.getProperty("java.class.path"),
                    "Main", way).inheritIO().start().waitFor();
        }
        int before = 0, after = 0;
        for (int i = 0; i < 20; i++) before = hot(-123f);
        rebind(Float.class);
        for (int i = 0; i < 20; i++) after = hot(-123f);
        System.out.println(Integer.toHexString(before) + " " + after);
    }
}
