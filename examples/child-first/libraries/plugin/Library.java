public class Library {
    @Override
    public String toString() {
        return "version 2";
    }
}
