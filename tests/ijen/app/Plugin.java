/** Is loaded by loaders of its own. */
public class Plugin implements Runnable {
    @Override
    public void run() {
        while (Thread.currentThread().getName().equals("poller") && !Thread.currentThread().isInterrupted()) {
            java.util.concurrent.locks.LockSupport.park();
        }
    }
}
