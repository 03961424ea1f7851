import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;

/** What must still hold once optimized code is running, or is thrown away under a running frame. */
public class OptimizedCode {
  static final int WARM = 500;

  public static class Base {
    int value() { return 1; }
  }

  public static class Late extends Base {
    @Override int value() { return 2; }
  }

  public static class Other {
    int value() { return 1; }
  }

  public static class LateOther extends Other {
    @Override int value() { return 2; }
  }

  static final class Counter {
    int count;
  }

  static Base base = new Base();
  static volatile Other other = new Other();

  static Object make(String name) throws Exception {
    return Class.forName("OptimizedCode$" + name).getConstructor().newInstance();
  }

  static void maybeOverride(boolean now) throws Exception {
    if (now) base = (Base) make("Late");
  }

  /** The object and its lock are eliminated when the callee's callee breaks the code. */
  static int acrossCall(boolean now, MethodHandle opaque) throws Throwable {
    Counter counter = new Counter();
    synchronized (counter) {
      counter.count = base.value();
      opaque.invokeExact(now);
      counter.count += 10 * base.value();
      if (now) counter.notify();
    }
    return counter.count;
  }

  static void overridingUnderAFrame() throws Throwable {
    MethodHandle opaque = MethodHandles.lookup().findStatic(OptimizedCode.class, "maybeOverride", MethodType.methodType(void.class, boolean.class));
    for (int i = 0; i < WARM; i++) acrossCall(false, opaque);
    System.out.println("overridden during a call: " + acrossCall(true, opaque));
  }

  static void overridingUnderAnotherThread() throws Exception {
    CountDownLatch spinning = new CountDownLatch(1);
    Thread spinner = new Thread(() -> {
      for (long round = 0; other.value() == 1; round++) {
        if (round % 100_000 == 99_999) spinning.countDown();
      }
    });
    spinner.start();
    spinning.await();
    other = (Other) make("LateOther");
    spinner.join();
    System.out.println("overridden during a loop: ended");
  }

  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  static final MethodHandle INVOKER = SITE.dynamicInvoker();

  static int throughSite() throws Throwable { return (int) INVOKER.invokeExact(); }

  static void retargeting() throws Throwable {
    long sum = 0;
    for (int target = 1; target <= 15; target++) {
      SITE.setTarget(MethodHandles.constant(int.class, target));
      for (int i = 0; i < WARM; i++) sum += throughSite();
    }
    System.out.println("retargeted: " + sum);
  }

  static Object kept;

  static boolean boxAndKeep(int number, boolean keep) {
    Integer box = number;
    Counter counter = new Counter();
    counter.count = box;
    if (keep) kept = counter;
    counter.count++;
    return keep && box == Integer.valueOf(number) && ((Counter) kept).count == number + 1;
  }

  static void identities() {
    for (int i = 0; i < WARM; i++) boxAndKeep(i, false);
    System.out.println("small box after deoptimizing: " + boxAndKeep(7, true));
    int right = 0;
    for (int i = 0; i < 20 * WARM; i++) right += boxAndKeep(i % 100, i % 10 == 0) ? 1 : 0;
    System.out.println("escaping now and then: " + right);
  }

  static final Object OUTER = new StringBuilder(), INNER = new StringBuffer();

  static MonitorInfo[] lockInner(MethodHandle look) throws Throwable {
    synchronized (INNER) { return (MonitorInfo[]) look.invokeExact(); }
  }

  static MonitorInfo[] lockOuter(MethodHandle look) throws Throwable {
    synchronized (OUTER) { return lockInner(look); }
  }

  static MonitorInfo[] held() {
    return ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0].getLockedMonitors();
  }

  static void monitorsOfInlinedFrames() throws Throwable {
    MethodHandle nothing = MethodHandles.constant(MonitorInfo[].class, null);
    for (int i = 0; i < WARM; i++) lockOuter(nothing);
    for (MonitorInfo monitor : lockOuter(MethodHandles.lookup().findStatic(OptimizedCode.class, "held", nothing.type()))) {
      System.out.println(monitor.getClassName() + " is held in " + monitor.getLockedStackFrame().getMethodName());
    }
  }

  static int depth;

  static synchronized int descend(int[] cell) { return ++depth + descend(new int[] {cell[0] + 1}); }

  static void overflow() {
    for (int i = 0; i < 3; i++) {
      try {
        descend(new int[1]);
      } catch (StackOverflowError e) {
        System.out.println("overflowed, still locked: " + Thread.holdsLock(OptimizedCode.class));
      }
    }
  }

  /** Its optimized code makes no call, and the interpreter runs the handler. */
  static int retry(int[] array, int index) {
    try {
      return array[index];
    } catch (Throwable thrown) {
      return index >= 0 ? -1 : retry(array, index) + 1;
    }
  }

  static void overflowThroughAHandler() {
    for (int i = 0; i < 20 * WARM; i++) retry(new int[8], i < 4 * WARM ? 0 : i % 9);
    try {
      retry(new int[0], -1);
    } catch (StackOverflowError e) {
      System.out.println("overflowed through a handler");
    }
  }

  static int callOn(Runnable task) {
    task.run();
    return 1;
  }

  public static class Task implements Runnable {
    public void run() {}
  }

  static WeakReference<ClassLoader> runInOwnLoader() throws Exception {
    var loader = new java.net.URLClassLoader(new java.net.URL[] {Task.class.getProtectionDomain().getCodeSource().getLocation()}, null);
    Runnable task = (Runnable) loader.loadClass(Task.class.getName()).getConstructor().newInstance();
    for (int i = 0; i < WARM; i++) callOn(task);
    return new WeakReference<>(loader);
  }

  static void unloadingWhatWasInlined() throws Exception {
    WeakReference<ClassLoader> loader = runInOwnLoader();
    System.gc();
    System.out.println("an inlined class is unloaded: " + (loader.get() == null) + " " + callOn(new Task()));
  }

  public static void main(String[] args) throws Throwable {
    overridingUnderAFrame();
    overridingUnderAnotherThread();
    retargeting();
    identities();
    monitorsOfInlinedFrames();
    overflow();
    overflowThroughAHandler();
    unloadingWhatWasInlined();
  }
}
