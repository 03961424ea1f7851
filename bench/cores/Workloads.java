import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** Each workload makes the work of one thread, from a number that no other thread has. */
class Workloads {
    static final int BATCH = 1000;

    static IntFunction<Main.Work> named(String name) {
        return switch (name) {
            case "allocate" -> thread -> allocate();
            case "for-name" -> thread -> Workloads::forName;
            case "intern-known" -> thread -> internKnown();
            case "intern-new" -> Workloads::internNew;
            case "define" -> thread -> define(50, 0);
            case "define-and-run" -> thread -> define(50, 200);
            case "new-loaders" -> thread -> define(1, 0);
            case "global-refs" -> thread -> globalReferences();
            case "unoptimized" -> thread -> Workloads::unoptimized;
            default -> throw new IllegalArgumentException(name);
        };
    }

    record Pair(Object first, int[] second) {}

    static Main.Work allocate() {
        return () -> {
            Object[] recent = new Object[64];
            for (int i = 0; i < BATCH; i++) recent[i & 63] = new Pair(recent, new int[i & 7]);
            return recent[0] != null ? BATCH : 0;
        };
    }

    static int forName() throws ClassNotFoundException {
        for (int i = 0; i < BATCH; i += 2) {
            Class.forName("java.util.ArrayList");
            Class.forName("Workloads");
        }
        return BATCH;
    }

    static final String[] WORDS = new String[BATCH];

    static Main.Work internKnown() {
        Arrays.setAll(WORDS, i -> ("word " + i).intern());
        String[] copies = Arrays.stream(WORDS).map(String::new).toArray(String[]::new);
        return () -> {
            int found = 0;
            for (int i = 0; i < BATCH; i++) found += copies[i].intern() == WORDS[i] ? 1 : 0;
            return found;
        };
    }

    static Main.Work internNew(int thread) {
        long[] next = {(long) thread << 40};
        return () -> {
            long first = next[0];
            for (int i = 0; i < BATCH; i++) Long.toString(first + i).intern();
            next[0] += BATCH;
            return BATCH;
        };
    }

    static class OwnLoader extends ClassLoader {
        OwnLoader() {
            super(null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** The class file of Plugin, under so many other names of the same length. */
    static byte[][] plugins(int count) {
        try (InputStream in = Workloads.class.getResourceAsStream("Plugin.class")) {
            String bytes = new String(in.readAllBytes(), ISO_8859_1);
            byte[][] copies = new byte[count][];
            Arrays.setAll(copies, i -> bytes.replace("Plugin", "Plug%02d".formatted(i)).getBytes(ISO_8859_1));
            return copies;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Defines, links and initializes classes in a new loader. With enough calls, their methods are compiled too. */
    static Main.Work define(int classesInLoader, int calls) {
        byte[][] plugins = plugins(classesInLoader);
        return () -> {
            OwnLoader loader = new OwnLoader();
            for (byte[] bytes : plugins) {
                Class<?> plugin = Class.forName(loader.define(bytes).getName(), true, loader);
                if (calls == 0) continue;
                IntUnaryOperator operator = (IntUnaryOperator) plugin.getConstructor().newInstance();
                for (int i = 0; i < calls; i++) operator.applyAsInt(i);
            }
            return plugins.length;
        };
    }

    static native void makeAndDeleteGlobalReferences(Object object, int count);

    static Main.Work globalReferences() {
        System.loadLibrary("references");
        return () -> {
            makeAndDeleteGlobalReferences(new Object(), BATCH);
            return BATCH;
        };
    }

    static final CharSequence[] TEXTS = {"one", new StringBuilder("two"), "three", new StringBuffer("four")};

    /** The optimizer refuses a method that makes an array of so many dimensions, so this stays in baseline code. */
    static int unoptimized() {
        int sum = 0;
        for (int i = 0; i < BATCH; i++) {
            if (i == 0) sum += new int[1][1][1][1][1][1][1][1][1][1].length;
            sum += TEXTS[i & 3] instanceof String ? i : 1;
        }
        return sum > 0 ? BATCH : 0;
    }
}
