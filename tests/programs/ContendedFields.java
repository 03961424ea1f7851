import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

/** With -XX:-RestrictContended, a program's own @Contended fields are kept apart, by their groups. */
public class ContendedFields {
    int plain;
    @Contended long first;
    @Contended Object second = "second";
    @Contended("pair") Object left = new StringBuilder("left");
    @Contended("pair") int right;

    static void compare(String one, String other) {
        Unsafe unsafe = Unsafe.getUnsafe();
        long distance = unsafe.objectFieldOffset(ContendedFields.class, one) - unsafe.objectFieldOffset(ContendedFields.class, other);
        System.out.println(one + " and " + other + (Math.abs(distance) >= 128 ? " are apart" : " are together"));
    }

    public static void main(String[] args) {
        compare("plain", "first");
        compare("first", "second");
        compare("second", "left");
        compare("left", "right");
        ContendedFields object = new ContendedFields();
        System.gc();
        System.out.println(object.second + " " + object.left);
    }
}
