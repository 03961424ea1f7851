import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** Tests of interfaces and calls through them, on classes whose supertypes are hashed and on those with too many. */
public class ManyInterfaces extends ClassLoader {
    static final int MOST = 600;

    Class<?> defineInterface(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0xCAFEBABE_0000_0034L);
        out.writeShort(5);
        int index = 1;
        for (String type : List.of(name, "java/lang/Object")) {
            out.writeByte(1);
            out.writeUTF(type);
            out.writeByte(7);
            out.writeShort(index);
            index += 2;
        }
        // Its flags, itself, its superclass, and no interface, field, method or attribute.
        for (int word : new int[] {0x601, 2, 4, 0, 0, 0, 0}) out.writeShort(word);
        return defineClass(name, bytes.toByteArray(), 0, bytes.size());
    }

    static int ask(Object object, Class<?> other) {
        int answer = object instanceof IntSupplier supplier ? supplier.getAsInt() : -1;
        return 4 * answer + (object instanceof Runnable ? 2 : 0) + (other.isInstance(object) ? 1 : 0);
    }

    public static void main(String[] args) throws IOException {
        ManyInterfaces loader = new ManyInterfaces();
        List<Class<?>> interfaces = new ArrayList<>();
        for (int i = 0; i < MOST; i++) interfaces.add(loader.defineInterface("Marker" + i));

        int[] counts = {0, 1, 2, 3, 7, 20, 50, 100, 200, 500};
        Object[] objects = new Object[counts.length];
        for (int i = 0; i < counts.length; i++) {
            int count = counts[i];
            List<Class<?>> own = new ArrayList<>(interfaces.subList(0, count));
            own.add(count / 2, IntSupplier.class);
            if (i % 2 == 1) own.add(Runnable.class);
            objects[i] = Proxy.newProxyInstance(loader, own.toArray(new Class<?>[0]), (self, method, none) -> count);
        }

        int wrong = 0;
        for (int step = 0; step < 20 * MOST; step++) {
            Class<?> other = interfaces.get(step % MOST);
            for (int i = 0; i < counts.length; i++) {
                int expected = 4 * counts[i] + 2 * (i % 2) + (step % MOST < counts[i] ? 1 : 0);
                if (ask(objects[i], other) != expected) wrong++;
            }
            for (Object plain : new Object[] {new Object(), loader, new int[0], "text"}) {
                if (ask(plain, other) != -4) wrong++;
            }
            if (other.isAssignableFrom(int.class)) wrong++;
        }
        System.out.println("wrong answers: " + wrong);
    }
}
