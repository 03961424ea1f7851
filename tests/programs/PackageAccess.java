import java.security.Permission;
import java.util.ArrayList;
import java.util.List;

/** The security manager is asked about a class until it agrees, and never about one that was reached before it came. */
@SuppressWarnings("removal")
public class PackageAccess extends SecurityManager {
    final List<String> asked = new ArrayList<>();
    boolean refuses = true;

    @Override
    public void checkPermission(Permission permission) {}

    @Override
    public void checkPackageAccess(String name) {
        if (!name.equals("java.text") && !name.equals("java.math")) return;
        asked.add(name);
        if (refuses) throw new SecurityException(name);
    }

    void load(String name) throws Exception {
        String outcome = "allowed";
        try {
            Class.forName(name);
        } catch (SecurityException e) {
            outcome = "refused";
        }
        System.out.println(name + " " + outcome + ", asked " + !asked.isEmpty());
        asked.clear();
    }

    public static void main(String[] args) throws Exception {
        PackageAccess manager = new PackageAccess();
        manager.load("java.math.RoundingMode");
        System.setSecurityManager(manager);
        manager.load("java.math.RoundingMode");
        manager.load("java.text.Annotation");
        manager.load("java.text.Annotation");
        manager.refuses = false;
        manager.load("java.text.Annotation");
        manager.refuses = true;
        manager.load("java.text.Annotation");
    }
}
