import java.lang.reflect.Proxy;
import java.util.Arrays;

/** A package that holds only generated classes has no location, and is not among the boot loader's packages. */
public class BootPackages {
  public static void main(String[] args) {
    Object proxy = Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (self, method, arguments) -> null);
    var names = Arrays.stream(Package.getPackages()).map(Package::getName).toList();
    System.out.println(names.contains("java.lang") + " " + names.contains(proxy.getClass().getPackageName()));
  }
}
