import jakarta.servlet.http.*;
import java.util.concurrent.locks.LockSupport;

/** Leaks its loader in the way that the request names. */
public class Leaky extends HttpServlet {
    static final ThreadLocal<Cart> CART = new ThreadLocal<>();

    static class Cart {}

    static void poll() {
        while (true) LockSupport.park();
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        switch (request.getPathInfo()) {
            case "/static" -> Server.LISTENERS.add(new Cart());
            case "/local" -> CART.set(new Cart());
            case "/thread" -> {
                var poller = new Thread(Leaky::poll, "price-poller");
                poller.start();
                while (poller.getState() != Thread.State.WAITING) Thread.yield();
            }
            default -> new Cart();
        }
    }
}
