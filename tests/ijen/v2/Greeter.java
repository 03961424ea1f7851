package lib;

public class Greeter {
    public static String greet(String name, int times) { return ("Hello, " + name).repeat(times); }
}
