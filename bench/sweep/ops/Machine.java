import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/** Services of the VM: exceptions, reflection, dispatch, allocation, references and natives. */
public class Machine extends Sweep {
    interface Shape {
        int sides();
    }
    interface Marked {}
    record A() implements Shape, Marked {
        public int sides() { return 1; }
    }
    record B() implements Shape {
        public int sides() { return 2; }
    }
    record C() implements Shape, Marked {
        public int sides() { return 3; }
    }
    record D() implements Shape {
        public int sides() { return 4; }
    }
    record E() implements Shape, Marked {
        public int sides() { return 5; }
    }
    record Point(int x, int y, String name) {}
    static final class Bean implements Cloneable {
        public int value = 3;
        public long other;
        public int add(int x) { return value + x; }
        public Bean copy() throws Exception { return (Bean) clone(); }
    }
    static final RuntimeException READY = new RuntimeException("ready", null, false, false) {};
    static MethodHandle changing;

    static int fail(int depth, boolean fresh) {
        if (depth > 0) return fail(depth - 1, fresh) + 1;
        throw fresh ? new IllegalStateException("no") : READY;
    }

    static long below(int depth, Op op, int n) throws Throwable {
        return depth == 0 ? op.run(n) : below(depth - 1, op, n) + 1;
    }
    static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

    static Shape[] shapes() {
        Shape[] kinds = {new A(), new B(), new C(), new D(), new E()};
        return Arrays.stream(ints(1024, 5)).mapToObj(k -> kinds[k]).toArray(Shape[] ::new);
    }

    {
        op("throw-fresh", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try {
                    fail(3, true);
                } catch (IllegalStateException e) {
                    s++;
                }
            return s;
        });
        op("throw-deep", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try {
                    fail(60, false);
                } catch (RuntimeException e) {
                    s++;
                }
            return s;
        });
        op("throw-inlined", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try {
                    if ((i & 3) == 0) throw READY;
                    s += i;
                } catch (RuntimeException e) {
                    s++;
                }
            return s;
        });
        prepared("throw-implicit", () -> {
            Object[] some = {"a", null, "bc", "d"};
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) try {
                        s += some[i & 3].hashCode();
                    } catch (NullPointerException e) {
                        s++;
                    }
                return s;
            };
        });
        op("stack-trace", n -> below(50, m -> {
            long s = 0;
            for (int i = 0; i < m; i++) s += new Throwable().getStackTrace()[1].getMethodName().length();
            return s;
        }, n));
        op("stack-walker", n -> below(50, m -> {
            long s = 0;
            for (int i = 0; i < m; i++) s += StackWalker.getInstance().walk(f -> f.limit(3).count());
            return s;
        }, n));
        prepared("method-invoke", () -> {
            Method m = Bean.class.getMethod("add", int.class);
            Bean b = new Bean();
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += (int) m.invoke(b, i);
                return s;
            };
        });
        prepared("field-get", () -> {
            Field f = Bean.class.getField("value");
            Bean b = new Bean();
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) {
                    f.setInt(b, i);
                    s += f.getInt(b);
                }
                return s;
            };
        });
        op("class-for-name", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Class.forName("java.util.ArrayList").getModifiers();
            return s;
        });
        prepared("class-queries", () -> {
            Class<?>[] all = {String.class, int[].class, List.class, ArrayList.class};
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) {
                    Class<?> c = all[i & 3];
                    s += (Collection.class.isAssignableFrom(c) ? 1 : 0) + (c.isInterface() ? 1 : 0)
                        + (c.getSuperclass() == null ? 1 : 0) + c.getModifiers();
                }
                return s;
            };
        });
        prepared("handle-variable", () -> {
            changing =
                MethodHandles.lookup().findVirtual(Bean.class, "add", MethodType.methodType(int.class, int.class));
            Bean b = new Bean();
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += (int) changing.invokeExact(b, i);
                return s;
            };
        });
        prepared("proxy-call", () -> {
            IntUnaryOperator p = (IntUnaryOperator) Proxy.newProxyInstance(
                Machine.class.getClassLoader(), new Class<?>[] {IntUnaryOperator.class}, (o, m, a) -> (int) a[0] + 1);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += p.applyAsInt(i);
                return s;
            };
        });
        prepared("define-class", () -> {
            byte[] b = Machine.class.getResourceAsStream("Machine$Bean.class").readAllBytes();
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++)
                    s += new ClassLoader(null) {
                        Class<?> made = defineClass(null, b, 0, b.length);
                    }.made.getDeclaredFields().length;
                return s;
            };
        });
        prepared("interface-call", () -> {
            Shape[] all = shapes();
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += all[i & 1023].sides();
                return s;
            };
        });
        prepared("interface-test", () -> {
            Object[] all = shapes();
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++)
                    if (all[i & 1023] instanceof Marked) s++;
                return s;
            };
        });
        op("recursion", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += fib(20 + (i & 1));
            return s;
        });
        op("record-hash", n -> {
            long s = 0;
            Point p = new Point(1, 2, "p");
            for (int i = 0; i < n; i++) {
                Point q = new Point(i, 2, "p");
                s += q.hashCode() + (q.equals(p) ? 1 : 0);
            }
            return s;
        });
        op("allocate-small", n -> {
            Object[] ring = new Object[256];
            for (int i = 0; i < n; i++) ring[i & 255] = new Point(i, i, null);
            escape = ring;
            return n;
        });
        op("allocate-4k", n -> {
            for (int i = 0; i < n; i++) escape = new byte[4096];
            return n;
        });
        op("allocate-8m", n -> {
            for (int i = 0; i < n; i++) escape = new byte[8 << 20];
            return n;
        });
        op("allocate-matrix", n -> {
            for (int i = 0; i < n; i++) escape = new int[4][4 + (i & 3)];
            return n;
        });
        op("allocate-merged", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                Point p = (i & 4) == 0 ? new Point(i, 1, null) : new Point(2, i, null);
                s += p.x * p.y;
            }
            return s;
        });
        op("clone", n -> {
            Bean b = new Bean();
            for (int i = 0; i < n; i++) escape = b.copy();
            return n;
        });
        op("array-new-instance", n -> {
            Class<?>[] kinds = {String.class, Bean.class};
            for (int i = 0; i < n; i++) escape = Array.newInstance(kinds[i & 1], 8);
            return n;
        });
        prepared("old-to-young", () -> {
            Object[] old = new Object[4 << 20];
            int[] at = ints(1 << 20, old.length);
            return n -> {
                for (int i = 0; i < n; i++) old[at[i & (1 << 20) - 1]] = new int[2];
                return n;
            };
        });
        op("identity-hash", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += new Object().hashCode();
            sink = s;
            return n;
        });
        op("intern", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Integer.toString(i & 0xffff).intern().length();
            return s;
        });
        op("weak-map", n -> {
            Map<Object, Integer> m = new WeakHashMap<>();
            for (int i = 0; i < n; i++) m.put(new Object(), i);
            return n;
        });
        op("direct-allocate", n -> {
            for (int i = 0; i < n; i++) escape = java.nio.ByteBuffer.allocateDirect(256);
            return n;
        });
        op("nano-time", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += System.nanoTime();
            sink = s;
            return n;
        });
        op("native-call", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += StrictMath.sqrt(i) + StrictMath.IEEEremainder(i, 7);
            return (long) s;
        });
        prepared("native-array", () -> {
            byte[] in = text(12).getBytes(), out = new byte[256];
            var z = new java.util.zip.Deflater(0);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) {
                    z.setInput(in);
                    s += z.deflate(out, 0, out.length, java.util.zip.Deflater.SYNC_FLUSH);
                }
                return s;
            };
        });
        prepared("file-read", () -> {
            var f = new java.io.RandomAccessFile("data", "rw");
            f.write(bytes(4096));
            byte[] b = new byte[64];
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) {
                    f.seek(i & 1023);
                    s += f.read(b);
                }
                return s;
            };
        });
    }
}
