import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import sun.misc.Unsafe;

/** Initializes each class of a list, and prints its final static numbers and texts. */
public class Statics {
    public static void main(String[] args) throws Exception {
        Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
        theUnsafe.setAccessible(true);
        Unsafe unsafe = (Unsafe) theUnsafe.get(null);
        for (String name : Files.readAllLines(Path.of(args[0]))) {
            Class<?> type;
            try {
                type = Class.forName(name, true, null);
            } catch (ClassNotFoundException generated) {
                continue;
            }
            if (type.isRecord()) continue; // Unsafe refuses them.
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) || !Modifier.isFinal(field.getModifiers())) continue;
                long offset = unsafe.staticFieldOffset(field);
                Object value = switch (field.getType().getName()) {
                    case "boolean", "byte" -> unsafe.getByte(type, offset);
                    case "char", "short" -> unsafe.getShort(type, offset);
                    case "int", "float" -> unsafe.getInt(type, offset);
                    case "long", "double" -> unsafe.getLong(type, offset);
                    case "java.lang.String" -> unsafe.getObject(type, offset);
                    default -> unsafe.getObject(type, offset) != null;
                };
                System.out.println(name + "." + field.getName() + " " + String.valueOf(value).replaceAll("[^ -~]", "?"));
            }
        }
    }
}
