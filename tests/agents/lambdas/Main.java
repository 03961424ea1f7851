import java.util.List;
import java.util.function.Supplier;

/** A lambda object keeps its own body when a redefinition adds, edits and removes the lambdas around it. */
public class Main {
    static void show(List<Supplier<String>> lambdas) {
        for (Supplier<String> lambda : lambdas) {
            try {
                System.out.print(lambda.get() + "; ");
            } catch (NoSuchMethodError e) {
                System.out.print("gone; ");
            }
        }
        System.out.println();
    }

    public static void main(String[] args) {
        List<List<Supplier<String>>> old = List.of(Lambdas.grows(), Lambdas.edited(), Lambdas.shrinks(),
                Lambdas.nested(), Lambdas.with$sign(), Lambdas.slides(), Lambdas.twins(), Lambdas.otherTwins());
        old.forEach(Main::show);
        List<Supplier<String>> neverCalled = Lambdas.swapped();
        Agent.redefine("next", Lambdas.class);
        old.forEach(Main::show);
        show(neverCalled);
        List.of(Lambdas.grows(), Lambdas.edited(), Lambdas.shrinks(), Lambdas.swapped(), Lambdas.nested(),
                Lambdas.with$sign()).forEach(Main::show);
    }
}
