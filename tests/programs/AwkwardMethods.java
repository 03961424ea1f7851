import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import org.objectweb.asm.*;

/** Hot methods that the optimizer must refuse, or that would be slow to compile if any pass were quadratic. */
public class AwkwardMethods {
  static int[] table = {3, 1, 4, 1, 5, 9, 2, 6};

  /** The body works on the int in local 0, which is then returned. */
  static void run(String name, int version, Consumer<MethodVisitor> body) throws Exception {
    ClassWriter writer = new ClassWriter(version >= V1_7 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
    writer.visit(version, ACC_PUBLIC, name, null, "java/lang/Object", null);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "(I)I", null, null);
    body.accept(code);
    code.visitVarInsn(ILOAD, 0);
    code.visitInsn(IRETURN);
    code.visitMaxs(0, 0);
    Method method = MethodHandles.lookup().defineClass(writer.toByteArray()).getMethod("run", int.class);
    int sum = 0;
    for (int i = 0; i < 200; i++) sum = sum * 31 + (int) method.invoke(null, i);
    System.out.println(name + " " + sum);
  }

  static void jumpOnBit(MethodVisitor code, int bit, Label target) {
    code.visitVarInsn(ILOAD, 0);
    code.visitIntInsn(SIPUSH, 1 << bit);
    code.visitInsn(IAND);
    code.visitJumpInsn(IFNE, target);
  }

  public static void main(String[] args) throws Exception {
    run("Irreducible", V17, code -> {
      Label first = new Label(), second = new Label();
      jumpOnBit(code, 0, second);
      code.visitLabel(first);
      code.visitIincInsn(0, 3);
      code.visitLabel(second);
      code.visitIincInsn(0, 4);
      jumpOnBit(code, 5, first);
    });
    run("Subroutine", V1_4, code -> {
      Label subroutine = new Label(), done = new Label();
      code.visitJumpInsn(JSR, subroutine);
      code.visitJumpInsn(GOTO, done);
      code.visitLabel(subroutine);
      code.visitVarInsn(ASTORE, 1);
      code.visitIincInsn(0, 7);
      code.visitVarInsn(RET, 1);
      code.visitLabel(done);
    });
    run("ManyLocals", V17, code -> {
      code.visitVarInsn(ILOAD, 0);
      code.visitVarInsn(ISTORE, 5000);
      code.visitIincInsn(5000, 1);
      code.visitVarInsn(ILOAD, 5000);
      code.visitVarInsn(ISTORE, 0);
    });
    run("ManyBranches", V17, code -> {
      for (int i = 0; i < 5000; i++) {
        Label skip = new Label();
        jumpOnBit(code, i % 7, skip);
        code.visitIincInsn(0, i % 100);
        code.visitLabel(skip);
      }
    });
    run("ManyChecks", V17, code -> {
      for (int i = 0; i < 5000; i++) {
        code.visitFieldInsn(GETSTATIC, "AwkwardMethods", "table", "[I");
        code.visitVarInsn(ILOAD, 0);
        code.visitIntInsn(BIPUSH, 7);
        code.visitInsn(IAND);
        code.visitInsn(IALOAD);
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(IADD);
        code.visitVarInsn(ISTORE, 0);
      }
    });
    run("ManyLoops", V17, code -> {
      for (int i = 0; i < 2000; i++) {
        Label again = new Label();
        code.visitLabel(again);
        code.visitIincInsn(0, 1 + 2 * (i % 3));
        jumpOnBit(code, 0, again);
      }
    });
    run("DeepLoops", V17, code -> {
      Label[] headers = new Label[1500];
      for (int i = 0; i < headers.length; i++) {
        code.visitLabel(headers[i] = new Label());
        code.visitIincInsn(0, 1);
      }
      for (int i = headers.length - 1; i >= 0; i--) {
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFLT, headers[i]);
      }
    });
  }
}
