import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.util.*;

/** Reflection and method handles as frameworks use them: on many members, none of which is a constant. */
public class Reflective extends Sweep {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Column {
        String value();
    }

    public static class Entity {
        @Column("id") public int id = 1;
        @Column("name") public String name = "entity";
        @Column("price") public double price = 2;
        @Column("tags") public List<String> tags = List.of();
        public int getId() { return id; }
        public String getName() { return name; }
        public double getPrice() { return price; }
        public List<String> getTags() { return tags; }
    }

    static final String[] FIELDS = {"id", "name", "price", "tags"},
                          GETTERS = {"getId", "getName", "getPrice", "getTags"};
    static final Class<?>[] CLASSES = {Entity.class, ArrayList.class, StringBuilder.class, HashMap.class};
    static final VarHandle ID = handleOfId();

    static VarHandle handleOfId() {
        try {
            return MethodHandles.lookup().findVarHandle(Entity.class, "id", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Field[] fields() throws Exception {
        Field[] fields = new Field[4];
        for (int i = 0; i < 4; i++) fields[i] = Entity.class.getField(FIELDS[i]);
        return fields;
    }

    static Method[] getters() throws Exception {
        Method[] methods = new Method[4];
        for (int i = 0; i < 4; i++) methods[i] = Entity.class.getMethod(GETTERS[i]);
        return methods;
    }

    static MethodHandle[] handles() throws Exception {
        MethodHandle[] handles = new MethodHandle[4];
        for (int i = 0; i < 4; i++) handles[i] = MethodHandles.lookup().unreflect(getters()[i]);
        return handles;
    }

    {
        preparedStep("getters", () -> {
            Method[] getters = getters();
            var entity = new Entity();
            return i -> getters[i & 3].invoke(entity).hashCode();
        });
        preparedStep("copy-fields", () -> {
            Field[] fields = fields();
            Entity from = new Entity(), to = new Entity();
            return i -> {
                fields[i & 3].set(to, fields[i & 3].get(from));
                return to.id;
            };
        });
        step("construct", i -> keep(CLASSES[i & 3].getConstructor().newInstance()));
        step("find-method", i -> Entity.class.getMethod(GETTERS[i & 3]).getName().length());
        step("list-members", i -> Entity.class.getDeclaredMethods().length + Entity.class.getDeclaredFields().length);
        preparedStep("annotations", () -> {
            Field[] fields = fields();
            return i -> fields[i & 3].getAnnotation(Column.class).value().length();
        });
        step("class-names",
            i
            -> CLASSES[i & 3].getSimpleName().length() + CLASSES[i & 3].getInterfaces().length
                + (CLASSES[i & 3].isMemberClass() ? 1 : 0) + (CLASSES[i & 3].isHidden() ? 1 : 0));
        preparedStep("class-value", () -> {
            var lengths = new ClassValue<Integer>() {
                @Override
                protected Integer computeValue(Class<?> type) {
                    return type.getName().length();
                }
            };
            return i -> lengths.get(CLASSES[i & 3]);
        });
        preparedStep("array-elements", () -> {
            Object[] arrays = {new int[8], new long[8], keys(8), new double[8]};
            return i -> {
                Object array = arrays[i & 3];
                Array.set(array, 1, Array.get(array, 2));
                return Array.getLength(array);
            };
        });
        step("missing-class", i -> {
            try {
                return keep(Class.forName("org.example.Absent"));
            } catch (ClassNotFoundException expected) {
                return 2;
            }
        });
        preparedStep("handle-invoke", () -> {
            MethodHandle[] handles = handles();
            var entity = new Entity();
            return i -> ((Object) handles[i & 3].invoke(entity)).hashCode();
        });
        preparedStep("handle-bind", () -> {
            MethodHandle[] handles = handles();
            var entity = new Entity();
            return i -> handles[i & 3].bindTo(entity).invokeWithArguments().hashCode();
        });
        step("handle-lookup",
            i
            -> keep(MethodHandles.lookup().findVirtual(Entity.class, "getName", MethodType.methodType(String.class))));
        preparedStep("var-handle", () -> {
            var entity = new Entity();
            return i -> {
                ID.setRelease(entity, i);
                return (int) ID.getAcquire(entity);
            };
        });
        preparedStep("soft-reference", () -> {
            String kept = "cached";
            var reference = new SoftReference<>(kept);
            return i -> reference.get().length() + keep(new WeakReference<>(kept));
        });
        preparedStep("cleaner", () -> {
            Cleaner cleaner = Cleaner.create();
            return i -> {
                cleaner.register(new Object(), () -> {}).clean();
                return 1;
            };
        });
    }
}
