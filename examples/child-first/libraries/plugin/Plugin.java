public class Plugin {
    @Override
    public String toString() {
        return "the plugin has " + new Library();
    }
}
