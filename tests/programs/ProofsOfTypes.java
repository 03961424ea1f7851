// Tests of a type that are no cast. What relies on one must stay behind it, though nothing else ties it to its loop.
public class ProofsOfTypes {
    static final int RUNS = 20_000, ROUNDS = 40;

    interface Marked {}

    static class Holder {
        int number = 1;
    }

    static class Box {
        Object value;
    }

    // Each has a reference where its look-alike has bits that are no address.
    static class Failure extends RuntimeException {
        Holder holder = new Holder();
    }

    static class OtherFailure extends RuntimeException {
        int bits = -16;
    }

    static class Base {
        int number() { return 2; }

        int total() { return 2; }
    }

    static class Derived extends Base implements Marked {
        int[] numbers = {3};

        @Override
        int number() { return numbers.length; }

        @Override
        int total() {
            Derived[] self = {this};
            int sum = 0;
            for (int i = 0; i < 4; i++) sum += self[0].numbers.length;
            return sum;
        }
    }

    static class OtherDerived extends Base implements Marked {
        int bits = -16;
    }

    static int caught(RuntimeException thrown) {
        thrown.getClass();
        int sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            try {
                throw thrown;
            } catch (Failure failure) {
                sum += failure.holder.number;
            } catch (OtherFailure other) {
                return 2;
            }
        }
        return sum;
    }

    // The store's check needs the class of the elements, which only an array has.
    static int stored(Object target, Object value) {
        target.getClass();
        value.getClass();
        for (int i = 0; i < ROUNDS; i++) {
            if (!(target instanceof Object[])) return i;
            ((Object[]) target)[i] = value;
        }
        return ROUNDS;
    }

    static Marked asMarked(Object object) { return (Marked) object; }

    static Base asBase(Object object) { return (Base) object; }

    // The second cast shows nothing new, but it guesses the class, and the call relies on that.
    static int guessedAtCast(Base base) {
        int sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            asMarked(base);
            sum += asBase(base).number();
        }
        return sum;
    }

    // Here the cast is found needless only after the receiver has gone through memory with it.
    static int guessedThroughMemory(Base base) {
        Box box = new Box();
        box.value = base;
        int sum = 0;
        for (int i = 0; i < ROUNDS; i++) sum += asBase(box.value).total();
        return sum;
    }

    public static void main(String[] arguments) {
        RuntimeException failure = new Failure(), otherFailure = new OtherFailure();
        long sum = 0;
        for (int run = 0; run < RUNS; run++) sum += caught(run % 16 == 15 ? otherFailure : failure);
        System.out.println("caught " + sum);

        Object[] targets = {new Object[ROUNDS], new String[ROUNDS], new CharSequence[ROUNDS], "no array"};
        sum = 0;
        for (int run = 0; run < RUNS; run++) sum += stored(targets[run % targets.length], "text");
        System.out.println("stored " + sum);

        Base derived = new Derived(), otherDerived = new OtherDerived();
        for (int run = 0; run < RUNS; run++) {
            asMarked(run % 2 == 0 ? derived : otherDerived);
            asMarked(null);
            asBase(run % 2 == 0 ? derived : null);
        }
        sum = 0;
        for (int run = 0; run < RUNS; run++) sum += guessedAtCast(derived) + guessedThroughMemory(derived);
        System.out.println("guessed " + sum);
        System.out.println("wrongly " + guessedThroughMemory(otherDerived) + " " + guessedAtCast(otherDerived));
    }
}
