import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** Writes a class of random methods for each seed. Arguments: folder, first seed, count. Runner runs them. */
public class Generator {
  static final int METHODS = 25, HELPERS = 8;
  static final String PARAMETERS = "(int i0, int i1, long l0, double d0, int[] xs, Cell c0, Object o0)";
  static final String[] ARRAYS = {"int:xs", "int:w.ints", "int:ys", "long:w.longs", "byte:w.bytes", "char:w.chars",
      "short:w.shorts", "float:w.floats", "double:w.doubles"};

  final Random random;
  final List<String> counters = new ArrayList<>();
  int names;
  int callable;
  int loopDepth;

  Generator(long seed) { random = new Random(seed); }

  boolean oneIn(int n) { return random.nextInt(n) == 0; }
  String pick(String... choices) { return choices[random.nextInt(choices.length)]; }

  @SafeVarargs
  final String any(Supplier<String>... choices) { return choices[random.nextInt(choices.length)].get(); }

  /** Replaces each $i, $l, $f, $d, $b and $c with a new int, long, float, double, boolean or Cell. */
  String fill(String template, int depth) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < template.length(); at++) {
      char letter = template.charAt(at);
      text.append(letter == '$' ? expression(template.charAt(++at), depth) : letter);
    }
    return text.toString();
  }

  String index(String array) {
    if (!counters.isEmpty() && !oneIn(4)) {
      return counters.get(random.nextInt(counters.size())) + pick("", "", "", "", " + 1", " - 1", " * 2", " + (i1 & 3)");
    }
    return pick("0", "3", "$i & 31", "$i & 31", "i0", array + ".length - 1");
  }

  String element(String type) {
    List<String> names = new ArrayList<>();
    for (String array : ARRAYS) {
      String kind = array.split(":")[0];
      if (kind.equals(type) || type.equals("int") && !kind.matches("long|float|double")) names.add(array.split(":")[1]);
    }
    String array = names.get(random.nextInt(names.size()));
    return array + "[" + index(array) + "]";
  }

  String leaf(char type) {
    return switch (type) {
      case 'i' -> !counters.isEmpty() && oneIn(3) ? counters.get(random.nextInt(counters.size()))
          : pick("i0", "i1", "i2", "i3", "i2", "i3", "0", "1", "(-1)", "2", "3", "7", "8", "31", "255", "1000", "0x7fffffff", "0x80000000");
      case 'l' -> pick("l0", "l1", "l0", "l1", "0L", "(-1L)", "10L", "0xffffffffL", "0x123456789abcdefL", "Long.MIN_VALUE");
      case 'f' -> pick("f0", "f0", "0f", "1.5f", "(-0f)");
      case 'd' -> pick("d0", "d1", "d0", "d1", "0d", "0.25", "(-3d)", "1e300");
      case 'b' -> pick("i0 < 5", "i1 == 77", "i0 != i1", "(i1 & 1) == 0", "i0 >= 0", "c0 != null", "w.flag");
      default -> pick("c0", "c1", "c2", "c1", "c2", "w.cell");
    };
  }

  String expression(char type, int depth) {
    if (depth <= 0 || oneIn(5)) return leaf(type);
    String compare = pick("<", "<=", ">", ">=", "==", "!=");
    String template = switch (type) {
      case 'i' -> any(() -> "$i " + pick("+", "-", "*", "&", "|", "^", "<<", ">>", ">>>", "+", "^") + " $i",
          () -> "$i " + pick("+", "-", "*", "^") + " $i",
          () -> "$i " + pick("/", "%") + " " + pick("($i | 1)", "($i | 1)", "i1", "2", "7", "16", "1009", "(-3)"),
          () -> pick("(int) $l", "(int) $d", "(int) $f", "(byte) $i", "(char) $i", "(short) $i", "- $i", "~ $i", "$b ? $i : $i", "$b ? 1 : 0") + " + 0",
          () -> pick("Math.min($i, $i)", "Math.max($i, $i)", "Math.abs($i)", "Integer.bitCount($i)", "Long.numberOfLeadingZeros($l)",
              "Integer.numberOfTrailingZeros($i)", "Integer.rotateLeft($i, $i)", "Integer.reverseBytes($i)", "Long.compare($l, $l)",
              "Double.compare($d, $d)", "Float.floatToIntBits($f)", "xs.length", "Integer.valueOf($i).hashCode()"),
          () -> pick("$i + ($i << 2) + 7", "$i & ~ $i", "i2 & i2 - 1", "i3 & -i3", "$i * 31", "(new int[2][i1 & 3])[1].length"),
          () -> element("int"), () -> element("int"),
          () -> pick("$c.number", "$c.small + 0", "$c.twist($i)", "((Shape) $c).area($i)", "w.count", "w.shapes[$i & 3].area($i)",
              "((Odd) c0).odd", "w.apply($i, Integer::reverse)", "w.adder($i).applyAsInt($i)", "(\"s\" + $i).length()", "$c.locked($i)"));
      case 'l' -> any(() -> "$l " + pick("+", "-", "*", "&", "|", "^") + " $l", () -> "$l " + pick("<<", ">>", ">>>") + " $i",
          () -> "$l " + pick("/", "%") + " " + pick("($l | 1)", "l0", "4", "10", "1000000007L"), () -> element("long"),
          () -> pick("(long) $i", "(long) $d", "- $l", "$b ? $l : $l", "Math.max($l, $l)", "Math.multiplyHigh($l, $l)", "$c.wide",
              "w.atomic.addAndGet($l)", "(long) Long.valueOf($l)", "Runner.many($i, $l, $d, $c, $f, $l, $i, $d)"),
          () -> callable == 0 || loopDepth > 1 ? "$l" : "m" + random.nextInt(callable) + "($i & 15, $i, $l, $d, xs, $c, o0)");
      case 'f' -> any(() -> "$f " + pick("+", "-", "*", "/") + " $f", () -> element("float"),
          () -> pick("(float) $i", "(float) $d", "(float) $l", "- $f", "Math.abs($f)"));
      case 'd' -> any(() -> "$d " + pick("+", "-", "*", "/", "+", "*") + " $d", () -> element("double"),
          () -> pick("(double) $i", "(double) $f", "(double) $l", "- $d", "Math.abs($d)", "Math.sqrt($d)", "$b ? $d : $d", "$c.real",
              "Math.floor($d)", "Math.min($d, $d)", "i0 % 2.5", "$d / 8", "Math.ceil($d)", "Math.rint($d)", "Math.fma($d, $d, $d)"));
      case 'b' -> pick("$i @ $i", "$i @ $i", "$l @ $l", "$d @ $d", "$f @ $f", "$b && $b", "$b || $b", "!($b)", "$c == $c",
          "$c instanceof Odd", "$c instanceof Runnable", "(Object) xs instanceof Object[]", "Runner.isSmall($i)",
          "Integer.valueOf($i) == Integer.valueOf($i)", "Thread.holdsLock(c2)", "Shape.class.isAssignableFrom(i1 > 30 ? Shape.class : ($b ? c2 : xs).getClass())",
          "System.identityHashCode(c2) == System.identityHashCode($b ? c2 : null)").replace("@", compare);
      default -> pick("new Cell($i)", "new Cell($i)", "new Odd($i)", "new Cell($i).link($c)", "$b ? $c : $c", "$c.self()", "w.cells[$i & 3]",
          "i1 == 77 ? c0.next : c1");
    };
    return "(" + fill(template, depth - 1) + ")";
  }

  String block(int depth) {
    StringBuilder text = new StringBuilder("{\n");
    for (int count = 1 + random.nextInt(3); count > 0; count--) text.append(statement(depth)).append('\n');
    return text.append('}').toString();
  }

  String loop(Supplier<String> body) {
    String k = "k" + names++;
    String limit = pick("xs.length", "w.ints.length", "w.ints.length - 2", "(i0 & 31)", "20", "Math.min(i0 % 1000, 50)");
    // Too far for a loop without a poll. The index that leaves its array ends it.
    if (loopDepth == 0 && oneIn(10)) return "for (int K = 0; K < (i0 > 100 ? 1 << 30 : 20); K++) i2 += xs[K];".replace("K", k);
    if (loopDepth > 0) limit = pick("3", "(i1 & 7)", "18");
    String header = pick("int K = 0; K < N; K++", "int K = 0; K < N; K++", "int K = 1; K < N - 1; K++", "int K = 1; K <= N / 2; K++",
        "int K = N - 1; K >= 0; K--", "int K = N - 1; K > 0; K -= 2", "int K = i1 & 3; K < N; K += 3", "int K = 0; K < N; K += 1 + (i1 & 1)",
        "int K = 0; K != (N < 0 ? 0 : N); K++", "int K = N < 0 ? 0 : N; K-- != 0; ", "int K = 0; K < (long) N; K++", "int K = N - 1; K >= 0; K -= 1 + (i1 & 3)",
        "int K = 0x7fffffff - 21; K > 0 && K <= 0x7ffffffe + (i1 & 1); K++");
    counters.add(k);
    loopDepth++;
    String text = "for (" + header.replace("K", k).replace("N", limit) + ") " + body.get();
    loopDepth--;
    counters.remove(k);
    return text;
  }

  /** A loop with a counter of either type, a second induction variable, and an index that follows them. It may do nothing else. */
  String steppedLoop() {
    String type = pick("int", "long"), start = pick("0", "0", "i1 & 7", "2"), limit = pick("30", "xs.length / 3", "i0 % 200", "(i1 & 31)");
    String far = type.equals("int") ? "Integer.MAX_VALUE" : pick("Long.MAX_VALUE", "(1L << 48)", "Integer.MAX_VALUE + 9L");
    String header = pick("K = S; K < N; K++", "K = S; K < N; K++", "K = S; K <= N; K += 2", "K = S; K < N; K += i1 % 5 | 1", "K = N; K > S; K--", "K = N; K >= S; K -= 3",
        "K = S; K + 2 < N; K += 3", "K = S; K != N; K++", "K = S; K < N; K += i0 | 1", "K = F - 25; K < F - (i1 & 1); K++", "K = F - 25; K < F - (i1 & 3); K += 3",
        "K = -F + 25; K > -F - (i1 & 1); K -= 2");
    // More iterations than one strip has.
    if (loopDepth == 0 && callable == HELPERS && oneIn(25)) return ("for (" + type + " K = 0; K < 33333; K++) " + pick("i2 += K ^ i1;", "i3 = i3 * 3 + (int) K;")).replace("K", "k" + names++);
    String index = pick("K", "J", "K * 3", "K * (i1 & 3)", "K * (i1 % 3) + 30", "80 - K", "K + J", "J - K", "(K >> 1) + i0", "K * 0x40000000 + 1", "(K << 1) - (i0 >> 9)",
        "(long) (int) (K + i1)", "Math.addExact(K, i0)", "Math.multiplyExact((long) K, i1 & 3)");
    String body = pick("", "", "i2 += xs[(int) (X)];", "w.longs[(int) (X)] += K;", "l1 += java.util.Objects.checkIndex(X, 95L);", "i3 += w.direct.getInt((int) (X) * 4);",
        "w.heap.putShort((int) (X), (short) K);", "if (X < 0 || X >= 95) return K; i2++;", "if ((X & 1) != 0 && i1 == 77) break;", "i3 = w.ints[(int) (X)];",
        "if (i1 == 77) break; i2 += c0.number;", "if (first) i3 *= 5; else i3++; first = false;");
    // Those that may never end are stopped.
    boolean mayRunAway = header.matches(".*(!=|\\| 1|F.*[23]$).*");
    String text = "{ boolean first = true; " + type + " K, J = " + pick("0", "i0", "90") + "; for (" + header + ", J += " + pick("1", "2", "-1", "i1 % 3") + ") { "
        + (mayRunAway ? pick("i2 += xs[(int) K];", "if (++w.fuel % 64 == 0) break;") : "") + body + " } l1 += K * 7 + J; }";
    return text.replaceAll("\\bX\\b", "(" + index + ")").replaceAll("\\bS\\b", "(" + start + ")").replaceAll("\\bN\\b", limit).replaceAll("\\bF\\b", "(" + far + ")")
        .replaceAll("\\b(K|J|first)\\b", "$1" + names++);
  }

  /** Accesses of a value V, each with a test that makes it safe. */
  static final String[][] GUARDED = {
      // The type of V, its value, whether the test will pass, and an access.
      {"Holder", "(Holder) o0", "o0 instanceof Holder", "w.kept = V.content;"},
      {"Holder", "(Holder) o0", "w.kind == 0", "w.kept = V.content; i2 += V.number;"},
      {"Holder", "Holder.class.cast(o0)", "w.kind == 0", "w.kept = V.content;"},
      {"Holder", "Runner.asHolder(o0)", "w.kind == 0", "w.kept = V.content();"},
      {"Holder", "Runner.throughHandle(o0)", "w.kind == 0", "w.kept = V.content;"},
      {"Holder", "((Holder[]) w.anything)[0]", "w.kind == 0", "w.kept = V.content;"},
      {"Holder", "(w.held = (Holder) o0)", "w.kind == 0", "w.kept = w.held.content;"},
      {"Object[]", "(Object[]) w.anything", "w.kind < 2", "w.kept = V[0];"},
      {"Object[]", "(Object[]) w.anything", "w.anything instanceof Object[]", "V[0] = o0;"},
      {"Holder", "Runner.caught(w.thrown)", "w.kind == 0", "w.kept = V == null ? null : V.content;"},
      {"Cell", "Runner.asCell(c0)", "c0 != null", "i2 += V.twist(1); w.kept = V.kept();"},
      {"Cell", "Runner.asCell(new Object[] {c0}[0])", "c0 instanceof Shape", "w.kept = V.kept();"},
      {"Cell", "c0", "c0 != null", "i2 += V.number;"},
      {"Cell", "c0", "c0 instanceof Odd", "i2 += V.twist(3) + V.area(2);"},
      {"int", "i0", "i0 >= 0 && i0 < w.cells.length", "w.kept = w.cells[V];"},
      {"int", "i0", "i0 >= 0 && i0 < w.ints.length", "i3 += w.ints[V];"},
      {"int", "i1", "i1 != 0", "i3 += i0 / V;"},
      {"long", "l0", "l0 != 0", "l1 += i0 % V;"}};

  /** A loop in which nothing changes the access, but only some rounds make the test. Objects move meanwhile. */
  String guardedLoop() {
    String[] row = GUARDED[random.nextInt(GUARDED.length)];
    String v = "v" + names++, k = "k" + names++;
    String shape = pick(
        "T V; if (!(P)) continue; if (K % 5 == 0) { V = G; i2++; } else if (K % 5 == 1) { V = G; i3++; } else continue; U",
        "int pick = K % 5 | (w.kind == 0 ? 0 : 4); T V; if (pick == 0) { V = G; i2++; } else if (pick == 1) { V = G; i3++; } else continue; U",
        "if (P) { T V = G; U }",
        "if (K > 3 && P) { T V = G; U } else i2++;",
        "if (!(P)) break; T V = G; U",
        "T V; if ((K & 1) == 0) { if (!(P)) continue; V = G; } else { if (!(P)) continue; V = G; i3++; } U",
        "if (P) for (int inner = 0; inner < 3; inner++) { T V = G; U }",
        "try { T V = G; U } catch (RuntimeException failed) { i2 += 7; }");
    String body = shape.replace("U", row[3]).replaceAll("\\bT\\b", row[0]).replaceAll("\\bG\\b", row[1]).replaceAll("\\bP\\b", row[2])
        .replaceAll("\\bV\\b", v).replaceAll("\\bK\\b", k).replace("pick", "pick" + k).replace("inner", "inner" + k).replace("failed", "failed" + k);
    String allocation = pick("w.litter = new int[2];", "w.litter = new Cell(K);", "w.litter = new Large(new Cell(K));", "").replace("K", k);
    return pick("", "if (o0 != null) ", "if (o0 != null) ") + "for (int K = 0; K < 25; K++) { ".replace("K", k) + allocation + " " + body + " }";
  }

  String simpleStatement() {
    return fill(any(() -> pick("i2", "i3") + pick(" = ", " += ", " ^= ") + "$i;", () -> pick("i2", "i3") + " += $i;",
        () -> pick("l1 += $l;", "l1 = $l;", "d1 = $d;", "d1 += $d;", "f0 = $f;", "c1 = $c;", "{ int t = i2; i2 = i3; i3 = t; }"),
        () -> any(() -> element("long") + " = $l;", () -> element("double") + " = $d;", () -> element("int") + " += $i;", () -> element("float") + " = $f;"),
        () -> pick("$c.number = $i;", "c2.number += $i;", "c2.small = (byte) $i;", "c2.wide = $l;", "c2.real = $d;", "c2.next = $c;", "w.count += $i;"),
        () -> pick("if (i1 == 77) w.cell = $c;", "if ($b) w.cells[$i & 3] = $c;", "if ($b) w.flag ^= true;", "if (i1 == 78) ((Object[]) w.cells)[0] = xs;",
            "if (i0 == 3) Runner.keep(c2);", "if (i1 > 1000) return $l;", "if (i1 == 79) throw new IllegalStateException(\"at \" + $i);",
            "if ((i0 & 7) == 2) throw Runner.FAILURE;", "{ int[] t = {$i, $i, 5}; t[1] += $i; i2 += t[0] ^ t[1]; }", "World.NUMBER.set(c2, (int) World.NUMBER.get($c) + c2.number);", "i3 += new int[i1 & 63 | i0 >> 31].length;",
            "System.arraycopy(xs, i0 & 7, w.ints, i1 & 7, i0 & 15);", "System.arraycopy(w.cells, i0 & 1, w.cells, i1 & 1, 3);",
            "if ($b) w.large = new Large($c);", "i2 += w.large.number();", "ys = $b ? xs : w.ints;", "if (i1 % 3 == 0) ys = w.ints.clone();", "{ Integer t = (int) $i; i2 += $i; i3 += t; if (i1 == 77) w.flag = t == (Integer) 3; }")), 3);
  }

  String statement(int depth) {
    if (depth == 0 || oneIn(3)) return loopDepth > 0 && oneIn(12) ? fill("if ($b) " + pick("break;", "continue;"), 2) : simpleStatement();
    return any(() -> fill("if ($b) ", 2) + block(depth - 1) + (oneIn(2) ? "" : " else " + block(depth - 1)),
        () -> loopDepth > 1 ? simpleStatement() : loop(() -> block(depth - 1)),
        () -> loopDepth > 1 ? simpleStatement() : loop(this::simpleStatement),
        () -> loopDepth > 0 ? simpleStatement() : new VectorLoops(this).loop(),
        () -> loopDepth > 0 ? simpleStatement() : guardedLoop(),
        () -> loopDepth > 0 ? simpleStatement() : new ObjectScenes(this).scene(),
        () -> loopDepth > 1 ? simpleStatement() : steppedLoop(),
        () -> "try " + block(depth - 1) + pick(" catch (RuntimeException #) ", " catch (ArithmeticException | IllegalStateException #) ", " finally ").replace("#", "e" + names++) + block(depth - 1),
        () -> "synchronized (" + pick("c2", "c2", "c0", "w", "new Object()") + ") " + block(depth - 1),
        () -> {
          StringBuilder text = new StringBuilder(fill("switch ($i & 15) {\n", 1));
          for (int key = 0, step = oneIn(2) ? 1 : 4; key < 12; key += 1 + random.nextInt(2) * step) {
            text.append("case ").append(key).append(": ").append(simpleStatement()).append(oneIn(4) ? "\n" : " break;\n");
          }
          return text.append("default: i2++; }").toString();
        });
  }

  String generate(String name) {
    StringBuilder text = new StringBuilder("public class " + name + " {\nstatic final World w = Runner.WORLD;\n");
    for (int number = 0; number < METHODS; number++) {
      boolean isHelper = number < HELPERS;
      callable = isHelper ? number / 4 : HELPERS;
      text.append("public static ").append(oneIn(8) ? "synchronized " : "").append("long m").append(number).append(PARAMETERS).append(" {\n");
      text.append("int i2 = i0 * 3, i3 = 1; long l1 = 5; float f0 = i1; double d1 = 1; int[] ys = w.others; Cell c1 = c0, c2 = new Cell(i1);\n");
      for (int count = isHelper ? 1 : 1 + random.nextInt(4); count > 0; count--) text.append(statement(isHelper ? 1 : 3)).append('\n');
      text.append("return i2 * 31L + i3 ^ l1 + Double.doubleToLongBits(d1 + f0) + c2.number + c2.small + c2.wide;\n}\n");
    }
    return text.append("}\n").toString();
  }

  public static void main(String[] args) throws Exception {
    for (long seed = Long.parseLong(args[1]), end = seed + Long.parseLong(args[2]); seed < end; seed++) {
      Files.writeString(Path.of(args[0], "Seed" + seed + ".java"), new Generator(new Random(seed).nextLong()).generate("Seed" + seed));
    }
  }
}
