import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives the cases their Instrumentation, and the bytes of their classes. */
public class Agent {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }
    public static void agentmain(String options, Instrumentation given) { instrumentation = given; }

    static byte[] bytes(String folder, Class<?> type) throws IOException {
        return Files.readAllBytes(Path.of(folder, type.getName() + ".class"));
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        if (!text.contains(from)) throw new AssertionError("no " + from);
        return text.replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static void redefine(String folder, Class<?>... types) {
        try {
            ClassDefinition[] all = new ClassDefinition[types.length];
            for (int i = 0; i < all.length; i++) all[i] = new ClassDefinition(types[i], bytes(folder, types[i]));
            instrumentation.redefineClasses(all);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
