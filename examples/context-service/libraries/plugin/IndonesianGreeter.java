public class IndonesianGreeter implements Greeter {
    @Override
    public String greeting() {
        return "Selamat pagi";
    }
}
