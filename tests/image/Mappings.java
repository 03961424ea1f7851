import java.io.FileInputStream;

public class Mappings {
    public static void main(String[] arguments) throws Exception {
        System.out.println(new String(new FileInputStream("/proc/self/maps").readAllBytes()));
    }
}
