import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.EmptyStackException;

/** A library that passes from a dead loader to a living one, and native code that is careless with JNI. */
public class Main {
    static class Element {
        static final int VALUE = Integer.parseInt("1");
    }

    static class Instantiated {
        static final int VALUE = Integer.parseInt("2");
    }

    static native void callWhilePending(Throwable pending, Class<?> element, Class<?> instantiated, boolean[] made);

    static native void throwNew(Class<?> type);

    static native void leakReferences(int count);

    static native void recurse();

    public static boolean tryToLoad() {
        try {
            System.loadLibrary("native");
            return true;
        } catch (UnsatisfiedLinkError e) {
            return false;
        }
    }

    static void loadInAnotherLoader() throws Exception {
        URL classes = Main.class.getProtectionDomain().getCodeSource().getLocation();
        Class<?> twin = new URLClassLoader(new URL[] {classes}, null).loadClass("Main");
        twin.getMethod("tryToLoad").invoke(null);
        System.out.println("shared while its owner lives: " + tryToLoad());
        java.lang.ref.Reference.reachabilityFence(twin);
    }

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("returned");
        } catch (Error e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws Exception {
        loadInAnotherLoader();
        while (!tryToLoad()) System.gc();

        boolean[] made = new boolean[3];
        show(() -> callWhilePending(new Error("pending"), Element.class, Instantiated.class, made));
        System.out.println(Arrays.toString(made) + " " + Element.VALUE + " " + Instantiated.VALUE);
        show(() -> throwNew(EmptyStackException.class));
        show(Main::recurse);
        try {
            leakReferences(5_000_000);
        } catch (OutOfMemoryError e) {
            // A VM may have a limit, but must outlive it.
        }
        show(() -> leakReferences(1000));
    }
}
