import java.util.ArrayList;
import java.util.List;

/** The lines of the flag listings that scripts look for. */
public class PrintedFlags {
    static String output(String option) throws Exception {
        Process java = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-XX:+UseSerialGC", "-Xmx64m",
                "-XX:NewRatio=3", option, "-version").start();
        String text = new String(java.getInputStream().readAllBytes());
        System.out.println(option + " exits with " + java.waitFor());
        return text;
    }

    static void printRows(String table, String... names) {
        table.lines().map(line -> List.of(line.trim().split(" +")))
                .filter(words -> List.of(names).contains(words.get(1)))
                .forEach(words -> System.out.println(String.join(" ", words)));
    }

    public static void main(String[] args) throws Exception {
        printRows(output("-XX:+PrintFlagsFinal"), "MaxHeapSize", "MaxMetaspaceSize", "MaxRAMPercentage", "NewRatio",
                "MinHeapFreeRatio", "UseG1GC", "UseStringDeduplication", "ClassUnloading");
        printRows(output("-XX:+PrintFlagsInitial"), "NewRatio");
        List<String> given = new ArrayList<>(List.of(output("-XX:+PrintCommandLineFlags").split(" ")));
        given.removeIf(flag -> !flag.matches(".*(MaxHeapSize|NewRatio|SurvivorRatio|UseSerialGC).*"));
        System.out.println(given);
    }
}
