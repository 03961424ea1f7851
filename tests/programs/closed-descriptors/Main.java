import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;

/**
 * After native code has closed the VM's descriptors, the JDK's classes still load, tools still reach the VM, and no log
 * goes astray.
 */
public class Main {
    static native void giveAllNumbersToOwnFile();
    static native boolean giveConnectionToOwnFile();

    static boolean comesTrue(Callable<Boolean> condition) throws Exception {
        for (int tries = 0; tries < 2000; tries++) {
            if (condition.call()) return true;
            Thread.sleep(10);
        }
        return false;
    }

    /** A tool connects twice: to see that it may, and then with its request. */
    static char statusOfRequest(Path socket) throws Exception {
        SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            channel.write(ByteBuffer.wrap("1\0properties\0\0\0\0".getBytes()));
            return (char) Channels.newInputStream(channel).readAllBytes()[0];
        }
    }

    /** The connection's number goes to the program's file while the VM waits for the rest of the request. */
    static void closeDuringRequest(Path socket) throws Exception {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            channel.write(ByteBuffer.wrap("1\0".getBytes()));
            System.out.println("connection taken: " + comesTrue(Main::giveConnectionToOwnFile));
            try {
                channel.write(ByteBuffer.wrap("properties\0\0\0\0".getBytes()));
            } catch (IOException e) {
                // The VM was between two reads, so nothing kept its end open.
            }
        }
    }

    public static void main(String[] args) throws Exception {
        String pid = new File("/proc/self").getCanonicalFile().getName();
        Path socket = Path.of("/tmp/.java_pid" + pid);
        Path counters = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), pid);
        comesTrue(() -> Files.exists(socket) && Files.exists(counters));
        Object firstSocket = Files.getAttribute(socket, "fileKey");

        System.loadLibrary("native");
        giveAllNumbersToOwnFile();
        byte[] firstCounters = Files.readAllBytes(counters);
        System.gc();
        System.out.println(new java.util.concurrent.Phaser(3).getRegisteredParties());
        System.out.println("counters: " + comesTrue(() -> !Arrays.equals(firstCounters, Files.readAllBytes(counters))));
        System.out.println("new socket: " + comesTrue(() -> !firstSocket.equals(Files.getAttribute(socket, "fileKey"))));
        System.out.println("status: " + statusOfRequest(socket));
        closeDuringRequest(socket);
        System.out.println("status: " + statusOfRequest(socket));
        System.out.println(new File("own").length());
    }
}
