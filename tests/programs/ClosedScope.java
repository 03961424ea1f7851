import java.util.concurrent.atomic.AtomicInteger;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** Closing a shared scope stops a loop that checked it only as it began. The memory is large enough to be unmapped. */
public class ClosedScope {
  static final int INTS = 12 << 20;

  static long sum(MemorySegment segment, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) sum += MemoryAccess.getIntAtOffset(segment, 4L * i);
    return sum;
  }

  static boolean tryToClose(ResourceScope scope) {
    try {
      scope.close();
      return true;
    } catch (IllegalStateException inUse) {
      return false;
    }
  }

  static void closeUnderReader() throws Exception {
    ResourceScope scope = ResourceScope.newSharedScope();
    MemorySegment segment = MemorySegment.allocateNative(4L * INTS, scope);
    for (int i = 0; i < 3000; i++) sum(segment, 40);
    AtomicInteger rounds = new AtomicInteger();
    Thread reader = new Thread(() -> {
      try {
        while (rounds.incrementAndGet() > 0) sum(segment, INTS);
      } catch (IllegalStateException closed) {
        System.out.println("the reader is stopped");
      }
    });
    reader.start();
    while (rounds.get() == 0) Thread.sleep(1);
    Thread.sleep(100);
    while (!tryToClose(scope)) Thread.yield();
    reader.join();
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 3; i++) closeUnderReader();
  }
}
