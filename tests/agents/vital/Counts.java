/** On the boot class path, where the JDK's classes can see it. */
public class Counts {
    public static final int[] objects = {0}, reads = {0};
}
