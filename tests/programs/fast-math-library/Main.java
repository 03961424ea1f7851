/** Loading a library does not change Java's arithmetic. */
public class Main {
    static double smallestNormal = Double.MIN_NORMAL;

    public static void main(String[] args) {
        System.loadLibrary("native");
        System.out.println(Long.toHexString(Double.doubleToLongBits(smallestNormal / 4)));
    }
}
