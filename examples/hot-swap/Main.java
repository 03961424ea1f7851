import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/** A loaded class never changes, but a new loader can load its new version, and the old one is then unloaded. */
public class Main {
    static final Path DEPLOYED = Path.of("deployed");

    static IntUnaryOperator deploy(String version) throws Exception {
        Files.createDirectories(DEPLOYED);
        Files.copy(Path.of("libraries", version, "Price.class"), DEPLOYED.resolve("Price.class"), REPLACE_EXISTING);
        ClassLoader loader = new URLClassLoader(new URL[] {DEPLOYED.toUri().toURL()});
        return (IntUnaryOperator) loader.loadClass("Price").getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        IntUnaryOperator old = deploy("monday");
        System.out.println("Three cups cost " + old.applyAsInt(3));

        IntUnaryOperator current = deploy("tuesday");
        System.out.println("After the swap they cost " + current.applyAsInt(3));
        System.out.println("The old object still says " + old.applyAsInt(3));

        WeakReference<Class<?>> oldClass = new WeakReference<>(old.getClass());
        old = null;
        System.gc();
        System.out.println("Once it is dropped, its class is unloaded: " + oldClass.refersTo(null));
    }
}
