package kawah;

public class Payload {
    @Override
    public String toString() {
        return "base";
    }
}
