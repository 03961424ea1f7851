import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;

/**
 * Loads and links every class of the jars named, and initializes none. Prints a line for each, with tabs between the
 * jar, the class, the verdict and the error's message.
 */
public class LinkAll {
    /** Prefers its own jar, then the JDK, then the other jars, so that most of what a class needs is there. */
    static class JarLoader extends ClassLoader {
        private final JarFile own;
        private final Map<String, JarFile> firstJarWith;

        JarLoader(JarFile own, Map<String, JarFile> firstJarWith) {
            super(getPlatformClassLoader());
            this.own = own;
            this.firstJarWith = firstJarWith;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            boolean isOwn = !name.startsWith("java.") && own.getEntry(fileOf(name)) != null;
            return isOwn ? define(name, own) : super.loadClass(name, resolve);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            JarFile jar = firstJarWith.get(name);
            if (jar == null) throw new ClassNotFoundException(name);
            return define(name, jar);
        }

        private Class<?> define(String name, JarFile jar) throws ClassNotFoundException {
            try (InputStream in = jar.getInputStream(jar.getEntry(fileOf(name)))) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static String fileOf(String className) {
        return className.replace('.', '/') + ".class";
    }

    static List<String> classesOf(JarFile jar) {
        return jar.versionedStream()
            .map(entry -> entry.getName())
            .filter(file -> file.endsWith(".class") && !file.endsWith("module-info.class"))
            .map(file -> file.substring(0, file.length() - ".class".length()))
            .filter(name -> !name.contains(".") && !name.startsWith("java/"))
            .map(name -> name.replace('/', '.'))
            .sorted()
            .toList();
    }

    // The search for a member links its class first. Reflection would too, but it also loads the members' types.
    static void link(Class<?> loaded) throws Throwable {
        try {
            MethodHandles.privateLookupIn(loaded, MethodHandles.lookup())
                .findStaticGetter(loaded, "no such", int.class);
        } catch (NoSuchFieldException linked) {
            return;
        } catch (IllegalAccessException failed) {
            throw failed.getCause() == null ? failed : failed.getCause();
        }
    }

    static String verdict(ClassLoader loader, String name) {
        String step = "loading";
        try {
            Class<?> loaded = Class.forName(name, false, loader);
            step = "linking";
            link(loaded);
            return "linked\t";
        } catch (Throwable error) {
            String message = String.valueOf(error.getMessage()).replaceAll("\\s+", " ");
            return error.getClass().getSimpleName() + " in " + step + "\t" + message;
        }
    }

    public static void main(String[] paths) throws IOException {
        Map<String, JarFile> jars = new TreeMap<>();
        Map<String, JarFile> firstJarWith = new HashMap<>();
        for (String path : paths) {
            JarFile jar = new JarFile(new File(path), false, ZipFile.OPEN_READ, Runtime.version());
            jars.put(path, jar);
            for (String name : classesOf(jar)) firstJarWith.putIfAbsent(name, jar);
        }
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        jars.forEach((path, jar) -> {
            ClassLoader loader = new JarLoader(jar, firstJarWith);
            for (String name : classesOf(jar)) out.println(path + "\t" + name + "\t" + verdict(loader, name));
        });
    }
}
