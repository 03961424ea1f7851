import java.security.Permission;
import java.util.function.Supplier;

/** Links each kind of call site before and after it installs a manager that refuses all, even in doPrivileged. */
@SuppressWarnings("removal")
public class Strict extends SecurityManager {
    record Early(int number) { }
    record Late(int number) { }

    @Override
    public void checkPermission(Permission permission) {
        throw new SecurityException(permission.toString());
    }

    public static void main(String[] arguments) {
        int count = arguments.length;
        Supplier<String> early = () -> "early " + new Early(count);
        System.out.println(early.get());
        Late record = new Late(count);
        System.setSecurityManager(new Strict());
        Supplier<String> late = () -> count + " late " + record;
        System.out.println(late.get());
    }
}
