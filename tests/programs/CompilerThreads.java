import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The optimizer has as many threads as its queue needs and CICompilerCount allows, and none once it is idle. */
public class CompilerThreads {
    static final String OPTION = "-XX:CICompilerCount=";
    static final int PATIENCE_SECONDS = 60;

    static boolean isOptimizer(Path task) {
        try {
            return Files.readString(task.resolve("comm")).startsWith("Optimizer");
        } catch (IOException hasEnded) {
            return false;
        }
    }

    static long countThreads() throws IOException {
        try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
            return tasks.filter(CompilerThreads::isOptimizer).count();
        }
    }

    /** Makes many methods hot at once, and prints what became of the threads. */
    static void work(int least, int limit, IntFunction<String> text) throws Exception {
        long most = 0;
        int hash = 0;
        for (int i = 0; i < 5000; i++) {
            hash = 31 * hash + text.apply(i).hashCode();
            if (i % 500 == 499) most = Math.max(most, countThreads());
        }
        System.out.println("hash: " + hash);
        System.out.println("within the limit: " + (most >= least && most <= limit));
        long left = most;
        for (int i = 0; i < PATIENCE_SECONDS && left > 0; i++) {
            Thread.sleep(1200);
            left = countThreads();
        }
        System.out.println("left when idle: " + left);
    }

    public static void main(String[] args) throws Exception {
        String option = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(argument -> argument.startsWith(OPTION)).findFirst().orElseThrow();
        int limit = Integer.parseInt(option.substring(OPTION.length()));
        work(Math.min(limit, 2), limit,
                i -> String.format("%08x %s", i, new BigDecimal(i).movePointLeft(2)).replaceAll("[0-4]+", "-"));
        work(1, limit, i -> LocalDate.parse(LocalDate.ofEpochDay(i).toString()).plusMonths(i).getDayOfWeek().name());
    }
}
