import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** A thread whose collection has emptied metaspace gets its class, even if other threads fill it again at once. */
public class SharedMetaspace extends ClassLoader implements Opcodes {
    static final int THREADS = 16, CLASSES_EACH = 100;

    public static void main(String[] args) throws InterruptedException {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V11, ACC_PUBLIC | ACC_ABSTRACT, "Large", null, "java/lang/Object", null);
        for (int i = 0; i < 1000; i++) writer.visitMethod(ACC_ABSTRACT, "m".concat(Integer.toString(i)), "()V", null, null);
        byte[] bytes = writer.toByteArray();

        AtomicInteger refusals = new AtomicInteger();
        Runnable defineAndDrop = () -> {
            for (int i = 0; i < CLASSES_EACH; i++) {
                try {
                    new SharedMetaspace().defineClass(null, bytes, 0, bytes.length);
                } catch (OutOfMemoryError e) {
                    refusals.incrementAndGet();
                }
            }
        };
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) threads.add(new Thread(defineAndDrop));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        System.out.println(refusals);
    }
}
