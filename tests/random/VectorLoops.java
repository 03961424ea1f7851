import java.util.ArrayList;
import java.util.List;

/** Writes a loop that a vector unit could run, or nearly: with branches, exits, reductions, buffers, and memory that overlaps. */
final class VectorLoops {
  final Generator generator;
  final String counter, second;
  final String type;
  final boolean isLong, usesBuffers;

  VectorLoops(Generator generator) {
    this.generator = generator;
    counter = "k" + generator.names++;
    second = "j" + generator.names++;
    type = pick("int", "int", "long", "byte", "char", "short", "float", "double");
    isLong = generator.oneIn(6);
    usesBuffers = generator.oneIn(4);
  }

  String pick(String... choices) { return generator.pick(choices); }
  static boolean isFloating(String type) { return type.matches("float|double"); }

  String index() {
    if (generator.oneIn(12)) return pick(second, second, "i1 & 63");
    return "(int) " + counter + pick("", "", "", "", "", "", " + 1", " - 1", " + (i1 & 1)", " + (i1 & 7)", " + 9");
  }

  String element(String type) {
    List<String> arrays = new ArrayList<>();
    for (String array : Generator.ARRAYS) {
      if (array.startsWith(type)) arrays.add(array.split(":")[1]);
    }
    return pick(arrays.toArray(String[]::new)) + "[" + index() + "]";
  }

  /** The start of a call that gets or puts a value of the type, or null if there is none. Floats stay out, since the bits of a NaN may differ. */
  String bufferAccess(String verb, String type) {
    if (!usesBuffers || isFloating(type) || generator.oneIn(3)) return null;
    if (type.equals("byte")) return pick("w.direct.", "w.shifted.", "w.heap.") + verb + "(" + index();
    if (type.equals("int") && generator.oneIn(3)) return "w.view." + verb + "(" + index();
    int size = type.equals("long") ? 8 : type.equals("int") ? 4 : 2;
    String buffer = size == 8 ? "w.direct." : pick("w.direct.", "w.direct.", "w.shifted.", "w.apart.");
    return buffer + verb + Character.toUpperCase(type.charAt(0)) + type.substring(1) + "((" + index() + ") * " + size;
  }

  String leaf(String type) {
    if (generator.oneIn(4)) return isFloating(type) ? pick("f0", "0.5f", type.equals("double") ? "d0" : "2f", "(-0f)") : pick("i0", "i1", "3", "200", counter, second);
    String from = generator.oneIn(6) ? pick("int", "long", "byte", "char", "short", "float", "double") : type;
    String call = bufferAccess("get", from);
    String value = call != null ? call + ")" : element(from);
    return isFloating(from) == isFloating(type) ? value : "(" + type + ") " + value;
  }

  String test() {
    String compared = generator.oneIn(4) ? pick("int", "byte", "char", "double") : type;
    String test = value(compared, generator.oneIn(4) ? 1 : 0) + pick(" < ", " <= ", " > ", " >= ", " == ", " != ") + value(compared, 0);
    return generator.oneIn(6) ? "(" + test + pick(" && ", " || ") + test() + ")" : generator.oneIn(6) ? "!(" + test + ")" : test;
  }

  String value(String type, int depth) {
    if (depth == 0) return leaf(type);
    String form = isFloating(type)
        ? pick("@ + #", "@ - #", "@ * #", "@ / #", "- @", "Math.abs(@)", "Math.sqrt(@)", "Math.min(@, #)", "Math.max(@, #)", "Math.floor(@)", "Math.fma(@, #, @)",
            "(float) @", "? @ : #")
        : pick("@ + #", "@ - #", "@ * #", "@ & #", "@ | #", "@ ^ #", "@ + #", "@ << 3", "@ >> 5", "@ >>> 7", "@ << i1", "@ >> i1", "@ >>> #", "@ >> #", "(byte) @",
            "(char) @", "(short) @", "(long) @", "(@ & 255) >> 1", "Math.max(@, #)", "Math.min(@, #)", "Math.abs(@)", "- @", "@ / 7", "? @ : #", "? @ : #",
            "Long.bitCount(@)", "Integer.numberOfLeadingZeros((int) @)", "Long.numberOfTrailingZeros(@)", "Integer.rotateLeft((int) @, i1)",
            "Long.rotateLeft(@, 9)", "Long.reverseBytes(@)", "Character.reverseBytes((char) @)");
    String condition = form.startsWith("?") ? test() + " " : "";
    return "(" + condition + form.replace("@", value(type, depth - 1)).replace("#", value(type, depth - 1)) + ")";
  }

  String statement(int depth) {
    if (depth > 0 && generator.oneIn(3)) return "if (" + test() + ") { " + statement(depth - 1) + " }" + (generator.oneIn(2) ? "" : " else { " + statement(depth - 1) + " }");
    String value = value(type, generator.random.nextInt(3));
    if (generator.oneIn(3)) {
      return pick("i2 += #;", "l1 += #;", "i3 ^= (int) #;", "i2 = Math.max(i2, (int) #);", "d1 += #;", "i3 -= #;", "i2++;", "l1 *= (long) # | 1;", "d1 = Math.min(d1, #);",
          "f0 = Math.max(f0, (float) #);", "l1 = Math.min(l1, (long) #);", "{ int t = (int) #; if (t > i3) i3 = t; }", "i3 = (int) #;", "i2 += i2 >> 9 ^ (int) #;").replace("#", value);
    }
    String call = bufferAccess("put", type);
    return call != null ? call + ", (" + type + ") " + value + ");" : element(type) + " = (" + type + ") " + value + ";";
  }

  String loop() {
    StringBuilder body = new StringBuilder();
    if (generator.oneIn(6)) body.append("if (" + test() + " && " + leaf("int") + " % 16 == 3) " + pick("break;", "return " + counter + ";"));
    for (int count = generator.oneIn(3) ? 2 : 1; count > 0; count--) body.append(statement(2));
    String end = pick("xs.length - 9", "89", "89", "30 + i0 % 64");
    String header = generator.oneIn(5) ? "K = " + end + "; K > 0; K--, J--" : pick("K = 1; K < " + end + "; K++, J++", "K = 1; K <= " + end + "; K++, J += " + pick("1", "1", "i1"));
    return ("{ int J = " + (header.endsWith("J--") ? "95" : "i1 & 3") + "; for (" + (isLong ? "long " : "int ") + header).replace("K", counter).replace("J", second)
        + ") { " + body + " } }";
  }
}
