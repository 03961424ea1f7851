import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Which tiers each option lets a method reach, as -XX:+PrintCompilation tells it, and what the optimizer saves. */
public class CompilerModes {
  record Pair(int first, int second) {}

  static Object kept;

  static int callee(Pair pair) { return pair.first + pair.second; }

  static int caller(int number) {
    Pair pair = new Pair(number, (Integer) (number + 1000));
    int sum = callee(pair);
    if (number % 16 != 0) return sum;
    kept = pair;
    return 0;
  }

  static void work() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long bytes = 0;
    for (int round = 0; round < 3; round++) {
      bytes = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 16_000; i++) caller(i);
      bytes = threads.getCurrentThreadAllocatedBytes() - bytes;
    }
    System.out.println("bytes " + bytes / 16_000);
  }

  static void report(String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xbatch", "-XX:+PrintCompilation"));
    command.addAll(List.of(options));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "CompilerModes", "work"));
    TreeSet<String> levels = new TreeSet<>();
    String bytes = "";
    for (String line : new String(new ProcessBuilder(command).start().getInputStream().readAllBytes()).split("\n")) {
      if (line.contains("CompilerModes::caller (")) levels.add(line.trim().split(" +")[2]);
      if (line.startsWith("bytes")) bytes = line;
    }
    System.out.println(List.of(options) + ": levels " + levels + ", " + bytes);
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      work();
      return;
    }
    report();
    report("-server");
    report("-client");
    report("-XX:TieredStopAtLevel=1");
    report("-XX:TieredStopAtLevel=0");
    report("-XX:CompileCommand=exclude,CompilerModes::caller");
    report("-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude *Modes call*");
    report("-XX:CompileCommand=dontinline,CompilerModes.callee(LCompilerModes$Pair;)I");
    report("-XX:DisablePasses=scalar-replacement");
    report("-XX:-DoEscapeAnalysis");
    report("-XX:CompileCommand=compileonly,CompilerModes::work");
    report("-XX:CompileOnly=CompilerModes");
    report("-XX:MaxInlineSize=0", "-XX:FreqInlineSize=0");
    report("-XX:MaxInlineSize=0", "-XX:FreqInlineSize=0", "-XX:CompileCommand=inline,*::*");
  }
}
