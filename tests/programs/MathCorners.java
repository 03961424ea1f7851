import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Math against StrictMath: angles of every magnitude and near the multiples of pi/2, cube roots, and special powers. */
public class MathCorners {
    static int tried, apart;

    static void compare(double angle, DoubleUnaryOperator quick, DoubleUnaryOperator strict) {
        double wanted = strict.applyAsDouble(angle);
        tried++;
        if (!(Math.abs(quick.applyAsDouble(angle) - wanted) <= Math.ulp(wanted))) apart++;
    }

    static void compareAll(double angle) {
        for (double signed : new double[] {angle, -angle}) {
            compare(signed, Math::sin, StrictMath::sin);
            compare(signed, Math::cos, StrictMath::cos);
            compare(signed, Math::tan, StrictMath::tan);
        }
    }

    /** The denominators of the continued fraction of 2^exponent / (pi/2) are the factors that come closest. */
    static void compareClosest(int exponent) {
        double unit = Math.scalb(1.0, exponent);
        long previous = 0, factor = 1;
        double previousRest = Math.PI / 2;
        while (true) {
            double angle = factor * unit, rest = Math.abs(StrictMath.atan(StrictMath.tan(2 * angle))) / 2;
            compareAll(angle);
            double next = Math.max(1, Math.floor(previousRest / rest)) * factor + previous;
            if (next >= 0x1p53) return;
            previous = factor;
            factor = (long) next;
            previousRest = rest;
        }
    }

    static void compareOrdinaryAngles() {
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) compareAll(Math.scalb(1 + random.nextDouble(), i % 52 - 30));
        // Each entry of the VM's table, and each place where it goes over to the next.
        for (int halfSteps = 1; halfSteps <= 512; halfSteps++) compareAll(halfSteps * (Math.PI / 256));
    }

    static void compareCubeRoots() {
        Random random = new Random(2);
        tried = apart = 0;
        for (int i = 0; i < 6000; i++) {
            compare(Math.scalb(random.nextDouble() - 0.5, i % 2090 - 1066), Math::cbrt, StrictMath::cbrt);
        }
        for (double root = -3000; root <= 3000; root++) {
            if (Math.cbrt(root * root * root) != root) apart++;
            if (Runtime.version().feature() < 25 && Math.cbrt(root) != StrictMath.cbrt(root)) apart++;
        }
        System.out.println("cube roots that are off: " + apart);
        System.out.println(Math.cbrt(-0.0) + " " + Math.cbrt(Double.NEGATIVE_INFINITY) + " " + Math.cbrt(Double.NaN) + " "
                           + (Math.cbrt(Double.MIN_VALUE) == 0x1p-358));
    }

    /** These are native on JDK 17, where the calls after the first take a shorter way. */
    static void digestStrictFunctions() {
        long digest = 0;
        for (int i = 1; i < 100; i++) {
            double x = i / 100.0;
            for (double result : new double[] {StrictMath.atan2(x, 3), StrictMath.IEEEremainder(7, x), StrictMath.tanh(x),
                                               StrictMath.asin(x), StrictMath.log1p(x)}) {
                digest = digest * 31 + Double.doubleToLongBits(result);
            }
        }
        System.out.println("strict functions: " + Long.toHexString(digest));
    }

    public static void main(String[] arguments) {
        compareOrdinaryAngles();
        for (int multiple = 1; multiple < 1000; multiple++) compareAll(multiple * (Math.PI / 2));
        for (int exponent = -40; exponent < 970; exponent += 3) compareClosest(exponent);
        System.out.println("angles: " + (tried > 20_000) + ", more than an ulp apart: " + apart);

        double[] special = {0.0, -0.0, 0.5, -0.5, 1, -1, 2, -2, 4, 3, Double.NaN, Double.longBitsToDouble(0x7ff0000000000001L),
                            Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        for (double base : special) {
            for (double exponent : special) {
                double wanted = StrictMath.pow(base, exponent), found = Math.pow(base, exponent);
                if (Double.compare(wanted, found) != 0 && !(wanted != 0 && Math.abs(wanted - found) == Math.ulp(wanted)))
                    System.out.println("pow(" + base + ", " + exponent + ") = " + found);
            }
        }
        for (int exponent = -330; exponent < 315; exponent++) {
            if (Math.pow(10, exponent) != Double.parseDouble("1e" + exponent)) System.out.println("10^" + exponent);
        }
        System.out.println(Math.sin(-0.0) + " " + Math.tan(-0.0) + " " + Math.cos(Double.NaN) + " " + Math.sin(Math.PI));
        compareCubeRoots();
        digestStrictFunctions();
    }
}
