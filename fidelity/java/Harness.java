import java.io.*;
import java.nio.file.*;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.*;

/** How a node's JVM and the harness talk: files in the working directory, and standard input. */
final class Harness {
    static final BufferedReader ORDERS = new BufferedReader(new InputStreamReader(System.in));
    /** What a client is to do. The harness can change it while the client runs. */
    static volatile Properties app;
    private static PrintStream ledger;

    static Properties settings() throws IOException {
        var settings = new Properties();
        try (var file = Files.newBufferedReader(Path.of("settings"))) {
            settings.load(file);
        }
        return settings;
    }

    /** Otherwise a client's first requests wait for its classes, for as long as the machine likes. */
    static void loadClientClasses() throws IOException, ClassNotFoundException {
        var list = Path.of(System.getProperty("classes"));
        if (!Files.exists(list)) return; // This is the run that makes it.
        for (var name : Files.readAllLines(list)) {
            if (name.matches("org/apache/kafka/(clients|common)/.*")) Class.forName(name.replace('/', '.'));
        }
    }

    static void waitForStart() throws IOException {
        ledger = new PrintStream(new BufferedOutputStream(new FileOutputStream("ledger", true)), true);
        Files.writeString(Path.of("loaded"), "");
        ORDERS.readLine();
        app = settings();
    }

    /** Hands each line of standard input to `obey`, on a thread of its own. */
    static void takeOrders(java.util.function.Consumer<String> obey) {
        new Thread(() -> {
            try {
                for (String line; (line = ORDERS.readLine()) != null; obey.accept(line)) {
                    if (line.equals("update")) app = settings();
                }
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }) {{ setDaemon(true); }}.start();
    }

    static long number(String setting) {
        return Long.parseLong(app.getProperty(setting));
    }

    /** How often this node's earlier processes have noted something. */
    static long noted(String event) throws IOException {
        try (var lines = Files.lines(Path.of("ledger"))) {
            return lines.filter(line -> line.split(" ")[1].equals(event)).count();
        }
    }

    /** Each line is written at once, so that SIGKILL loses none. */
    static void note(Object... words) {
        var now = Instant.now();
        var line = new StringBuilder().append(now.getEpochSecond() * 1_000_000 + now.getNano() / 1000);
        for (var word : words) line.append(' ').append(word);
        ledger.println(line);
    }

    /** Tells a record from all others, in a client and in a log file alike. */
    static String identity(String topic, byte[] key, byte[] value) {
        try {
            var hash = MessageDigest.getInstance("MD5");
            hash.update(topic.getBytes());
            if (key != null) hash.update(key);
            if (value != null) hash.update(value);
            return HexFormat.of().formatHex(hash.digest(), 0, 8);
        } catch (java.security.NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static void sleepUntil(long nanoTime) {
        for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
            java.util.concurrent.locks.LockSupport.parkNanos(left);
        }
    }
}
