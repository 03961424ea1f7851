import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import jdk.internal.misc.Unsafe;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Whatever fills -XX:MaxRAM, garbage goes first, then comes an error with a breakdown, and the process stays within. */
public class MemoryBudget extends ClassLoader implements Opcodes {
    static final int MB = 1 << 20, BUDGET = 128 * MB;
    static final Unsafe UNSAFE = Unsafe.getUnsafe();

    static void untilRefused(Runnable action) {
        try {
            while (true) action.run();
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
    }

    static void requireMuch(long bytes) {
        if (bytes < BUDGET / 3) throw new AssertionError("refused after only " + bytes + " bytes");
    }

    static void garbageBuffers() throws InterruptedException {
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            int size = 4096 << 3 * i;
            threads[i] = new Thread(() -> {
                for (int total = 0; total < BUDGET; total += size) ByteBuffer.allocateDirect(size);
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println("garbage is recovered");
    }

    static void keptBuffers() {
        List<ByteBuffer> kept = new ArrayList<>();
        untilRefused(() -> kept.add(ByteBuffer.allocateDirect(MB)));
        requireMuch((long) kept.size() * MB);
        kept.clear();
        System.out.println(ByteBuffer.allocateDirect(BUDGET / 3).capacity() > 0);
    }

    static void untouchedMemory() {
        List<Long> blocks = new ArrayList<>();
        untilRefused(() -> blocks.add(UNSAFE.allocateMemory(4 * MB)));
        requireMuch(4L * MB * blocks.size());
        for (long block : blocks) UNSAFE.setMemory(block, 4 * MB, (byte) 1);
        long first = blocks.remove(0);
        untilRefused(() -> UNSAFE.reallocateMemory(first, BUDGET / 2));
        blocks.forEach(UNSAFE::freeMemory);
        System.out.println(UNSAFE.getByte(UNSAFE.reallocateMemory(first, BUDGET / 2) + 4 * MB - 1));
    }

    static void manyThreads() {
        Semaphore never = new Semaphore(0);
        untilRefused(() -> {
            Thread thread = new Thread(never::acquireUninterruptibly);
            thread.setDaemon(true);
            thread.start();
        });
        System.out.println(never.getQueueLength() > 500);
    }

    static int descend() { return descend() + 1; }

    // The threads have all started before any goes deep.
    static void deepStacks() throws InterruptedException {
        Thread[] threads = new Thread[3];
        Semaphore start = new Semaphore(0);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(null, () -> {
                start.acquireUninterruptibly();
                untilRefused(MemoryBudget::descend);
            }, "deep", 2 * BUDGET);
            threads[i].start();
        }
        start.release(threads.length);
        for (Thread thread : threads) thread.join();
    }

    static void classes() {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V11, ACC_PUBLIC | ACC_ABSTRACT, "Large", null, "java/lang/Object", null);
        for (int i = 0; i < 1000; i++) writer.visitMethod(ACC_ABSTRACT, "m" + i, "()V", null, null);
        byte[] bytes = writer.toByteArray();
        List<Class<?>> kept = new ArrayList<>();
        Runnable define = () -> kept.add(new MemoryBudget().defineClass(null, bytes, 0, bytes.length));
        untilRefused(define);
        kept.clear();
        define.run();
        System.out.println(kept.get(0));
        System.out.println(ByteBuffer.allocateDirect(BUDGET / 2).capacity() > 0);
    }

    // -Xmx is far above the budget. The pages that small objects have left must not be kept beside the large ones.
    static void heap() {
        List<byte[]> kept = new ArrayList<>();
        for (int size : new int[] {1000, 900_000, 5 * MB}) {
            try {
                while (true) kept.add(new byte[size]);
            } catch (OutOfMemoryError e) {
                for (int i = 0; i < kept.size(); i++) Arrays.fill(kept.get(i), (byte) 1);
                long total = (long) kept.size() * size;
                kept.clear();
                requireMuch(total);
                System.out.println(e.getMessage());
            }
        }
    }

    static long peakResident() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmHWM:")) return Long.parseLong(line.substring(6, line.length() - 2).trim()) * 1024;
        }
        throw new AssertionError();
    }

    static void runApart(String name) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of(jdk.internal.misc.VM.getRuntimeArguments()));
        if (name.equals("heap")) command.add("-Xmx1g");
        command.addAll(List.of("-XX:MaxRAM=" + BUDGET, "-cp", System.getProperty("java.class.path"), "MemoryBudget", name));
        System.out.println("== " + name);
        Process process = new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.INHERIT).start();
        String errors = new String(process.getErrorStream().readAllBytes());
        System.err.print(errors);
        if (process.waitFor() != 0 || errors.contains("Exception")) System.out.println("failed");
        if (errors.isEmpty()) return;

        List<String> lines = errors.lines().dropWhile(line -> !line.startsWith("The memory budget")).toList();
        if (lines.isEmpty()) return;
        System.out.println(lines.get(0).replaceAll(" \\(.*", ""));
        double sum = 0, largest = 0;
        String culprit = null;
        for (String line : lines.subList(1, lines.size())) {
            String area = line.replaceAll("[\\d.]+ MiB| of \\d+ threads", "").trim();
            double size = Double.parseDouble(line.replaceAll(".* ([\\d.]+) MiB", "$1"));
            if (area.equals("Resident")) {
                System.out.println("largest: " + culprit + "; adds up: " + (Math.abs(sum - size) < 1));
                return;
            }
            sum += size;
            if (size > largest && !area.equals("Mapped files")) {
                largest = size;
                culprit = area;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            for (String name : "garbageBuffers keptBuffers untouchedMemory manyThreads deepStacks classes heap".split(" ")) runApart(name);
            return;
        }
        MemoryBudget.class.getDeclaredMethod(args[0]).invoke(null);
        long peak = peakResident();
        System.out.println(peak <= BUDGET ? "stayed within the budget" : "the peak was ".concat(Long.toString(peak)));
        System.err.println("peak in KiB: ".concat(Long.toString(peak / 1024)));
    }
}
