import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a class of the same program in another VM of the same JDK. */
public class ChildVm {
    /** Gives the lines of its standard output. The options are separated by spaces. */
    public static List<String> run(String options, Class<?> main) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(options.split(" ")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        List<String> lines = new String(process.getInputStream().readAllBytes()).lines().toList();
        if (process.waitFor() != 0) throw new AssertionError(options + " failed after " + lines);
        return lines;
    }
}
