import java.util.List;

class Edited {
    static List<Text> make() { return List.of(() -> "one", () -> "edited"); }
}

class Appended {
    static List<Text> make() { return List.of(() -> "one", () -> "two"); }
}

class Prepended {
    static List<Text> make() { return List.of(() -> "zero", () -> "one"); }
}

class Shrunk {
    static List<Text> make() { return List.of(() -> "two"); }
}

class Swapped {
    static List<Text> make() { return List.of(() -> "two", () -> "one"); }
}

class Kotlin {
    static List<Text> make() { return List.of(Kotlin::make$lambda$1, Kotlin::make$lambda$2); }
    static String make$lambda$1() { return "zero"; }
    static String make$lambda$2() { return "one"; }
}

class Scala {
    static List<Text> make() { return List.of(Scala::$anonfun$make$1); }
    static String $anonfun$make$1() { return "two"; }
}
