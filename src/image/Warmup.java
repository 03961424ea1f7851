import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.text.MessageFormat;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.*;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.*;

/**
 * What most programs ask of java.base. The boot image holds the classes that this loads, the code of the methods that
 * it runs, and the lambda forms that it needs. It writes nothing, and its results are of no interest.
 */
public class Warmup {
    record Item(String name, int count, long size, double weight, boolean active, List<String> tags) {}

    enum Colour { RED, GREEN }

    public static void main(String[] args) {
        try {
            Path jar = Path.of(System.getProperty("java.class.path"));
            printing();
            language("text", 1, 2L, 3.0, true);
            collections();
            streams();
            text();
            files(jar);
            loading(jar);
            reflection();
            if (Runtime.version().feature() >= 21) ReflectionShapes.run();
            methodHandles();
            concurrency();
            numbersAndTimes();
        } catch (Throwable failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    static void printing() {
        System.out.print("");
        PrintStream out = new PrintStream(new BufferedOutputStream(new ByteArrayOutputStream()));
        out.println("text");
        out.println(1);
        out.println(Colour.RED);
        out.printf("%s %d %,5d %x %.2f%n", "text", 1, 1000L, 255, 1.5);
        new IllegalStateException("message", new IOException()).printStackTrace(out);
        new PrintWriter(new StringWriter(), true).println("text");
        for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.US_ASCII)) {
            new PrintStream(new ByteArrayOutputStream(), true, charset).println("text");
        }
    }

    static void language(String a, int i, long l, double d, boolean z) {
        Function<String, StringBuilder> constructor = StringBuilder::new;
        constructor.andThen(StringBuilder::toString).apply(a + i + l + d + z + a.charAt(0) + Colour.RED);
        Item item = new Item(a, i, l, d, z, List.of(a));
        Objects.hash(item.toString(), item.hashCode(), item.equals(new Item(a, i, l, d, z, List.of(a))));
    }

    static void collections() {
        List<Collection<String>> all = List.of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(), new HashSet<>(),
                new LinkedHashSet<>(), new TreeSet<>(), new PriorityQueue<>(), new Vector<>(), new CopyOnWriteArrayList<>(),
                new ConcurrentLinkedQueue<>(), new LinkedBlockingQueue<>(), ConcurrentHashMap.newKeySet());
        for (Collection<String> collection : all) {
            for (int i = 0; i < 20; i++) collection.add(Integer.toString(i));
            collection.addAll(Arrays.asList("a", "b"));
            collection.remove("a");
            for (String element : Collections.unmodifiableCollection(collection)) collection.contains(element);
            collection.toArray(new String[0]);
            collection.toString();
            collection.clear();
        }
        List<Map<String, Integer>> maps = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new Hashtable<>(),
                new IdentityHashMap<>(), new WeakHashMap<>(), new ConcurrentHashMap<>());
        for (Map<String, Integer> map : maps) {
            for (int i = 0; i < 20; i++) map.put(Integer.toString(i), i);
            map.putAll(Map.of("a", 1, "b", 2));
            map.computeIfAbsent("c", String::length);
            map.merge("c", 1, Integer::sum);
            map.remove("a");
            for (var entry : Collections.unmodifiableMap(map).entrySet()) entry.getKey();
            for (String key : map.keySet()) key.length();
            for (int value : map.values()) Integer.signum(value);
            map.forEach((key, value) -> {});
            map.toString();
        }
        List<String> list = new ArrayList<>(Set.of("b", "a", "c"));
        Collections.sort(list);
        list.sort(Comparator.comparing(String::length).thenComparing(Comparator.reverseOrder()));
        list.sort(Comparator.comparingInt(String::length));
        list.removeIf(String::isEmpty);
        Arrays.sort(new int[] {2, 1});
        new EnumMap<Colour, String>(Colour.class).put(Colour.valueOf("RED"), "");
        EnumSet.allOf(Colour.class).iterator().next();
        new BitSet().set(1);
        Optional.of("a").map(String::length).filter(n -> n > 0).orElseThrow();
    }

    static void streams() {
        List<String> words = List.of("one", "two", "three");
        words.stream().filter(w -> !w.isEmpty()).map(String::toUpperCase).sorted().distinct().collect(Collectors.toList());
        new ArrayList<>(words).stream().flatMap(Stream::of).limit(2).toList();
        words.stream().collect(Collectors.toSet()).stream().findFirst();
        words.stream().collect(Collectors.toMap(Function.identity(), String::length));
        words.stream().collect(Collectors.groupingBy(String::length, Collectors.mapping(w -> w, Collectors.joining(","))));
        words.stream().collect(Collectors.toCollection(TreeSet::new));
        words.stream().mapToInt(String::length).sum();
        words.stream().mapToLong(String::length).sum();
        words.stream().anyMatch(String::isEmpty);
        words.stream().reduce("", String::concat);
        Arrays.stream(words.toArray()).count();
        IntStream.range(0, 3).mapToObj(Integer::toString).toArray(String[]::new);
        IntStream.of(1, 2).boxed().forEach(n -> {});
    }

    static void text() throws IOException {
        String line = "Key = value, 12 \u00e9\u4e00";
        Pattern.compile("^(\\w+)\\s*=\\s*(?:[a-z]+|\\p{L}?),.*?(\\d{1,3})[^,]*$").matcher(line).matches();
        line.replaceAll("\\s+", " ").replace("Key", "k").toLowerCase().toUpperCase(Locale.ROOT).strip().split(",");
        String.join("-", line.split("\\s"));
        new String(line.getBytes(StandardCharsets.UTF_8), "UTF-8").lines().count();
        new StringTokenizer(line).nextToken();
        new StringBuffer().append(1.5).append(1L).append('c').insert(0, line).toString();
        new Properties().load(new ByteArrayInputStream(line.getBytes(StandardCharsets.ISO_8859_1)));
        MessageFormat.format("{0} {1}", line, 1);
        Base64.getEncoder().encodeToString(new byte[1]);
    }

    static void files(Path jar) throws IOException {
        Files.exists(jar.toAbsolutePath().normalize().resolveSibling("absent"));
        Files.isDirectory(jar.toRealPath());
        Files.readAllBytes(Path.of(jar.toUri()));
        try (Stream<Path> entries = Files.list(jar.toAbsolutePath().getParent())) {
            entries.count();
        }
        try (BufferedReader reader = Files.newBufferedReader(jar, StandardCharsets.ISO_8859_1)) {
            reader.readLine();
        }
        try (BufferedReader reader = new BufferedReader(new FileReader(jar.toFile().getCanonicalFile()))) {
            reader.readLine();
        }
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(jar.toFile())))) {
            in.readInt();
        }
        new DataOutputStream(new ByteArrayOutputStream()).writeUTF("text");
        ByteBuffer.allocate(8).putInt(1).flip().getInt();
    }

    static void loading(Path jar) throws Exception {
        try (JarFile file = new JarFile(jar.toFile())) {
            file.getManifest().getMainAttributes().getValue("Main-Class");
            file.entries().nextElement();
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            loader.loadClass("Warmup").getPackage();
            loader.getResource("Warmup.class");
            try {
                Class.forName("absent.Class", true, loader);
            } catch (ClassNotFoundException expected) {
                // Most programs look for some class that is not there.
            }
        }
        try (InputStream in = Warmup.class.getResourceAsStream("Warmup.class")) {
            in.readAllBytes();
        }
    }

    static void reflection() throws Exception {
        Method method = Item.class.getDeclaredMethod("tags");
        method.getGenericReturnType().getTypeName();
        method.getAnnotations();
        Method length = Colour.class.getDeclaredMethod("values");
        Constructor<?> constructor = Warmup.class.getDeclaredConstructor();
        constructor.setAccessible(true);
        // Often enough for the JDK to generate accessors.
        for (int i = 0; i < 20; i++) Objects.hash(length.invoke(null), constructor.newInstance());
        Colour.class.getField("RED").get(null);
        Warmup.class.getMethods();
        Proxy.newProxyInstance(Warmup.class.getClassLoader(), new Class<?>[] {Hook.class}, (proxy, m, arguments) -> "").toString();
    }

    static void methodHandles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle concat = lookup.findVirtual(String.class, "concat", MethodType.methodType(String.class, String.class));
        String exact = (String) concat.invokeExact("a", "b");
        Object converted = concat.bindTo(exact).invoke((Object) "c");
        concat.invokeWithArguments(converted, "d");
        MethodHandle isEmpty = lookup.unreflect(String.class.getMethod("isEmpty"));
        MethodHandle guarded = MethodHandles.guardWithTest(isEmpty, concat, MethodHandles.dropArguments(
                MethodHandles.insertArguments(concat, 1, "e"), 1, String.class));
        new MutableCallSite(guarded).dynamicInvoker().invoke("f", "g");
        // Libraries call this to turn a method into a lambda.
        MethodType type = MethodType.methodType(Object.class);
        MethodHandle make = lookup.findConstructor(Object.class, MethodType.methodType(void.class));
        LambdaMetafactory.metafactory(lookup, "get", MethodType.methodType(Supplier.class), type, make, type).getTarget().invoke();
    }

    interface Hook {}

    static void concurrency() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.submit(() -> new AtomicLong().incrementAndGet()).get();
        CompletableFuture.supplyAsync(() -> 1, pool).thenApply(n -> n + 1).join();
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
        new AtomicReference<>("a").compareAndSet("a", "b");
        new AtomicBoolean().compareAndSet(false, true);
        ThreadLocal.withInitial(Object::new).get();
        for (var lock : List.of(new ReentrantLock(), new ReentrantReadWriteLock().readLock())) {
            lock.lock();
            lock.unlock();
        }
        new CountDownLatch(1).countDown();
        Thread hook = new Thread(() -> {});
        Runtime.getRuntime().addShutdownHook(hook);
        Runtime.getRuntime().removeShutdownHook(hook);
    }

    static void numbersAndTimes() {
        new BigDecimal("1.5").multiply(new BigDecimal(BigInteger.TEN.pow(20))).toString();
        Double.toString(Double.parseDouble("1.25") + Long.parseLong("1") + new Random().nextInt(2));
        ThreadLocalRandom.current().nextInt();
        Instant.now().plus(Duration.ofSeconds(1)).toString();
        LocalDateTime.now(ZoneOffset.UTC).toString();
        System.getenv("HOME");
    }
}
