import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.objectweb.asm.*;

/**
 * Runs seeded random methods of a kind that javac never writes: deep operand stacks of mixed types that stay live across
 * branches, calls, allocation and stores to locals. The expected sums are HotSpot's. Arguments: first seed, batches.
 */
public class RandomMethods {
  static final Type I = Type.INT_TYPE, J = Type.LONG_TYPE, F = Type.FLOAT_TYPE, D = Type.DOUBLE_TYPE;
  static final Type A = Type.getType(Box.class);
  static final Type[] TYPES = {I, J, F, D, A};
  static final String SELF = "RandomMethods";
  static final long[] EDGES = {0, 1, -1, 2, 3, 7, 10, 31, 32, 63, 64, 255, 641, -128, 1 << 30, Integer.MAX_VALUE,
      Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, 0x123456789abcdefL};
  static final double[] FLOATING_EDGES = {0, -0.0, 1, 2, -1.5, 1e10, -1e30, 1e-310, Double.NaN, 1 / 0.0, -1 / 0.0};

  public static class Box {
    public int i;
    public volatile long j;
    public float f;
    public double d;
    public Box a;
    public byte narrow;

    public Box(int i) { this.i = i; }
    public int mix(int x, double y) { return i * 31 + x + (int) y; }
  }

  public static final class OtherBox extends Box {
    OtherBox(int i) { super(i); }
    @Override public int mix(int x, double y) { return i ^ x; }
  }

  static long sum;
  static int[] ints;
  static double[] doubles;
  static Object garbage;

  static void use(int value) { sum = sum * 1000003 + value; }
  static void use(long value) { sum = sum * 1000003 + value; }
  static void use(float value) { use(Float.floatToIntBits(value)); }
  static void use(double value) { use(Double.doubleToLongBits(value)); }
  static void use(Box value) { use(value == null ? -7 : value.i); }

  static Box box(int value) {
    garbage = new byte[2048];
    return (value & 63) == 13 ? null : (value & 1) == 0 ? new Box(value) : new OtherBox(value);
  }

  final Random random;
  final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
    @Override protected String getCommonSuperClass(String first, String second) { return A.getInternalName(); }
  };
  final String name;
  final List<Type> stack = new ArrayList<>();
  MethodVisitor code;
  int callees;

  RandomMethods(long seed) {
    random = new Random(seed);
    name = "Generated" + seed;
  }

  <T> T pick(T[] choices) { return choices[random.nextInt(choices.length)]; }
  int pick(int... choices) { return choices[random.nextInt(choices.length)]; }
  Type top(int below) { return stack.size() > below ? stack.get(stack.size() - 1 - below) : null; }
  Type pop() { return stack.remove(stack.size() - 1); }
  int local(Type type) { return 4 * List.of(TYPES).indexOf(type) + 2 * random.nextInt(2); }

  void callOwn(String method, Type result, Type... parameters) {
    code.visitMethodInsn(INVOKESTATIC, SELF, method, Type.getMethodDescriptor(result, parameters), false);
  }

  void constant(Type type) {
    long integer = random.nextInt(3) == 0 ? random.nextLong() : EDGES[random.nextInt(EDGES.length)];
    double floating = random.nextBoolean() ? random.nextGaussian() * 100 : FLOATING_EDGES[random.nextInt(FLOATING_EDGES.length)];
    if (type == I || type == A) code.visitLdcInsn((int) integer);
    if (type == J) code.visitLdcInsn(integer);
    if (type == F) code.visitLdcInsn((float) floating);
    if (type == D) code.visitLdcInsn(floating);
    if (type == A) callOwn("box", A, I);
  }

  void push(Type type) {
    if (random.nextInt(3) == 0) constant(type);
    else code.visitVarInsn(type.getOpcode(ILOAD), local(type));
    stack.add(type);
  }

  void consume() { callOwn("use", Type.VOID_TYPE, pop()); }

  void replace(int count, Type result, int opcode) {
    code.visitInsn(opcode);
    for (int i = 0; i < count; i++) pop();
    stack.add(result);
  }

  void arithmetic(Type type) {
    boolean integral = type == I || type == J;
    if (integral && random.nextInt(4) == 0) {
      push(I);
      replace(2, type, type.getOpcode(pick(ISHL, ISHR, IUSHR)));
      return;
    }
    if (top(1) != type || random.nextBoolean()) push(type);
    replace(2, type, type.getOpcode(integral ? pick(IADD, ISUB, IMUL, IAND, IOR, IXOR, IADD, IXOR, IDIV, IREM) : pick(IADD, ISUB, IMUL, IDIV, IREM)));
  }

  void convert(Type type) {
    int from = List.of(TYPES).indexOf(type), choice = random.nextInt(5);
    if (choice < 3) replace(1, TYPES[choice < from ? choice : choice + 1], I2L + 3 * from + choice);
    else if (type == I && choice == 3) replace(1, I, pick(I2B, I2C, I2S));
    else replace(1, type, type.getOpcode(INEG));
  }

  /** How many values make up exactly that many slots below the top `skipped` values, or -1. */
  int valuesIn(int slots, int skipped) {
    int count = 0;
    for (; slots > 0 && top(skipped + count) != null; count++) slots -= top(skipped + count).getSize();
    return slots == 0 ? count : -1;
  }

  void shuffle() {
    int copiedSlots = 1 + random.nextInt(2), passedSlots = random.nextInt(3);
    int copied = valuesIn(copiedSlots, 0), passed = copied < 0 ? -1 : valuesIn(passedSlots, copied);
    if (passed < 0) return;
    if (copiedSlots == 1 && passedSlots == 1 && random.nextBoolean()) {
      code.visitInsn(SWAP);
      Collections.swap(stack, stack.size() - 2, stack.size() - 1);
      return;
    }
    code.visitInsn(DUP + 3 * (copiedSlots - 1) + passedSlots);
    stack.addAll(stack.size() - copied - passed, List.copyOf(stack.subList(stack.size() - copied, stack.size())));
  }

  void branch(Type type) {
    Label other = new Label(), done = new Label();
    push(type);
    pop();
    pop();
    if (type == A) {
      code.visitJumpInsn(pick(IF_ACMPEQ, IF_ACMPNE), other);
    } else if (type == I && random.nextBoolean()) {
      code.visitJumpInsn(IF_ICMPEQ + random.nextInt(6), other);
    } else {
      code.visitInsn(type == I ? IXOR : type == J ? LCMP : type == F ? pick(FCMPL, FCMPG) : pick(DCMPL, DCMPG));
      int form = random.nextInt(4);
      if (form == 0) code.visitTableSwitchInsn(-3, 2, done, other, done, other, other, done, other);
      else if (form == 1) code.visitLookupSwitchInsn(done, new int[] {-9, -1, 1, 5, 64, 99}, new Label[] {other, other, done, other, other, done});
      else code.visitJumpInsn(IFEQ + random.nextInt(6), other);
      if (form < 2) code.visitLabel(done);
      done = new Label();
    }
    Type result = pick(TYPES);
    push(result);
    pop();
    code.visitJumpInsn(GOTO, done);
    code.visitLabel(other);
    push(result);
    code.visitLabel(done);
  }

  /** Calls a new method that takes the top of the stack, in whatever types it has. */
  void call() {
    Type[] parameters = new Type[1 + random.nextInt(Math.min(stack.size(), 12))];
    for (int i = parameters.length; i-- > 0;) parameters[i] = pop();
    String callee = "callee" + callees++, descriptor = Type.getMethodDescriptor(parameters[0], parameters);
    code.visitMethodInsn(INVOKESTATIC, name, callee, descriptor, false);
    stack.add(parameters[0]);

    MethodVisitor caller = code;
    code = writer.visitMethod(ACC_STATIC | (random.nextInt(4) == 0 ? ACC_SYNCHRONIZED : 0), callee, descriptor, null, null);
    int slot = 0;
    for (Type parameter : parameters) {
      code.visitVarInsn(parameter.getOpcode(ILOAD), slot);
      callOwn("use", Type.VOID_TYPE, parameter);
      slot += parameter.getSize();
    }
    code.visitVarInsn(parameters[0].getOpcode(ILOAD), 0);
    code.visitInsn(parameters[0].getOpcode(IRETURN));
    code.visitMaxs(0, 0);
    code = caller;
  }

  void useObject() {
    String box = A.getInternalName();
    Type type = pick(TYPES);
    boolean narrow = type == I && random.nextBoolean();
    String field = narrow ? "narrow" : type == A ? "a" : type.getDescriptor().toLowerCase();
    String descriptor = narrow ? "B" : type.getDescriptor();
    pop();
    switch (random.nextInt(5)) {
      case 0 -> { code.visitFieldInsn(GETFIELD, box, field, descriptor); stack.add(type); }
      case 1 -> { push(type); pop(); code.visitFieldInsn(PUTFIELD, box, field, descriptor); }
      case 2 -> { code.visitTypeInsn(INSTANCEOF, SELF + "$OtherBox"); stack.add(I); }
      case 3 -> { code.visitTypeInsn(CHECKCAST, box); stack.add(A); }
      default -> { push(I); push(D); pop(); code.visitMethodInsn(INVOKEVIRTUAL, box, "mix", "(ID)I", false); }
    }
  }

  void useArray() {
    Type type = random.nextBoolean() ? I : D;
    code.visitFieldInsn(GETSTATIC, SELF, type == I ? "ints" : "doubles", "[" + type.getDescriptor());
    push(I);
    code.visitIntInsn(BIPUSH, 63);
    code.visitInsn(IAND);
    if (random.nextBoolean()) {
      replace(1, type, type.getOpcode(IALOAD));
    } else {
      push(type);
      code.visitInsn(type.getOpcode(IASTORE));
      pop();
      pop();
    }
  }

  void step() {
    Type type = top(0);
    switch (type == null ? 0 : stack.size() > 20 ? 9 : random.nextInt(16)) {
      case 0, 1, 2, 3 -> push(pick(TYPES));
      case 4, 5, 6 -> { if (type == A) useObject(); else arithmetic(type); }
      case 7 -> { if (type != A) convert(type); }
      case 8, 15 -> shuffle();
      case 9 -> call();
      case 10 -> code.visitVarInsn(pop().getOpcode(ISTORE), local(type));
      case 11 -> code.visitIincInsn(local(I), pick(1, -1, 1000));
      case 12 -> branch(type);
      case 13 -> useArray();
      default -> {
        code.visitTypeInsn(NEW, A.getInternalName());
        code.visitInsn(DUP);
        push(I);
        pop();
        code.visitMethodInsn(INVOKESPECIAL, A.getInternalName(), "<init>", "(I)V", false);
        stack.add(A);
      }
    }
  }

  void guardedSteps() {
    Label start = new Label(), end = new Label(), handler = new Label(), done = new Label();
    code.visitTryCatchBlock(start, end, handler, "java/lang/RuntimeException");
    code.visitLabel(start);
    for (int i = 0; i < 60; i++) step();
    while (!stack.isEmpty()) consume();
    code.visitLabel(end);
    code.visitJumpInsn(GOTO, done);
    code.visitLabel(handler);
    code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Object", "getClass", "()Ljava/lang/Class;", false);
    code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Class", "getName", "()Ljava/lang/String;", false);
    code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "hashCode", "()I", false);
    callOwn("use", Type.VOID_TYPE, I);
    code.visitLabel(done);
  }

  /** The loop is long enough to be entered in compiled code while it runs. */
  byte[] generate() {
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
    code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
    int counter = 4 * TYPES.length;
    for (int slot = 0; slot < counter; slot += 2) {
      constant(TYPES[slot / 4]);
      code.visitVarInsn(TYPES[slot / 4].getOpcode(ISTORE), slot);
    }
    code.visitIntInsn(SIPUSH, 130);
    code.visitVarInsn(ISTORE, counter);
    Label loop = new Label();
    code.visitLabel(loop);
    for (int i = 0; i < 4; i++) guardedSteps();
    code.visitIincInsn(counter, -1);
    code.visitVarInsn(ILOAD, counter);
    code.visitJumpInsn(IFGT, loop);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  public static void main(String[] args) throws Exception {
    long seed = args.length > 0 ? Long.parseLong(args[0]) : 0;
    for (int batches = args.length > 1 ? Integer.parseInt(args[1]) : 10; batches > 0; batches--) {
      sum = 0;
      for (int i = 0; i < 30; i++) {
        ints = new int[62];
        doubles = new double[62];
        Method run = MethodHandles.lookup().defineClass(new RandomMethods(seed++).generate()).getMethod("run");
        run.invoke(null);
      }
      System.out.println("up to seed " + seed + ": " + Long.toHexString(sum));
    }
  }
}
