/** A heap that small objects have filled still has room to say where, and its size never passes its limit. */
public class SmallLeak {
    record Link(Link next) {}

    static Link chain;
    static long largestTotal;

    static void leak() {
        while (true) {
            for (int i = 0; i < 1000; i++) chain = new Link(chain);
            largestTotal = Math.max(largestTotal, Runtime.getRuntime().totalMemory());
        }
    }

    public static void main(String[] args) {
        try {
            leak();
        } catch (OutOfMemoryError e) {
            chain = null;
            System.out.println(e.getMessage() + " in " + e.getStackTrace()[0].getMethodName());
        }
        System.out.println("within the limit: " + (largestTotal <= Runtime.getRuntime().maxMemory()));
    }
}
