import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import sun.misc.Unsafe;

/** Members used by the wrong instruction, when constant values appear, and what a failed initializer leaves. */
public class LinkingCorners implements Opcodes {
    static final String HANDLE = "java/lang/invoke/MethodHandle";

    static class Constants {
        static final int NUMBER = 7;
        static final String FIRST = "first";
        static final double WIDE = 2.5;
        static final String SECOND = "second";

        static {
            System.out.println("Constants is initialized");
        }
    }

    static class Base {
        int inherited;
    }

    static class Derived extends Base {}

    static class Bottomless {
        static final int VALUE = descend();

        static int descend() {
            return descend() + 1;
        }
    }

    static void run(String label, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V11, ACC_PUBLIC, "Caller", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "(L" + HANDLE + ";)V", null, null);
        body.accept(code);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        Class<?> caller = MethodHandles.lookup().defineHiddenClass(writer.toByteArray(), true).lookupClass();
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                caller.getMethod("run", MethodHandle.class).invoke(null, MethodHandles.zero(void.class));
                System.out.println(label + ": returned");
            } catch (InvocationTargetException e) {
                Throwable error = e.getCause();
                System.out.println(label + ": " + (error instanceof IllegalAccessError ? error.getClass() : error));
            }
        }
    }

    static void call(MethodVisitor code, int instruction, String holder, String name) {
        if (instruction != INVOKESTATIC) code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(instruction, holder, name, "()V", false);
    }

    public static void main(String[] args) throws Exception {
        run("virtual invoke", code -> call(code, INVOKEVIRTUAL, HANDLE, "invoke"));
        run("static invoke", code -> call(code, INVOKESTATIC, HANDLE, "invoke"));
        run("static VarHandle.get", code -> call(code, INVOKESTATIC, "java/lang/invoke/VarHandle", "get"));
        run("static after virtual", code -> {
            call(code, INVOKEVIRTUAL, HANDLE, "invokeExact");
            call(code, INVOKESTATIC, HANDLE, "invokeExact");
        });
        run("virtual linkToStatic", code -> call(code, INVOKEVIRTUAL, HANDLE, "linkToStatic"));
        run("static field", code -> code.visitFieldInsn(GETSTATIC, "LinkingCorners$Derived", "inherited", "I"));

        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                System.out.println(Bottomless.VALUE);
            } catch (StackOverflowError e) {
                System.out.println(e);
            } catch (NoClassDefFoundError e) {
                System.out.println(e.getCause() + " at " + e.getCause().getStackTrace()[0].getMethodName());
            }
        }

        Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
        theUnsafe.setAccessible(true);
        Unsafe unsafe = (Unsafe) theUnsafe.get(null);
        for (Field field : Constants.class.getDeclaredFields()) {
            Object base = unsafe.staticFieldBase(field);
            long offset = unsafe.staticFieldOffset(field);
            System.out.println(field.getName() + " = " + (field.getType() == int.class ? "" + unsafe.getInt(base, offset)
                    : field.getType() == double.class ? "" + unsafe.getDouble(base, offset)
                    : unsafe.getObject(base, offset)));
        }
    }
}
