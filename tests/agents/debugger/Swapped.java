class Swapped {
    static String run() {
        String text = changed();
        return text + " after";  // unchanged
    }

    static String changed() {
        Target.stop("swap");
        return "old";
    }
}
