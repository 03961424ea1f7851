import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.ToolProvider;

/**
 * Runs one program again and again with one cache, and changes something before each run. It must print what the
 * interpreter prints without a cache, and just the methods that the change touches must be compiled again.
 */
public class CachedCode {
  static final String SUBJECT = """
      import java.lang.invoke.*;
      import java.net.*;
      import java.nio.file.Path;
      import java.util.function.*;

      public class Subject {
        static final int FACTOR = Integer.getInteger("factor", 3);
        static final long SEED = Long.getLong("seed", 1);
        static final Object LEFT = new Object(), RIGHT = Boolean.getBoolean("same") ? LEFT : new Object();
        static final int[] TABLE = new int[Integer.getInteger("length", 8)];
        static final Shape CONSTANT = Boolean.getBoolean("square") ? new Square() : new Circle();
        static final MutableCallSite SITE = new MutableCallSite(find(System.getProperty("target", "twice")));
        static final MethodHandle INVOKER = SITE.dynamicInvoker();
        static final boolean USES_LAZY = !Boolean.getBoolean("skip");

        interface Shape { int sides(); }
        static class Circle implements Shape { public int sides() { return 0; } }
        static class Square implements Shape { public int sides() { return 4; } }
        static class Base { int value() { return 1; } }
        static class Derived extends Base { int value() { return 2; } }
        static class Lazy {
          static int count;
          static { System.out.println("out Lazy is initialized"); }
        }

        static int twice(int n) { return 2 * n; }
        static int thrice(int n) { return 3 * n; }
        static MethodHandle find(String name) {
          try {
            return MethodHandles.lookup().findStatic(Subject.class, name, MethodType.methodType(int.class, int.class));
          } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
          }
        }

        static int hotBody(int n) { return Library.scale(n); }
        static int hotLayout(Point point) { return point.x * 7 + point.y; }
        static int hotFactor(int n) { return n * FACTOR; }
        static int hotSeed(int n) { return (int) (n ^ SEED); }
        static int hotIdentity(int n) { return LEFT == RIGHT ? n : -n; }
        static int hotLength(int n) { return n % TABLE.length; }
        static int hotObject(int n) { return n + CONSTANT.sides(); }
        static int hotOverride(Base base) { return base.value(); }
        static int hotInitialized(boolean uses) { return uses ? ++Lazy.count : 0; }
        static int hotCallSite(int n) throws Throwable { return (int) INVOKER.invokeExact(n); }
        static int hotLambda(IntUnaryOperator operator, int n) { return operator.applyAsInt(n); }
        static int hotKind(Object thing) { return thing instanceof Runnable ? 1 : thing instanceof Number ? 2 : 3; }
        static int hotInherited(Heir heir) { return heir.worth(); }
        static int hotBits(int n) { return Integer.bitCount(n) + Integer.numberOfLeadingZeros(n); }
        static int hotAssertion(int n) { assert n % 100 != 0; return n; }
        static int hotAccess(boolean uses) { return uses ? Guarded.open() : 0; }

        // Its object is made only if it deoptimizes.
        static int hotEscape(int n) {
          int[] pair = {n, n + 1};
          if (n == 19_999) return java.util.Arrays.hashCode(pair);
          return pair[0] + pair[1];
        }

        static long hotLoop() {
          long sum = 0;
          for (int i = 0; i < 100_000; i++) sum += new StringBuilder().append(i % 10).length() + i;
          return sum;
        }

        interface Work { int run(int n) throws Throwable; }

        static void repeat(String name, Work work) {
          long sum = 0;
          for (int n = 0; n < 20_000; n++) {
            try {
              sum = sum * 31 + work.run(n);
            } catch (Throwable thrown) {
              sum = sum * 31 + thrown.getClass().getName().hashCode();
            }
          }
          System.out.println("out " + name + " " + sum);
        }

        public static void main(String[] args) throws Exception {
          // Moves all that is loaded later.
          for (String name : System.getProperty("load", "java.lang.Object").split(",")) Class.forName(name);
          repeat("body", n -> hotBody(n));
          Point point = new Point();
          repeat("layout", n -> hotLayout(point));
          repeat("factor", n -> hotFactor(n));
          repeat("seed", n -> hotSeed(n));
          repeat("identity", n -> hotIdentity(n));
          repeat("length", n -> hotLength(n));
          repeat("object", n -> hotObject(n));
          Base early = Boolean.getBoolean("derived") ? new Derived() : new Base();
          repeat("override", n -> hotOverride(early));
          Base late = Boolean.getBoolean("late") ? new Derived() : new Base();
          repeat("late override", n -> hotOverride(late));
          repeat("initialized", n -> hotInitialized(USES_LAZY));
          System.out.println("out " + hotInitialized(true));
          repeat("call site", n -> hotCallSite(n));
          if (Boolean.getBoolean("retarget")) SITE.setTarget(find("thrice"));
          repeat("new target", n -> hotCallSite(n));
          IntUnaryOperator operator = n -> n + 5;
          repeat("lambda", n -> hotLambda(operator, n));
          Guarded.touch();
          boolean opens = !Boolean.getBoolean("closed");
          repeat("access", n -> hotAccess(opens || n > 15_000));
          Heir heir = new Heir();
          repeat("kind", n -> hotKind(heir));
          repeat("inherited", n -> hotInherited(heir));
          repeat("bits", n -> hotBits(n));
          repeat("assertion", n -> hotAssertion(n));
          repeat("escape", n -> hotEscape(n));
          System.out.println("out " + hotLoop());
          for (String folder : System.getProperty("plugins", "one").split(",")) {
            var loader = new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()});
            var plugin = (IntUnaryOperator) loader.loadClass("Plugin").getConstructor().newInstance();
            repeat("plugin", plugin::applyAsInt);
          }
        }
      }
      """;
  static final String LIBRARY = "class Library { static int scale(int n) { return n * %d; } }";
  static final String POINT = "class Point { %s int x = 1, y = 2; }";
  static final String GUARDED = "class Guarded { static void touch() {} %s static int open() { return 1; } }";
  static final String ANCESTOR = "class Ancestor %s { public void run() {} int worth() { return 1; } }";
  static final String PARENT = "class Parent extends Ancestor { %s }";
  static final String PLUGIN = """
      public class Plugin implements java.util.function.IntUnaryOperator {
        static int calls;
        static int hotPlugin(int n) { return Helper.shift(n) + ++calls; }
        public int applyAsInt(int n) { return hotPlugin(n); }
      }
      class Helper { static int shift(int n) { return n << %d; } }
      """;

  static void compile(String folder, String name, String source) throws IOException {
    Path file = Files.writeString(Files.createDirectories(Path.of("sources")).resolve(name + ".java"), source);
    int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, "-cp", folder, "-d", folder, file.toString());
    if (status != 0) throw new AssertionError(name);
  }

  static List<String> run(String[] options, String... more) throws Exception {
    List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(List.of(options));
    command.addAll(List.of(more));
    command.addAll(List.of("-cp", "classes", "Subject"));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<String> lines = new String(process.getInputStream().readAllBytes()).lines().toList();
    if (process.waitFor() != 0) throw new AssertionError(String.join("\n", lines));
    return lines;
  }

  static List<String> output(List<String> lines) {
    return lines.stream().filter(line -> line.startsWith("out ")).toList();
  }

  static void report(String change, String... options) throws Exception {
    List<String> lines = run(options, "-XX:RunCacheDir=cache", "-XX:+RunCacheMerge", "-Xbatch", "-XX:+PrintCompilation",
        "-XX:CompileCommand=dontinline,*::hot*");
    List<String> expected = output(run(options, "-Xint", "-XX:-UseRunCache"));
    if (!output(lines).equals(expected)) throw new AssertionError(change + ": " + output(lines) + " and not " + expected);

    Map<String, String> histories = new TreeMap<>();
    for (String line : lines) {
      String[] halves = line.split(" 4  +\\w+::hot", 2);
      if (halves.length < 2) continue;
      String event = line.endsWith("from the cache") ? "cached" : line.endsWith("bytes)") ? "compiled" : "dropped";
      histories.merge(halves[1].substring(0, halves[1].indexOf(' ')), event, (a, b) -> a + " " + b);
    }
    int all = histories.size();
    // These two always end by deoptimizing.
    histories.entrySet().removeIf(row -> row.getValue().equals(row.getKey().matches("Escape|Loop") ? "cached dropped" : "cached"));
    int cached = all - histories.size();
    System.out.println(change + ": " + cached + " of " + all + " cached" + (cached > 0 && cached < all ? ", " + histories : ""));
  }

  public static void main(String[] args) throws Exception {
    compile("classes", "Library", LIBRARY.formatted(5));
    compile("classes", "Point", POINT.formatted(""));
    compile("classes", "Guarded", GUARDED.formatted(""));
    compile("classes", "Ancestor", ANCESTOR.formatted(""));
    compile("classes", "Parent", PARENT.formatted(""));
    compile("classes", "Heir", "class Heir extends Parent {}");
    compile("classes", "Subject", SUBJECT);
    compile("one", "Plugin", PLUGIN.formatted(1));
    compile("two", "Plugin", PLUGIN.formatted(2));

    report("first run");
    report("nothing");
    report("other addresses", "-Dload=java.util.concurrent.Phaser,java.sql.Date,Subject$Square");
    report("a static final", "-Dfactor=1");
    report("both values are kept", "-Dfactor=1");
    for (int i = 0; i < 2; i++) report("a value that may be a secret", "-Dlength=4711");
    report("two constants are one object", "-Dsame=true");
    report("the length of an array", "-Dlength=9");
    report("the class of a constant", "-Dsquare=true");
    report("a call site's target", "-Dtarget=thrice");
    report("the target changes later", "-Dretarget=true");
    report("a subclass comes later", "-Dlate=true");
    report("the subclass is there at once", "-Dderived=true");
    report("a class is initialized late", "-Dskip=true");
    report("two loaders with the same classes", "-Dplugins=one,one");
    report("a loader with another helper", "-Dplugins=one,two");
    for (int seed : new int[] {0, 4711, 4712, 4713}) report("a value that is new in each run", "-Dseed=" + seed);

    compile("classes", "Library", LIBRARY.formatted(6));
    report("an inlined body");
    compile("classes", "Point", POINT.formatted("int before = 9;"));
    report("the offset of a field");
    compile("classes", "Guarded", GUARDED.formatted("private"));
    report("a method that may no longer be called", "-Dclosed=true");
    compile("classes", "Guarded", GUARDED.formatted(""));
    compile("classes", "Ancestor", ANCESTOR.formatted("implements Runnable"));
    report("an ancestor gains an interface");
    compile("classes", "Parent", PARENT.formatted("int worth() { return 2; }"));
    report("a class between gains a method");

    report("assertions", "-ea");
    report("another barrier", "-XX:+UseSerialGC");
    report("the same barrier", "-XX:+UseParallelGC");
    report("a plainer processor", "-XX:UseAVX=0");
    report("no inlining", "-XX:-Inline");
  }
}
