import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Classes that are only softly reachable give way before metaspace counts as full. */
public class FullMetaspace extends ClassLoader implements Opcodes {
    static final int CLASSES = 400;

    static Class<?> define(byte[] bytes) {
        return new FullMetaspace().defineClass(null, bytes, 0, bytes.length);
    }

    public static void main(String[] args) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V11, ACC_PUBLIC | ACC_ABSTRACT, "Large", null, "java/lang/Object", null);
        for (int i = 0; i < 1000; i++) writer.visitMethod(ACC_ABSTRACT, "m".concat(Integer.toString(i)), "()V", null, null);
        byte[] bytes = writer.toByteArray();

        List<Object> kept = new ArrayList<>();
        for (int i = 0; i < CLASSES; i++) kept.add(new SoftReference<>(define(bytes)));
        System.out.println("softly held classes gave way");
        try {
            for (int i = 0; i < CLASSES; i++) kept.add(define(bytes));
        } catch (OutOfMemoryError e) {
            kept.clear();
            System.out.println(e);
        }
        System.out.println(define(bytes));
    }
}
