import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Opens a dump with VisualVM's reader. */
public class Analyzer {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        Instance sample = (Instance) heap.getJavaClassByName("Target").getValueOfStaticField("SAMPLE");
        System.out.println(sample.getValueOfField("medium") + " " + sample.getValueOfField("precise"));
        System.out.println(heap.getSystemProperties().getProperty("flavour"));
        Instance held = heap.getJavaClassByName("Target$OnStack").getInstances().get(0);
        ThreadObjectGCRoot holder = ((JavaFrameGCRoot) heap.getGCRoots(held).iterator().next()).getThreadGCRoot();
        int frame = ((JavaFrameGCRoot) heap.getGCRoots(held).iterator().next()).getFrameNumber();
        System.out.println(holder.getStackTrace()[frame].getMethodName());
        System.out.println(heap.getBiggestObjectsByRetainedSize(3).get(0).getRetainedSize() > 1_500_000);
    }
}
