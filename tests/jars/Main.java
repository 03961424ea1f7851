import java.io.InputStream;

/** Says which copy of Payload it finds, through which loader, and what the resource beside it holds. */
public class Main {
    public static void main(String[] args) throws Exception {
        Class<?> payload = Class.forName("kawah.Payload");
        String loader = payload.getClassLoader() == null ? "boot" : payload.getClassLoader().getName();
        try (InputStream note = payload.getResourceAsStream("catatan é.txt")) {
            String text = new String(note.readAllBytes());
            System.out.println(payload.getConstructor().newInstance() + " " + loader + " " + text);
        }
    }
}
