/** The options in the .flags file beside this one have the effects that a program can see. */
public class FlagsReachTheProgram {
    public static void main(String[] args) {
        System.out.println(Runtime.Version.parse(System.getProperty("java.vm.version")).feature());
        System.out.println("property: " + System.getProperty("sample"));
        System.out.println("processors: " + Runtime.getRuntime().availableProcessors());
        System.out.println("assertions: " + FlagsReachTheProgram.class.desiredAssertionStatus());
        System.out.println("cached box: " + (Integer.valueOf(500) == Integer.valueOf(500)));
    }
}
