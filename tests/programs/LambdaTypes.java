import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Every triple of a declared, an instantiated and an implemented type, as a parameter and as a result. A call site must
 * behave as a direct call of LambdaMetafactory does, which the VM never takes over.
 */
public class LambdaTypes {
    record Sample(Class<?> type, Object value) {}

    static final List<Sample> SAMPLES = List.of(new Sample(boolean.class, true), new Sample(byte.class, (byte) -3),
            new Sample(char.class, 'x'), new Sample(short.class, (short) -300), new Sample(int.class, 16777217),
            new Sample(long.class, 1L << 40), new Sample(float.class, 1.5f), new Sample(double.class, 2.25),
            new Sample(Boolean.class, false), new Sample(Character.class, 'y'), new Sample(Integer.class, -7),
            new Sample(Long.class, 9L), new Sample(Number.class, 3.5), new Sample(Object.class, 'z'),
            new Sample(String.class, "text"), new Sample(int[].class, null), new Sample(Void.class, null),
            new Sample(void.class, null));
    static final MethodType METAFACTORY = MethodType.methodType(CallSite.class, MethodHandles.Lookup.class,
            String.class, MethodType.class, MethodType.class, MethodHandle.class, MethodType.class);
    static final Map<String, Integer> outcomes = new TreeMap<>();

    public static Object held;

    static class Loader extends ClassLoader {
        Class<?> define(ClassWriter writer) {
            byte[] bytes = writer.toByteArray();
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static MethodType shape(boolean asResult, Sample sample) {
        return asResult ? MethodType.methodType(sample.type) : MethodType.methodType(void.class, sample.type);
    }

    static Class<?> makeInterface(Loader loader, MethodType declared) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, "Face", null, "java/lang/Object", null);
        writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "call", declared.descriptorString(), null, null);
        return loader.define(writer);
    }

    /** It stores its parameter in `held`, or returns what is there. */
    static void addBody(ClassWriter writer, MethodType type) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "body", type.descriptorString(), null, null);
        Class<?> kind = type.parameterCount() == 1 ? type.parameterType(0) : type.returnType();
        String box = Type.getInternalName(MethodType.methodType(kind).wrap().returnType());
        if (type.parameterCount() == 1) {
            code.visitVarInsn(Type.getType(kind).getOpcode(ILOAD), 0);
            if (kind.isPrimitive()) {
                code.visitMethodInsn(INVOKESTATIC, box, "valueOf", "(" + kind.descriptorString() + ")L" + box + ";", false);
            }
            code.visitFieldInsn(PUTSTATIC, "LambdaTypes", "held", "Ljava/lang/Object;");
        } else if (kind != void.class) {
            code.visitFieldInsn(GETSTATIC, "LambdaTypes", "held", "Ljava/lang/Object;");
            code.visitTypeInsn(CHECKCAST, box);
            if (kind.isPrimitive()) code.visitMethodInsn(INVOKEVIRTUAL, box, kind + "Value", "()" + kind.descriptorString(), false);
        }
        code.visitInsn(Type.getType(type.returnType()).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
    }

    static Class<?> makeHost(Loader loader, MethodType declared, List<MethodType> instantiated, MethodType body) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "Host", null, "java/lang/Object", null);
        addBody(writer, body);
        String lookup = "()Ljava/lang/invoke/MethodHandles$Lookup;";
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "lookup", lookup, null, null);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/invoke/MethodHandles", "lookup", lookup, false);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        for (int i = 0; i < instantiated.size(); i++) {
            code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "site" + i, "()LFace;", null, null);
            code.visitInvokeDynamicInsn("call", "()LFace;",
                    new Handle(H_INVOKESTATIC, "java/lang/invoke/LambdaMetafactory", "metafactory",
                            METAFACTORY.descriptorString(), false),
                    Type.getMethodType(declared.descriptorString()),
                    new Handle(H_INVOKESTATIC, "Host", "body", body.descriptorString(), false),
                    Type.getMethodType(instantiated.get(i).descriptorString()));
            code.visitInsn(ARETURN);
            code.visitMaxs(0, 0);
        }
        return loader.define(writer);
    }

    interface Maker {
        Object make() throws Throwable;
    }

    static String outcome(Maker maker, Class<?> face, boolean asResult, Object value) {
        Object lambda;
        try {
            lambda = maker.make();
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) thrown = thrown.getCause();
            return thrown.getClass().getSimpleName() + ": " + thrown.getMessage().lines().findFirst().get();
        }
        try {
            held = asResult ? value : null;
            Object result = face.getMethods()[0].invoke(lambda, asResult ? new Object[0] : new Object[] {value});
            Object seen = asResult ? result : held;
            return "called: " + (seen == null ? null : seen.getClass() + " " + seen);
        } catch (InvocationTargetException thrown) {
            return thrown.getCause().getClass().getSimpleName() + ":";
        } catch (IllegalAccessException impossible) {
            throw new AssertionError(impossible);
        }
    }

    static void compare(boolean asResult, List<Sample> samples, Sample outer, Sample inner) throws Exception {
        MethodType declared = shape(asResult, outer), body = shape(asResult, inner);
        List<MethodType> instantiated = new ArrayList<>();
        for (Sample middle : samples) instantiated.add(shape(asResult, middle));
        Loader loader = new Loader();
        Class<?> face = makeInterface(loader, declared), host = makeHost(loader, declared, instantiated, body);
        MethodHandles.Lookup lookup = (MethodHandles.Lookup) host.getMethod("lookup").invoke(null);
        for (int i = 0; i < samples.size(); i++) {
            String site = "site" + i;
            MethodType middle = instantiated.get(i);
            Object value = (asResult ? inner : samples.get(i)).value;
            String actual = outcome(() -> host.getMethod(site).invoke(null), face, asResult, value);
            String expected = outcome(() -> java.lang.invoke.LambdaMetafactory.metafactory(lookup, "call",
                    MethodType.methodType(face), declared, lookup.findStatic(host, "body", body), middle)
                    .getTarget().invoke(), face, asResult, value);
            if (!actual.equals(expected)) System.out.println(declared + " " + middle + " " + body + ": " + actual + ", not " + expected);
            outcomes.merge(actual.substring(0, actual.indexOf(':')), 1, Integer::sum);
        }
    }

    public static void main(String[] args) throws Exception {
        for (boolean asResult : new boolean[] {false, true}) {
            List<Sample> samples = asResult ? SAMPLES : SAMPLES.subList(0, SAMPLES.size() - 1);
            for (Sample outer : samples) {
                for (Sample inner : samples) compare(asResult, samples, outer, inner);
            }
        }
        outcomes.forEach((kind, count) -> System.out.println(kind + " " + count));
    }
}
