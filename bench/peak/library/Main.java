import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** What business code asks of the class library: decimals, dates, formatting, parsing, thread locals and futures. */
public class Main extends Bench {
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);
    private static final ThreadLocal<StringBuilder> SCRATCH = ThreadLocal.withInitial(StringBuilder::new);
    private static final BigDecimal RATE = new BigDecimal("1.0375");

    private static long invoice(Dice dice, TreeMap<String, BigDecimal> totals) {
        LocalDateTime when = LocalDateTime.of(2020, 1, 1, 0, 0).plusMinutes(dice.next(2_000_000));
        String stamp = STAMP.format(when);
        BigDecimal amount = BigDecimal.valueOf(dice.next(1_000_000), 2).multiply(RATE).divide(BigDecimal.valueOf(3), 4, RoundingMode.HALF_EVEN);
        totals.merge(stamp.substring(0, 7), amount, BigDecimal::add);
        StringBuilder line = SCRATCH.get();
        line.setLength(0);
        line.append(String.format(Locale.ROOT, "%-8s %05d", when.getDayOfWeek(), dice.next(10_000))).append(amount).append(dice.fraction());
        long checksum = LocalDateTime.parse(stamp, STAMP).getDayOfYear() + line.toString().hashCode();
        checksum += (long) Double.parseDouble(amount.toPlainString()) + UUID.fromString(new UUID(checksum, 5).toString()).hashCode();
        return checksum + CompletableFuture.completedFuture(stamp).thenApply(text -> Objects.hash(text, amount)).join();
    }

    @Override
    long iterate() {
        Dice dice = new Dice(14);
        TreeMap<String, BigDecimal> totals = new TreeMap<>();
        long checksum = 0;
        for (int i = 0; i < size(12_000, 600); i++) checksum = mix(checksum, invoice(dice, totals));
        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i < size(3000, 500); i++) factorial = factorial.multiply(BigInteger.valueOf(i));
        return mix(checksum, totals.hashCode() + factorial.toString().hashCode());
    }

    public static void main(String[] args) throws Exception {
        new Main().peak(25, 21);
    }
}
