/** Statements in which new objects merge, nest, go round loops and seldom escape, and exceptions are caught nearby. */
final class ObjectScenes {
  static final String[] STEPS = {
      "#p = new Cell($i);", "#q = new Cell(#p.number + 1);", "#p = new Cell(#p.number + #q.number);", "#q = #p;", "#p = #q;",
      "{ Cell t = #p; #p = #q; #q = t; }", "#p = $b ? new Cell(i0) : new Cell(i1);", "#q = $b ? new Odd(i0) : new Cell(i1);",
      "#p = i1 == 77 ? w.cells[0] : new Cell(i1);", "#p = $b ? c2 : new Cell(i2);",
      "#p.number += $i;", "#q.small += i1;", "#p.wide = $l;", "#q.real += d0;",
      "#p.next = #q;", "#p.next = new Cell($i);", "#q.next = #q;", "#p.next = null;",
      "if (#p.next != null) #p.next.number++;", "if (#p.next != null) #q = #p.next;",
      "i2 += #p == #q ? 1 : 2;", "i3 += #p.next == #q ? 1 : 2;", "i2 += #p instanceof Odd ? 3 : #q.twist(2);",
      "if (i1 == 77) w.cell = #p;", "if (i1 % 16 == 1) w.cell = #q;", "if (i0 == 5) w.litter = #t;", "if (i1 == 3) w.litter = #b;",
      "if (i1 == 78) return #p.number;", "i2 += w.cell == #p ? 1 : 0;", "i3 += xs[i0];", "i2 += #p.locked(i1);",
      "synchronized (#p) { i3 += xs[i0]; if (i1 == 9) w.cell = #p; }", "java.lang.ref.Reference.reachabilityFence(#p);",
      "#b += i1;", "#b = $b ? 1000L : #b + 1;", "i2 += #b == (Long) 5L ? 1 : 0;",
      "#t[i1 == 77 ? i0 & 1 : 0] += #t[1];", "#t = new int[] {#t[1], $i};", "#t[1] ^= #p.number;",
      "try { i2 += w.cells[i1 & 7].number; } catch (ArrayIndexOutOfBoundsException #e) { #p.number++; }",
      "try { i2 += #p.next.number; } catch (NullPointerException #e) { i3 += i0 == 5 ? Runner.describe(#e) : 1; }",
      "try { i3 /= i1 & 3; } catch (ArithmeticException #e) { l1 += Runner.describe(#e); }",
      "try { i2 += ((Odd) #q).odd; } catch (ClassCastException #e) { if (i1 == 77) throw #e; }",
      "try { ((Object[]) w.cells)[1] = (i1 & 3) == 0 ? #t : w.cells[1]; } catch (ArrayStoreException #e) { i2 += #e.getMessage().length(); }",
      "try { i2 += new int[(i1 & 7) - 2].length; } catch (NegativeArraySizeException #e) { i3 += #e.getMessage().hashCode(); }",
      "try { i2 += Runner.even(i1); } catch (IllegalArgumentException #e) { i3 += xs[i0]; if (i1 == 77) l1 += Runner.describe(#e); }",
      "try { i2 += Runner.even(i1); } catch (IllegalArgumentException #e) { i3 += #e.getMessage().length(); }"};

  final Generator generator;

  ObjectScenes(Generator generator) { this.generator = generator; }

  String steps(int depth) {
    StringBuilder text = new StringBuilder("{\n");
    for (int count = 1 + generator.random.nextInt(4); count > 0; count--) text.append(step(depth)).append('\n');
    return text.append('}').toString();
  }

  String step(int depth) {
    if (depth == 0 || !generator.oneIn(3)) return generator.fill(generator.pick(STEPS), 1);
    if (generator.oneIn(2)) return generator.fill("if ($b) ", 1) + steps(depth - 1) + " else " + steps(depth - 1);
    String header = generator.pick("int K = 0; K < (i1 & 7); K++", "int K = 0; K < 3; K++", "int K = 4; K >= 0; K -= 2");
    return ("for (" + header + ") ").replace("K", "k" + generator.names++) + steps(depth - 1);
  }

  String scene() {
    String text = "{ Cell #p = new Cell(i0), #q = new Cell(i1); Long #b = 5L; int[] #t = {i0, 1};\n" + steps(3) + steps(2)
        + generator.pick("i2 += #p.number;", "i2 += #p.number * 3 + #q.number + #q.small; l1 += #b + #p.wide + #t[0]; d1 += #q.real;")
        + " }";
    return text.replace("#", "s" + generator.names++);
  }
}
