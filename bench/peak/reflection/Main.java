import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** What frameworks do: reflective calls and fields, proxies, handles that are not constants, and failed conversions. */
public class Main extends Bench {
    public interface Service {
        int handle(int request);
    }

    public static class Bean implements Service, Cloneable {
        public int size;
        public String name = "bean";

        public int handle(int request) { return size += request; }
        Bean copy() throws CloneNotSupportedException { return (Bean) clone(); }
    }

    record Key(Class<?> type, int number) {}

    private static final ClassValue<Integer> NAME_LENGTHS = new ClassValue<>() {
        @Override protected Integer computeValue(Class<?> type) { return type.getName().length(); }
    };

    private final Constructor<Bean> constructor = Bean.class.getConstructor();
    private final Method method = Bean.class.getMethod("handle", int.class);
    private final Field[] fields = {Bean.class.getField("size"), Bean.class.getField("name")};
    private final MethodHandle handle = MethodHandles.lookup().findVirtual(Bean.class, "handle", MethodType.methodType(int.class, int.class));

    Main() throws ReflectiveOperationException {}

    private long serve(int number) throws Throwable {
        Bean bean = constructor.newInstance();
        Service proxy = (Service) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Service.class},
            (self, called, arguments) -> called.invoke(bean, arguments));
        Map<Object, Object> seen = new IdentityHashMap<>();
        Set<Key> keys = new HashSet<>();
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            sum += proxy.handle(i) + (int) method.invoke(bean, number) + (int) handle.invokeExact(bean, i) + (Integer) handle.invoke(bean, (Object) i);
            Bean copy = bean.copy();
            seen.put(copy, bean);
            for (Field field : fields) {
                Object value = field.get(bean);
                field.set(copy, value);
                sum += NAME_LENGTHS.get(value.getClass()) + (field.getType().isInstance(value) ? 1 : 0) + (value instanceof Comparable ? 2 : 0);
                keys.add(new Key(field.getType(), i & 3));
            }
        }
        try {
            sum += Integer.parseInt(number % 4 == 0 ? "many" : "12");
        } catch (NumberFormatException e) {
            sum += e.getMessage().length();
        }
        return sum + seen.size() + keys.size();
    }

    @Override
    long iterate() throws Exception {
        long checksum = 0;
        try {
            for (int i = 0; i < size(10_000, 300); i++) checksum = mix(checksum, serve(i));
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        new Main().peak(25, 21);
    }
}
