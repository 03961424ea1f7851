import java.util.function.Supplier;

class Middle extends Base implements Named {
    @Override String name() { return "middle"; }
    static String kind() { return "middle kind"; }
    String extra() { return "middle extra"; }
    private String helper() { return "helper"; }

    Supplier<String> lambda() {
        Supplier<String> inner = () -> helper();
        Object nested = new Object() { public String toString() { return helper(); } };
        return () -> "two lambdas, " + inner.get() + " " + nested;
    }

    String report() { return extra() + ", " + ((Named) this).title(); }
}

interface Named {
    default String title() { return "default title"; }
}
