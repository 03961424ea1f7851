import java.io.File;

/** After native code has closed the VM's descriptors, the JDK's classes still load, and no log goes astray. */
public class Main {
    static native void giveAllNumbersToOwnFile();

    public static void main(String[] args) {
        System.loadLibrary("native");
        giveAllNumbersToOwnFile();
        System.gc();
        System.out.println(new java.util.concurrent.Phaser(3).getRegisteredParties());
        System.out.println(new File("own").length());
    }
}
