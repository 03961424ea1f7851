import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.logging.*;
import java.util.zip.*;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.stream.XMLInputFactory;

/** Streams, channels, files and the formats that are read from them. Files are made in the current folder. */
public class InputOutput extends Sweep {
    static byte[] xml() {
        return ("<list>"
            + "<item id='7' kind='book'><name>A title</name></item>".repeat(50) + "</list>")
            .getBytes();
    }

    static FileChannel channelOf(int size) throws IOException {
        return FileChannel.open(
            Files.write(Path.of("data"), bytes(size)), StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    {
        step("data-streams", i -> {
            var bytes = new ByteArrayOutputStream();
            var out = new DataOutputStream(bytes);
            for (int k = 0; k < 50; k++) {
                out.writeInt(k);
                out.writeUTF("name");
            }
            var in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
            long sum = 0;
            for (int k = 0; k < 50; k++) sum += in.readInt() + in.readUTF().length();
            return sum;
        });
        preparedStep("byte-by-byte", () -> {
            byte[] data = bytes(8192);
            return i -> {
                var in = new BufferedInputStream(new ByteArrayInputStream(data));
                long sum = 0;
                for (int next = in.read(); next >= 0; next = in.read()) sum += next;
                return sum;
            };
        });
        preparedStep("print-lines", () -> {
            var out = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
            return i -> {
                out.println("a line of a report");
                return 1;
            };
        });
        preparedStep("buffered-writer", () -> {
            var out =
                new BufferedWriter(new OutputStreamWriter(OutputStream.nullOutputStream(), StandardCharsets.UTF_8));
            String[] keys = keys(64);
            return i -> {
                out.write(keys[i & 63]);
                out.write(',');
                return 1;
            };
        });
        preparedStep("read-all", () -> {
            byte[] data = bytes(200_000);
            return i -> new BufferedInputStream(new ByteArrayInputStream(data)).readAllBytes().length;
        });
        preparedStep("charset-coder", () -> {
            String page = text(100) + "\u00e9";
            return i -> StandardCharsets.UTF_8.decode(StandardCharsets.UTF_8.encode(page)).remaining();
        });
        preparedStep("buffer-frames", () -> {
            ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
            byte[] body = bytes(100);
            return i -> {
                buffer.clear().putInt(body.length).putLong(i).put(body).flip();
                return buffer.slice(4, 8).getLong() + buffer.duplicate().position(12).get(body).position();
            };
        });
        preparedStep("channel-read", () -> {
            FileChannel channel = channelOf(65536);
            ByteBuffer buffer = ByteBuffer.allocate(512);
            return i -> channel.read(buffer.clear(), i & 0x7fff);
        });
        preparedStep("mapped-scan", () -> {
            ByteBuffer mapped = channelOf(65536).map(FileChannel.MapMode.READ_ONLY, 0, 65536);
            return i -> {
                long lines = 0;
                for (int at = 0; at < mapped.limit(); at++)
                    if (mapped.get(at) == '\n') lines++;
                return lines;
            };
        });
        preparedStep("pipe", () -> {
            Pipe pipe = Pipe.open();
            ByteBuffer buffer = ByteBuffer.allocateDirect(64);
            return i -> pipe.sink().write(buffer.clear()) + pipe.source().read(buffer.clear());
        });
        preparedStep("small-file", () -> {
            Path file = Files.writeString(Path.of("data"), text(100));
            return i -> Files.readString(file).length() + Files.size(file);
        });
        step("paths",
            i
            -> Path.of("/srv/app", "static")
                   .resolve("../images/logo.png")
                   .normalize()
                   .getFileName()
                   .toString()
                   .length());
        preparedStep("gzip", () -> {
            byte[] page = text(500).getBytes();
            return i -> {
                var packed = new ByteArrayOutputStream();
                try (var out = new GZIPOutputStream(packed)) {
                    out.write(page);
                }
                try (var in = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
                    return in.readAllBytes().length;
                }
            };
        });
        preparedStep("properties", () -> {
            String file = String.join(" = some value\n", keys(50));
            return i -> {
                var settings = new Properties();
                settings.load(new StringReader(file));
                return settings.size();
            };
        });
        preparedStep("xml-tree", () -> {
            var builder = DocumentBuilderFactory.newInstance().newDocumentBuilder();
            byte[] xml = xml();
            return i -> builder.parse(new ByteArrayInputStream(xml)).getElementsByTagName("name").getLength();
        });
        preparedStep("xml-events", () -> {
            var factory = XMLInputFactory.newInstance();
            byte[] xml = xml();
            return i -> {
                var reader = factory.createXMLStreamReader(new ByteArrayInputStream(xml));
                long sum = 0;
                while (reader.hasNext()) sum += reader.next();
                return sum;
            };
        });
        preparedStep("logging", () -> {
            Logger logger = Logger.getAnonymousLogger();
            logger.setUseParentHandlers(false);
            logger.addHandler(new StreamHandler(OutputStream.nullOutputStream(), new SimpleFormatter()));
            return i -> {
                logger.info("request served");
                return 1;
            };
        });
    }
}
