import java.lang.reflect.*;

/**
 * From JDK 21 on, reflection calls a member through method handles, and writes a class for each new shape of their
 * arguments. This uses a member of each common shape, so that the boot image has those classes.
 */
class ReflectionShapes {
    interface Property {
        String name();

        void name(String name);
    }

    static class Members implements Property {
        static final String CONSTANT = new String();
        static String shared;
        static int sharedCount;
        static long sharedSize;
        String text;
        Object value;
        int count;
        long size;
        boolean flag;
        double weight;
        volatile String changing;

        Members() {}
        Members(String a) {}
        Members(int a) {}
        Members(String a, int b) {}
        Members(String a, String b) {}
        Members(String a, String b, String c) {}
        Members(String a, String b, String c, String d) {}

        public String name() { return ""; }
        public void name(String name) {}
        void run() {}
        boolean flag() { return false; }
        int count() { return 0; }
        long size() { return 0; }
        double weight() { return 0; }
        void value(Object a) {}
        void flag(boolean a) {}
        void count(int a) {}
        void size(long a) {}
        void weight(double a) {}
        void accept(String a, String b) {}
        boolean test(String a) { return false; }
        String apply(String a) { return ""; }
        String apply(Object a) { return ""; }
        String apply(int a) { return ""; }
        String apply(String a, String b) { return ""; }
        String apply(String a, String b, String c) { return ""; }
        String apply(String a, String b, String c, String d) { return ""; }
        private void hook(String a) {}
        private String hook() { return ""; }

        static void start() {}
        static void main(String[] a) {}
        static String make() { return ""; }
        static String make(String a) { return ""; }
        static String make(Object a) { return ""; }
        static String make(String a, String b) { return ""; }
    }

    static void run() throws ReflectiveOperationException {
        Members receiver = new Members();
        for (Constructor<?> constructor : Members.class.getDeclaredConstructors()) {
            constructor.newInstance(zerosFor(constructor.getParameterTypes()));
        }
        for (Class<?> type : new Class<?>[] {Members.class, Property.class}) {
            for (Method method : type.getDeclaredMethods()) {
                method.setAccessible(true);
                method.invoke(receiver, zerosFor(method.getParameterTypes()));
            }
        }
        for (Field field : Members.class.getDeclaredFields()) {
            Object value = field.get(receiver);
            if (!Modifier.isFinal(field.getModifiers())) field.set(receiver, value);
        }
    }

    private static Object[] zerosFor(Class<?>[] types) {
        Object[] zeros = new Object[types.length];
        for (int i = 0; i < types.length; i++) zeros[i] = Array.get(Array.newInstance(types[i], 1), 0);
        return zeros;
    }
}
