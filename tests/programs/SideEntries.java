import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Nested loops that a switch enters in their middles, as a coroutine does when it resumes. No Java source has such code. */
public class SideEntries {
    static final int STATE = 0, SUM = 1, OUTER = 2, INNER = 3;

    static void mix(MethodVisitor code, int factor, int local) {
        code.visitVarInsn(ILOAD, SUM);
        code.visitIntInsn(BIPUSH, factor);
        code.visitInsn(IMUL);
        code.visitVarInsn(ILOAD, local);
        code.visitInsn(IADD);
        code.visitVarInsn(ISTORE, SUM);
    }

    static void repeat(MethodVisitor code, int counter, int limit, Label start) {
        code.visitIincInsn(counter, 1);
        code.visitVarInsn(ILOAD, counter);
        code.visitIntInsn(BIPUSH, limit);
        code.visitJumpInsn(IF_ICMPLT, start);
    }

    static byte[] generate() {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC, "Resumed", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "resume", "(IIII)I", null, null);
        Label outer = new Label(), inner = new Label(), inInner = new Label(), afterInner = new Label();
        code.visitVarInsn(ILOAD, STATE);
        code.visitTableSwitchInsn(1, 2, outer, inInner, afterInner);
        code.visitLabel(outer);
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, INNER);
        code.visitLabel(inner);
        mix(code, 3, INNER);
        code.visitLabel(inInner);
        mix(code, 5, OUTER);
        repeat(code, INNER, 7, inner);
        code.visitLabel(afterInner);
        mix(code, 7, STATE);
        repeat(code, OUTER, 5, outer);
        code.visitVarInsn(ILOAD, SUM);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    public static void main(String[] arguments) throws Throwable {
        Class<?> resumed = MethodHandles.lookup().defineClass(generate());
        MethodType type = MethodType.methodType(int.class, int.class, int.class, int.class, int.class);
        MethodHandle resume = MethodHandles.lookup().findStatic(resumed, "resume", type);
        int sum = 0;
        for (int call = 0; call < 6000; call++) sum = (int) resume.invokeExact(call % 3, sum, call % 5, call % 7);
        System.out.println(sum);
    }
}
