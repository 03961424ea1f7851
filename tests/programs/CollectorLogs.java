import java.util.List;

/** The lines that log viewers look for. It passes on HotSpot too. */
public class CollectorLogs {
    static final int JDK = Runtime.version().feature();
    static final String TIME = " \\d+\\.\\d{3}ms";
    static final String SHARES = " \\d+M\\(\\d+%\\)->\\d+M\\(\\d+%\\)";
    static final String SAFEPOINT = "\\[safepoint] Safepoint \"\\w+\", Time since last: \\d+ ns, Reaching safepoint: \\d+ ns"
            + (JDK < 25 ? ", Cleanup: \\d+ ns" : "") + ", At safepoint: \\d+ ns"
            + (JDK > 17 ? ", Leaving safepoint: \\d+ ns" : "") + ", Total: \\d+ ns"
            + (JDK < 25 ? "" : ", Threads: \\d+ runnable, \\d+ total");

    public static void main(String[] args) throws Exception {
        check("Serial", phase("Phase 1: Mark live objects" + TIME), phase("Phase 4: Move objects" + TIME));
        check("Parallel", phase("Marking Phase" + TIME), phase("Compaction Phase" + TIME));
        check("G1", phase("Phase 1: Mark live objects" + TIME), phase("Phase 4: Compact heap" + TIME),
                phase("  Pre Evacuate Collection Set: [0-9.]+ms"), phase("  Evacuate Collection Set: [0-9.]+ms"),
                phase("  Post Evacuate Collection Set: [0-9.]+ms"), phase("  Other: [0-9.]+ms"));
        if (JDK < 25) {
            check("Z", "\\[gc] Using The Z Garbage Collector", line("gc,start", "Garbage Collection \\(System.gc\\(\\)\\)"),
                    phase("Concurrent Mark" + TIME), phase("Pause Mark End" + TIME), phase("Pause Relocate Start" + TIME),
                    phase("Concurrent Relocate" + TIME), line("gc", "Garbage Collection \\(System.gc\\(\\)\\)" + SHARES));
        } else {
            check("Z", "\\[gc] Using The Z Garbage Collector", line("gc", "Major Collection \\(System.gc\\(\\)\\)"),
                    phase("Y: Pause Relocate Start" + TIME), phase("Y: Concurrent Relocate" + TIME),
                    phase("O: Pause Mark End" + TIME), phase("O: Old Generation" + SHARES + " [0-9.]+s"),
                    line("gc", "Major Collection \\(System.gc\\(\\)\\)" + SHARES + " [0-9.]+s"));
        }
        String remark = "( \\(unload classes\\))?";
        check("Shenandoah", "\\[gc] Using Shenandoah", "\\[gc] Trigger: .*System.gc\\(\\).*",
                line("gc", "Pause Init Mark" + remark + TIME), line("gc", "Concurrent marking" + remark + TIME),
                line("gc", "Pause Final Mark" + remark + TIME), line("gc", "Concurrent evacuation" + TIME),
                line("gc", "Concurrent cleanup" + remark + " \\d+M->\\d+M\\(\\d+M\\)" + TIME));
    }

    static String line(String tags, String text) { return "\\[" + tags + "] GC\\(\\d+\\) " + text; }

    static String phase(String text) { return line("gc,phases", text); }

    static void check(String collector, String... patterns) throws Exception {
        List<String> lines = ChildVm.run("-Xmx64m -Xlog:gc*,safepoint::tags -XX:+Use" + collector + "GC", Child.class)
                .stream().map(line -> line.replaceFirst(" *]", "]")).toList();
        System.out.println(collector);
        for (String pattern : patterns) require(lines, pattern);
        require(lines, SAFEPOINT);
    }

    static void require(List<String> lines, String pattern) {
        if (lines.stream().noneMatch(line -> line.matches(pattern))) System.out.println("  no line matches " + pattern);
    }

    public static class Child {
        static volatile Object garbage;

        public static void main(String[] args) {
            System.gc();
            for (int i = 0; i < 100_000; i++) garbage = new byte[1000];
        }
    }
}
