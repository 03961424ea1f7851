import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** A host and its plugin each have a version of one library. Which one the plugin gets depends on its loader. */
public class Main {
    static class ChildFirstLoader extends URLClassLoader {
        ChildFirstLoader(URL[] urls, ClassLoader parent) { super(urls, parent); }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                try {
                    return findClass(name);
                } catch (ClassNotFoundException notHere) {
                    return super.loadClass(name, resolve);
                }
            }
        }
    }

    static URL[] folder(String name) throws Exception {
        return new URL[] {Path.of("libraries", name).toUri().toURL()};
    }

    static Object create(ClassLoader loader, String name) throws Exception {
        return loader.loadClass(name).getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        ClassLoader host = new URLClassLoader(folder("host"));
        ClassLoader parentFirst = new URLClassLoader(folder("plugin"), host);
        ClassLoader childFirst = new ChildFirstLoader(folder("plugin"), host);

        System.out.println("The host has " + create(host, "Library"));
        System.out.println("Parent first: " + create(parentFirst, "Plugin"));
        System.out.println("Child first: " + create(childFirst, "Plugin"));
        System.out.println("The plugin's Library is an instance of the host's: "
            + host.loadClass("Library").isInstance(create(childFirst, "Library")));
    }
}
