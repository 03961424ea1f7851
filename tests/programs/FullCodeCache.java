import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.objectweb.asm.*;

/**
 * Runs several times as much hot code as the code cache holds, none of which can be unloaded. With several compiler
 * threads, one evicts the baseline code whose profile another is reading.
 */
public class FullCodeCache {
  static IntUnaryOperator generate(int number) throws Exception {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(V17, ACC_PUBLIC, "Hot" + number, null, "java/lang/Object", new String[] {"java/util/function/IntUnaryOperator"});
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
    code.visitVarInsn(ILOAD, 1);
    for (int i = 0; i < 300; i++) {
      code.visitIntInsn(SIPUSH, number + i);
      code.visitMethodInsn(INVOKESTATIC, "FullCodeCache", "mix", "(II)I", false);
    }
    code.visitInsn(IRETURN);
    code.visitMaxs(0, 0);
    return (IntUnaryOperator) MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance();
  }

  static int mix(int sum, int value) { return sum * 31 + value; }

  public static void main(String[] args) throws Exception {
    MemoryPoolMXBean cache = ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("CodeCache")).findAny().get();
    List<IntUnaryOperator> all = new ArrayList<>();
    for (int number = 0; number < 300; number++) all.add(generate(number));
    int sum = 0;
    long most = 0;
    boolean hasShrunk = false;
    for (int round = 0; round < 2; round++) {
      for (IntUnaryOperator operator : all) {
        for (int i = 0; i < 120; i++) sum = operator.applyAsInt(sum);
        long used = cache.getUsage().getUsed();
        most = Math.max(most, used);
        hasShrunk |= used < most / 4 * 3;
      }
    }
    System.out.println(sum);
    System.out.println("made room: " + (hasShrunk || System.getProperty("java.vm.info").contains("interpreted")));
  }
}
