import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** A loader that compiles a class's source when the VM first asks for the class. */
public class Main {
    static class CompilingLoader extends ClassLoader {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            Path source = Path.of("sources", name + ".java");
            if (!Files.exists(source)) throw new ClassNotFoundException(name);
            System.out.println("compiling " + source);
            // With -implicit:none, the classes that this one mentions wait for their own turn.
            int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-sourcepath", "sources", "-implicit:none", "-d", "compiled", source.toString());
            if (status != 0) throw new ClassNotFoundException(name + " does not compile");
            try {
                byte[] bytes = Files.readAllBytes(Path.of("compiled", name + ".class"));
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Runnable report = (Runnable) new CompilingLoader().loadClass("Report").getConstructor().newInstance();
        report.run();
        report.run();
    }
}
