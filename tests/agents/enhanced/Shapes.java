import java.util.function.Supplier;

class Base {
    String name() { return "base"; }
    String shared() { return "base shared"; }
    static String kind() { return "base kind"; }
}

class Middle extends Base implements Named {
    @Override String shared() { return "middle shared"; }
    static String gone() { return "still here"; }
    Supplier<String> lambda() { return () -> "one lambda"; }
    String report() { return "nothing new"; }
}

class Leaf extends Middle {
    String parent() { return super.name(); }
    /** It comes to override a method that is added above it. */
    String extra() { return "leaf extra"; }
    public String title() { return "leaf title"; }
}

interface Named {}
