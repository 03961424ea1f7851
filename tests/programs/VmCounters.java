import sun.management.*;

/** The figures of safepoints and class loading follow what the program does. */
public class VmCounters {
    static class Slow {
        static {
            try {
                Thread.sleep(30);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    public static void main(String[] args) {
        HotspotRuntimeMBean runtime = ManagementFactoryHelper.getHotspotRuntimeMBean();
        HotspotClassLoadingMBean classes = ManagementFactoryHelper.getHotspotClassLoadingMBean();
        long safepoints = runtime.getSafepointCount(), initialized = classes.getInitializedClassCount();
        long initializing = classes.getClassInitializationTime(), loading = classes.getClassLoadingTime();
        long bytes = classes.getLoadedClassSize(), methods = classes.getMethodDataSize();
        new Slow();
        for (int i = 0; i < 3; i++) System.gc();
        boolean[] facts = {runtime.getSafepointCount() >= safepoints + 3, runtime.getTotalSafepointTime() >= runtime.getSafepointSyncTime(),
            runtime.getSafepointSyncTime() >= 0, classes.getInitializedClassCount() > initialized,
            classes.getClassInitializationTime() >= initializing + 29, classes.getClassLoadingTime() >= loading + 29,
            classes.getLoadedClassSize() > bytes, classes.getMethodDataSize() > methods, classes.getUnloadedClassSize() >= 0};
        System.out.println(java.util.Arrays.toString(facts));
    }
}
