/** What initializes a class, what does not, and in which order its parts run. */
public class Main {
    static int say(String text) {
        System.out.println("  " + text);
        return 1;
    }

    interface Plain {
        int MARK = say("Plain is initialized");
    }

    interface WithDefault {
        int MARK = say("WithDefault is initialized");

        default void method() {}
    }

    static class Parent {
        static int inherited = say("Parent is initialized");

        Parent() { say("Parent's constructor"); }
    }

    static class Child extends Parent implements Plain, WithDefault {
        static final int CONSTANT = 42;
        static { say("Child is initialized"); }
        int field = say("Child's field");

        Child() { say("Child's constructor"); }
    }

    static class Broken {
        static int value = Integer.parseInt("none");
    }

    public static void main(String[] args) throws Exception {
        System.out.println("A constant, an array and loading by name initialize nothing:");
        say(Child.CONSTANT + ", " + new Child[3].length + ", "
            + Class.forName("Main$Child", false, Main.class.getClassLoader()));

        System.out.println("A static field initializes the class that declares it:");
        Child.inherited++;

        System.out.println("An instance initializes its class, after the interfaces that have default methods:");
        new Child();

        System.out.println("That happens once:");
        new Child();

        System.out.println("A failed initializer is not tried again:");
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                Broken.value++;
            } catch (LinkageError error) {
                say(error.getClass().getName());
            }
        }
    }
}
