import java.net.*;
import java.nio.charset.StandardCharsets;
import java.text.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.regex.Pattern;

/** Strings, regular expressions, and the formats of numbers, dates and addresses. */
public class Text extends Sweep {
    static final String LINE = "2024-03-17,alice@example.org,1499,GET /shop/items?page=3,Mozilla";

    {
        preparedStep("concatenate", () -> {
            String[] keys = keys(64);
            return i -> keep("user " + keys[i & 63] + " has " + i + " items");
        });
        preparedStep("builder-grow", () -> {
            String[] words = text(400).split(" ");
            return i -> {
                var out = new StringBuilder();
                for (String word : words) out.append(word).append(' ');
                return keep(out.toString());
            };
        });
        preparedStep("escape-html", () -> {
            String page = text(200);
            return i -> {
                var out = new StringBuilder();
                for (char c : page.toCharArray()) {
                    switch (c) {
                        case '<' -> out.append("&lt;");
                        case '>' -> out.append("&gt;");
                        default -> out.append(c);
                    }
                }
                return out.length();
            };
        });
        step("split", i -> LINE.split(",")[i & 3].length());
        step("substring", i -> keep(LINE.substring(i & 15, 30 + (i & 7)).trim()));
        preparedStep("join", () -> {
            List<String> keys = List.of(keys(12));
            return i -> String.join(", ", keys).length();
        });
        preparedStep("replace", () -> {
            String page = text(100);
            return i -> page.replace("dogs", "cats").replace('o', '0').length();
        });
        preparedStep("change-case", () -> {
            String[] words = text(256).split(" ");
            return i -> words[i & 255].toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT).length();
        });
        preparedStep("ignore-case", () -> {
            String[] names = {"Content-Type", "content-type", "Content-Size", "ACCEPT"};
            return i -> names[i & 3].equalsIgnoreCase(names[i >> 2 & 3]) ? 1 : 0;
        });
        preparedStep("starts-with", () -> {
            String[] keys = keys(256);
            return i ->
                   (keys[i & 255].startsWith("key-1") ? 1 : 0) + (keys[i & 255].endsWith("z") ? 1 : 0)
                + LINE.lastIndexOf('/', 50 + (i & 7));
        });
        preparedStep("compare", () -> {
            String[] keys = keys(256);
            return i -> keys[i & 255].compareTo(keys[i * 7 & 255]);
        });
        preparedStep("fresh-hash", () -> {
            char[] letters = LINE.toCharArray();
            return i -> new String(letters, i & 15, 12).hashCode();
        });
        preparedStep("short-utf8", () -> {
            String[] keys = keys(64);
            return i -> new String(keys[i & 63].getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
        });
        preparedStep("code-points", () -> {
            String page = "\u043f\u0440\u0438\u0432\u0435\u0442 \u4e16\u754c \ud83d\ude00 ".repeat(30);
            return i -> page.codePoints().filter(Character::isLetter).count();
        });
        step("int-text",
            i -> Integer.parseInt(Integer.toString(i * 31 & 0xffffff)) + Long.toHexString(i * 7919L).length());
        preparedStep("hex", () -> {
            byte[] digest = bytes(32);
            return i -> HexFormat.of().parseHex(HexFormat.of().formatHex(digest))[3];
        });
        step("uuid", i -> UUID.fromString(new UUID(i * 0x9E3779B97F4A7C15L, i).toString()).hashCode());
        preparedStep("regex-validate", () -> {
            var address = Pattern.compile("[\\w.+-]+@[\\w-]+(\\.[a-z]{2,})+");
            String[] inputs = {"alice.b@example.org", "bob@mail.example.net", "no address", "c+d@x.io"};
            return i -> address.matcher(inputs[i & 3]).matches() ? 1 : 0;
        });
        step("regex-compile", i -> LINE.replaceAll("[0-9]+", "#").length());
        step("scanner", i -> {
            var scanner = new Scanner("12 apples 7 pears 130 plums");
            long sum = 0;
            while (scanner.hasNextInt()) sum += scanner.nextInt() + scanner.next().length();
            return sum;
        });
        preparedStep("decimal-format", () -> {
            var format = new DecimalFormat("#,##0.00", DecimalFormatSymbols.getInstance(Locale.ROOT));
            return i -> format.format(i * 1.37).length();
        });
        step("message-format", i -> MessageFormat.format("{0} has {1} new messages", "alice", i & 1023).length());
        preparedStep("old-date-format", () -> {
            var format = new SimpleDateFormat("yyyy-MM-dd HH:mm:ss", Locale.ROOT);
            return i -> format.parse(format.format(new Date(i * 7_919_000L))).getTime();
        });
        preparedStep("zoned-time", () -> {
            ZoneId zone = ZoneId.of("Europe/Berlin");
            return i ->
                   Instant.ofEpochSecond(1_600_000_000L + (i & 0xffff) * 7919L)
                       .atZone(zone)
                       .plusMonths(1)
                       .format(DateTimeFormatter.ISO_OFFSET_DATE_TIME)
                       .length();
        });
        step("date-arithmetic",
            i -> LocalDate.ofEpochDay(i & 0xffff).plusWeeks(3).withDayOfMonth(1).getDayOfWeek().ordinal());
        step("uri",
            i -> URI.create("https://example.org:8443/shop/../items?page=" + (i & 63)).normalize().getPath().length());
        step("url-encode",
            i -> URLDecoder.decode(URLEncoder.encode(LINE, StandardCharsets.UTF_8), StandardCharsets.UTF_8).length());
        preparedStep("collate", () -> {
            Collator collator = Collator.getInstance(Locale.GERMAN);
            String[] words = text(256).split(" ");
            return i -> collator.compare(words[i & 255], words[i * 7 & 255]);
        });
    }
}
