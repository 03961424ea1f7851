import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import org.objectweb.asm.*;

/** Changes the JDK's methods, as a patch or as an agent, so that they count their calls. A target is p/Class.name. */
public class Marker implements ClassFileTransformer {
    static final int MAJOR_VERSION = 7;  // The place of its low byte in a class file.
    static Instrumentation instrumentation;
    final String holder, name;

    Marker(String target) {
        holder = target.split("\\.")[0];
        name = target.split("\\.")[1];
    }

    /** Also numbers the constant pool anew, and drops the debug information. */
    byte[] mark(byte[] original) {
        // ASM refuses a version that it does not know.
        byte[] bytes = original.clone();
        bytes[MAJOR_VERSION] = Opcodes.V17;
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
                return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, method, type, signature, thrown)) {
                    @Override
                    public void visitCode() {
                        if (!method.equals(name)) return;
                        // A counter that any class of java.base can reach, however early.
                        super.visitInsn(Opcodes.ICONST_1);
                        super.visitMethodInsn(Opcodes.INVOKESTATIC, "jdk/internal/misc/VM", "addFinalRefCount", "(I)V", false);
                    }
                };
            }
        }, ClassReader.SKIP_DEBUG);
        byte[] marked = writer.toByteArray();
        marked[MAJOR_VERSION] = original[MAJOR_VERSION];
        return marked;
    }

    byte[] markOriginal() throws Exception {
        return mark(Object.class.getModule().getResourceAsStream(holder + ".class").readAllBytes());
    }

    @Override
    public byte[] transform(ClassLoader loader, String loaded, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return holder.equals(loaded) ? mark(bytes) : null;
    }

    /** For a class that is loaded, and its callers hot. */
    void retransform() throws Exception {
        markOriginal();
        instrumentation.addTransformer(this, true);
        instrumentation.retransformClasses(Class.forName(holder.replace('/', '.')));
    }

    public static void premain(String target, Instrumentation given) throws Exception {
        instrumentation = given;
        if (target == null) return;
        Marker marker = new Marker(target);
        marker.markOriginal();  // Loads what the transformer needs.
        given.addTransformer(marker);
    }

    public static void agentmain(String ignored, Instrumentation given) {
        instrumentation = given;
    }

    /** Writes a patch for each target, in a folder of its method's name. */
    public static void main(String[] targets) throws Exception {
        for (String target : targets) {
            Marker marker = new Marker(target);
            Path file = Path.of(marker.name, marker.holder + ".class");
            Files.createDirectories(file.getParent());
            Files.write(file, marker.markOriginal());
        }
    }
}
