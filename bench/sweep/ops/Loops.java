import java.nio.*;
import java.util.*;

/** Loops over arrays and buffers, and arithmetic. */
public class Loops extends Sweep {
    static final int N = 4096;

    {
        prepared("select", () -> {
            int[] a = ints(N, 1000), b = new int[N];
            return n -> {
                for (int r = 0; r < n; r++)
                    for (int i = 0; i < N; i++) b[i] = a[i] > 500 ? a[i] : 0;
                return b[7];
            };
        });
        prepared("count-matches", () -> {
            byte[] a = bytes(N);
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++) {
                    int c = 0;
                    for (byte x : a)
                        if (x == 10) c++;
                    s += c;
                }
                return s;
            };
        });
        prepared("max-int", () -> {
            int[] a = ints(N, 1 << 30);
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++) {
                    int m = r;
                    for (int x : a) m = Math.max(m, x);
                    s += m;
                }
                return s;
            };
        });
        prepared("max-double", () -> {
            double[] a = doubles(N);
            return n -> {
                double s = 0;
                for (int r = 0; r < n; r++) {
                    double m = 0;
                    for (double x : a) m = Math.max(m, x);
                    s += m;
                }
                return (long) (s * 1e6);
            };
        });
        prepared("clamp-float", () -> {
            float[] a = new float[N], b = new float[N];
            for (int i = 0; i < N; i++) a[i] = i * 7919 % 200 - 100;
            return n -> {
                for (int r = 0; r < n; r++)
                    for (int i = 0; i < N; i++) b[i] = Math.min(50f, Math.max(0f, a[i]));
                return (long) b[9];
            };
        });
        prepared("xor-bytes", () -> {
            byte[] a = bytes(N), b = new byte[N];
            return n -> {
                for (int r = 0; r < n; r++)
                    for (int i = 0; i < N; i++) b[i] ^= a[i];
                return b[7];
            };
        });
        prepared("dot-shorts", () -> {
            short[] a = new short[N];
            for (int i = 0; i < N; i++) a[i] = (short) (i * 31);
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++) {
                    int d = 0;
                    for (int i = 0; i < N; i++) d += a[i] * a[i];
                    s += d;
                }
                return s;
            };
        });
        prepared("multiply-longs", () -> {
            long[] a = new long[N], b = new long[N];
            Arrays.setAll(a, i -> i * 0x9E3779B97F4A7C15L);
            return n -> {
                for (int r = 0; r < n; r++)
                    for (int i = 0; i < N; i++) b[i] = a[i] * 0x2545F4914F6CDD1DL ^ a[i] >>> 29;
                return b[7];
            };
        });
        prepared("int-to-double", () -> {
            int[] a = ints(N, 1000);
            double[] b = new double[N];
            return n -> {
                for (int r = 0; r < n; r++)
                    for (int i = 0; i < N; i++) b[i] = a[i] * 0.5;
                return (long) b[7];
            };
        });
        prepared("stencil", () -> {
            double[] a = doubles(N), b = new double[N];
            return n -> {
                for (int r = 0; r < n; r++)
                    for (int i = 1; i < N - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) * 0.33;
                return (long) (b[7] * 1e6);
            };
        });
        prepared("matrix-multiply", () -> {
            double[][] a = new double[128][], c = new double[128][128];
            Arrays.setAll(a, i -> doubles(128));
            return n -> {
                for (int r = 0; r < n; r++)
                    for (int i = 0; i < 128; i++)
                        for (int k = 0; k < 128; k++) {
                            double x = a[i][k];
                            for (int j = 0; j < 128; j++) c[i][j] += x * a[k][j];
                        }
                return (long) c[3][3];
            };
        });
        prepared("edit-distance", () -> {
            char[] a = text(60).toCharArray(), b = text(61).toCharArray();
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++) {
                    int[][] d = new int[a.length + 1][b.length + 1];
                    for (int i = 1; i <= a.length; i++)
                        for (int j = 1; j <= b.length; j++)
                            d[i][j] = Math.min(Math.min(d[i - 1][j], d[i][j - 1]) + 1,
                                d[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
                    s += d[a.length][b.length];
                }
                return s;
            };
        });
        prepared("long-index", () -> {
            int[] a = ints(N, 1000);
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++)
                    for (long i = 0; i < a.length; i++) s += a[(int) i];
                return s;
            };
        });
        prepared("bit-count", () -> {
            long[] a = new Random(1).longs(N).toArray();
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++)
                    for (long x : a) s += Long.bitCount(x);
                return s;
            };
        });
        prepared("binary-search", () -> {
            int[] a = ints(1 << 16, 1 << 30), keys = ints(N, 1 << 30);
            Arrays.sort(a);
            return n -> {
                long s = 0;
                for (int i = 0; i < n; i++) s += Arrays.binarySearch(a, keys[i & N - 1]);
                return s;
            };
        });
        prepared("sort-ints", () -> {
            int[] a = ints(50_000, 1 << 30);
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++) {
                    int[] b = a.clone();
                    Arrays.sort(b);
                    s += b[9];
                }
                return s;
            };
        });
        prepared("direct-buffer", () -> {
            ByteBuffer b = ByteBuffer.allocateDirect(N * 4).order(ByteOrder.nativeOrder());
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++) {
                    for (int i = 0; i < N; i++) b.putInt(i * 4, i + r);
                    for (int i = 0; i < N; i++) s += b.getInt(i * 4);
                }
                return s;
            };
        });
        prepared("heap-buffer", () -> {
            ByteBuffer b = ByteBuffer.wrap(bytes(N * 4));
            return n -> {
                long s = 0;
                for (int r = 0; r < n; r++) {
                    b.clear();
                    while (b.remaining() >= 10) s += b.getLong() + b.getShort();
                }
                return s;
            };
        });
        prepared("switch-machine", () -> {
            int[] code = ints(64, 8);
            return n -> {
                long a = 1, b = 2;
                for (int i = 0; i < n; i++) switch (code[i & 63]) {
                        case 0 -> a += b;
                        case 1 -> a ^= b << 3;
                        case 2 -> b = a >>> 5;
                        case 3 -> a *= 31;
                        case 4 -> b -= a;
                        case 5 -> a = ~a;
                        case 6 -> b++;
                        default -> b |= 5;
                    }
                return a + b;
            };
        });
        prepared("copy-small", () -> {
            byte[] a = bytes(N), b = new byte[N];
            int[] sizes = ints(64, 40);
            return n -> {
                for (int i = 0; i < n; i++) System.arraycopy(a, i & 1023, b, i & 511, sizes[i & 63]);
                return b[7];
            };
        });
        prepared("copy-objects", () -> {
            Object[] a = text(N).split(" "), b = new Object[N];
            return n -> {
                for (int i = 0; i < n; i++) System.arraycopy(a, 0, b, 0, 1024);
                return n;
            };
        });
        op("divide-long", n -> {
            long s = 0;
            for (int i = 1; i <= n; i++) s += (i * 1_000_003L) % 1_000_000_007L + Math.floorMod(s, 97);
            return s;
        });
        op("sin-cos", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.sin(i * 0.001) * Math.cos(i * 0.002);
            return (long) (s * 1e6);
        });
        op("exp-log", n -> {
            double s = 0;
            for (int i = 1; i <= n; i++) s += Math.exp(-(i & 255) * 0.01) + Math.log(i);
            return (long) (s * 1e6);
        });
        op("pow", n -> {
            double s = 0;
            for (int i = 1; i <= n; i++) s += Math.pow(i, 2) + Math.pow(i, 0.75);
            return (long) (s * 1e6);
        });
        op("round-floor", n -> {
            double s = 0;
            for (int i = 0; i < n; i++)
                s += Math.round(i * 0.37) + Math.floor(i * 0.11) + Math.signum(i - 9.0) + Math.copySign(1.0, 5.0 - i);
            return (long) s;
        });
        op("remainder-double", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += (i * 1.7) % 360.0;
            return (long) s;
        });
    }
}
