import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.*;

/** VM options, the verbose switches and diagnostic commands. */
public class DiagnosticBeans {
    static final HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    static final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    static Object nothing;

    static void say(String what, Object value) { System.out.println(what + ": " + value); }

    static void sayOption(String name) {
        VMOption option = options.getVMOption(name);
        say(name, option.getValue() + " " + option.getOrigin() + " " + option.isWriteable());
    }

    static void set(String name, String value) {
        try {
            options.setVMOption(name, value);
            sayOption(name);
        } catch (IllegalArgumentException e) {
            say("refused", e.getMessage());
        }
    }

    static boolean nullPointersAreExplained() {
        try {
            return nothing.equals(null);
        } catch (NullPointerException e) {
            return e.getMessage() != null;
        }
    }

    static void options() {
        for (String name : List.of("UseCompressedOops", "UseCompressedClassPointers", "ObjectAlignmentInBytes",
                "CompactStrings", "UseG1GC", "UseLargePages", "HeapDumpPath")) {
            say(name, "'" + options.getVMOption(name).getValue() + "'");
        }
        for (String name : List.of("MaxRAMPercentage", "ActiveProcessorCount", "ErrorFile", "NewRatio")) sayOption(name);
        say("chosen by the VM", options.getVMOption("MaxHeapSize").getOrigin());
        set("MinHeapFreeRatio", "30");
        set("MinHeapFreeRatio", "90");
        set("MaxHeapFreeRatio", "101");
        set("MaxHeapFreeRatio", "-1");
        set("NewRatio", "3");
        set("NoSuchFlag", "3");
        say("explained", nullPointersAreExplained());
        set("ShowCodeDetailsInExceptionMessages", "false");
        say("explained", nullPointersAreExplained());
        say("listed", options.getDiagnosticOptions().stream().anyMatch(o -> o.getName().equals("MaxHeapFreeRatio")));
    }

    static void switches() {
        var memory = ManagementFactory.getMemoryMXBean();
        var classes = ManagementFactory.getClassLoadingMXBean();
        System.gc(); // Nothing may be logged while the switches are on.
        boolean before = memory.isVerbose() || classes.isVerbose();
        memory.setVerbose(true);
        classes.setVerbose(true);
        boolean during = memory.isVerbose() && classes.isVerbose();
        classes.setVerbose(false);
        memory.setVerbose(false);
        say("verbose", before + " " + during + " " + (memory.isVerbose() || classes.isVerbose()));
    }

    static String run(String operation, String... arguments) throws Exception {
        ObjectName name = new ObjectName("com.sun.management:type=DiagnosticCommand");
        try {
            return (String) server.invoke(name, operation, new Object[] {arguments}, new String[] {String[].class.getName()});
        } catch (RuntimeMBeanException e) {
            return e.getCause().toString();
        }
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(c -> c.getCollectionCount()).sum();
    }

    static void commands() throws Exception {
        say("help", run("help").lines().toList().containsAll(List.of("GC.run", "Thread.print", "VM.flags", "help")));
        say("help for one", run("help", "VM.uptime").contains("-date"));
        say("help for none", run("help", "VM.nothing").trim());
        say("version", run("vmVersion").endsWith("JDK " + System.getProperty("java.version") + "\n"));
        say("flags", run("vmFlags").contains("-XX:MinHeapFreeRatio=30 ") + " " + run("vmFlags").contains("NewRatio") + " "
                + run("vmFlags", "-all").contains("NewRatio"));
        System.setProperty("set.late", "yes");
        say("properties", run("vmSystemProperties").contains("\nset.late=yes\n"));
        say("command line", run("vmCommandLine").lines().filter(line -> line.startsWith("java_command")).toList());
        say("uptime", run("vmUptime").matches("\\d+\\.\\d{3} s\n") + " " + run("vmUptime", "-date").matches("\\d{4}-.*: .* s\n"));
        say("bad argument", run("vmUptime", "-x"));
        say("heap", run("gcHeapInfo").matches("(?s) (def new generation|DefNew) +total \\d+K, used \\d+K.*[tT]enured.*Metaspace.*"));
        long before = collections();
        say("collected", run("gcRun").isEmpty() && collections() > before);
    }

    static void threadDump() throws Exception {
        say("deadlock at first", run("threadPrint").contains("deadlock"));
        Object gate = new Object();
        ReentrantLock lock = new ReentrantLock();
        Phaser both = new Phaser(2);
        Thread a = new Thread(() -> { synchronized (gate) { both.arriveAndAwaitAdvance(); lock.lock(); } }, "a");
        Thread b = new Thread(() -> { lock.lock(); both.arriveAndAwaitAdvance(); synchronized (gate) { lock.unlock(); } }, "b");
        for (Thread thread : List.of(a, b)) {
            thread.setDaemon(true);
            thread.start();
        }
        while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(5);
        String dump = run("threadPrint", "-l").replaceAll("0x\\p{XDigit}+", "0x");
        say("owned", dump.contains("synchronizers:\n\t- <0x> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)\n"));
        dump.substring(dump.indexOf("Found one")).lines().filter(line -> !line.startsWith("\tat ")).forEach(System.out::println);
    }

    public static void main(String[] args) throws Exception {
        options();
        switches();
        commands();
        threadDump();
        var compiler = ManagementFactory.getCompilationMXBean();
        say("compile time", compiler == null || compiler.getTotalCompilationTime() > 0);
    }
}
