import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

interface Text extends Supplier<String>, Serializable { }

/** A redefinition is refused if it would give a body that cannot be renamed to another lambda's objects. */
public class Main {
    static void redefine(Class<?> type, List<Text> old) {
        String outcome = "done";
        try {
            Agent.redefine("next", type);
        } catch (UnsupportedOperationException e) {
            outcome = e.getMessage();
        }
        System.out.println(type.getName() + " " + old.stream().map(Text::get).toList() + " " + outcome);
    }

    public static void main(String[] args) {
        redefine(Edited.class, Edited.make());
        redefine(Appended.class, Appended.make());
        redefine(Prepended.class, Prepended.make());
        redefine(Shrunk.class, Shrunk.make());
        redefine(Swapped.class, Swapped.make());
        redefine(Kotlin.class, Kotlin.make());
        redefine(Scala.class, Scala.make());
    }
}
