import java.util.List;

class Edited {
    static List<Text> make() { return List.of(() -> "one", () -> "two"); }
}

class Appended {
    static List<Text> make() { return List.of(() -> "one"); }
}

class Prepended {
    static List<Text> make() { return List.of(() -> "one"); }
}

class Shrunk {
    static List<Text> make() { return List.of(() -> "one", () -> "two"); }
}

class Swapped {
    static List<Text> make() { return List.of(() -> "one", () -> "two"); }
}

// These two name their bodies as those compilers do.
class Kotlin {
    static List<Text> make() { return List.of(Kotlin::make$lambda$1); }
    static String make$lambda$1() { return "one"; }
}

class Scala {
    static List<Text> make() { return List.of(Scala::$anonfun$make$1, Scala::$anonfun$make$2); }
    static String $anonfun$make$1() { return "one"; }
    static String $anonfun$make$2() { return "two"; }
}
