import java.math.BigDecimal;
import java.util.Random;

/** The remainders of floats and doubles against exact arithmetic, also where the quotient rounds up or is huge. */
public class FloatingRemainders {
    static int wrong;

    static double ofDoubles(double a, double b) {
        return a % b;
    }

    static float ofFloats(float a, float b) {
        return a % b;
    }

    static double byConstant(double a) {
        return a % 360.0;
    }

    static double exact(double a, double b) {
        if (!Double.isFinite(a) || Double.isNaN(b) || b == 0) return Double.NaN;
        if (Double.isInfinite(b)) return a;
        return Math.copySign(new BigDecimal(a).remainder(new BigDecimal(b)).doubleValue(), a);
    }

    static void expect(double found, double a, double b) {
        if (Double.compare(found, exact(a, b)) != 0 && wrong++ < 10) System.out.println(a + " % " + b + " = " + found);
    }

    static void check(double a, double b) {
        expect(ofDoubles(a, b), a, b);
        expect(ofFloats((float) a, (float) b), (float) a, (float) b);
        expect(byConstant(a), a, 360);
    }

    public static void main(String[] arguments) {
        for (int i = 1; i < 20_000; i++) {
            if (ofDoubles(i, 7) != i % 7 || ofFloats(i, 7) != i % 7 || byConstant(i) != i % 360) wrong++;
        }
        double[] special = {0, 1, 0.1, 360, 0x1p53, Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, Float.MIN_VALUE,
                            Float.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};
        for (double a : special) {
            for (double b : special) {
                check(a, b);
                check(-a, b);
                check(a, -b);
            }
        }
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            double divisor = Math.scalb(random.nextDouble() - 0.5, random.nextInt(20) - 10);
            double multiple = divisor * (random.nextLong() >> random.nextInt(64));
            check(multiple, divisor);
            check(Math.nextDown(multiple), divisor);
            check(Math.nextUp((float) multiple), divisor);
            check(multiple * random.nextDouble(), divisor);
        }
        System.out.println("wrong: " + wrong);
    }
}
