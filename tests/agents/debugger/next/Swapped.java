class Swapped {
    static String run() {
        String text = changed();
        return text + " after";
    }

    static String changed() {
        return "new".toUpperCase();
    }
}
