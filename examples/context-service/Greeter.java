public interface Greeter {
    String greeting();
}
