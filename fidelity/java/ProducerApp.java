import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.*;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Sends a scenario's workload, and the records that arrive on standard input.
 * After a restart it carries on from the last record that it made.
 */
public final class ProducerApp {
    private static final long NAP = 100_000_000;
    private static final long RESTART_DELAY = 1_000_000_000;
    static volatile KafkaProducer<byte[], byte[]> producer;
    static volatile int failures;
    private static volatile boolean stopping;
    private static double period;
    private static double due;

    public static void main(String[] arguments) throws Exception {
        open(Harness.settings()).close();
        Harness.loadClientClasses();
        Harness.waitForStart();
        due = System.nanoTime();
        var settings = Harness.app;
        period = Double.parseDouble(settings.getProperty("app.period"));
        producer = open(settings);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stopping = true;
            producer.close();
        }));
        Harness.takeOrders(order -> {
            var words = order.split(" ", -1);
            if (words.length > 1) send(words[0], number(words[1]), bytes(words[2]), bytes(words[3]));
        });
        if (settings.containsKey("transactional.id")) {
            sendTransactions(settings, Harness.noted("ended"), Harness.noted("made"));
        } else {
            sendWorkload(settings, Harness.noted("made"), Harness.number("app.limit"));
        }
        Thread.currentThread().join();
    }

    static KafkaProducer<byte[], byte[]> open(Properties settings) {
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** After a fatal error it starts afresh, as under a supervisor. Once fenced, it does nothing more. */
    private static void sendTransactions(Properties settings, long number, long serial) {
        long limit = Long.parseLong(settings.getProperty("app.limit"));
        long size = Long.parseLong(settings.getProperty("app.transaction.records"));
        long aborts = Long.parseLong(settings.getProperty("app.aborts"));
        long outOf = Long.parseLong(settings.getProperty("app.aborts.out.of"));
        producer.initTransactions();
        while (serial < limit) {
            producer.beginTransaction();
            serial = sendWorkload(settings, serial, Math.min(serial + size, limit));
            try {
                finish((number + 1) * aborts / outOf == number * aborts / outOf);
                Harness.note("ended");
                number++;
            } catch (KafkaException fatal) {
                fatal.printStackTrace();
                if (isFencing(fatal)) return;
                producer.close(Duration.ZERO);
                Harness.sleepUntil(System.nanoTime() + RESTART_DELAY);
                due = System.nanoTime();
                producer = open(settings);
                producer.initTransactions();
            }
        }
    }

    private static boolean isFencing(Throwable error) {
        return error instanceof ProducerFencedException || error instanceof InvalidProducerEpochException
            || error != null && isFencing(error.getCause());
    }

    /** Says whether the transaction committed. An error that an abort cannot mend is thrown. */
    static boolean finish(boolean commit) {
        producer.flush();
        try {
            if (commit) {
                producer.commitTransaction();
                return true;
            }
        } catch (KafkaException error) {
            error.printStackTrace();
        }
        producer.abortTransaction();
        return false;
    }

    /** Gives the next serial. A transaction takes no more records after one has failed. */
    private static long sendWorkload(Properties settings, long first, long limit) {
        int before = failures;
        int size = Integer.parseInt(settings.getProperty("app.size"));
        var keys = settings.getProperty("app.keys").split(" ");
        for (long serial = first; serial < limit; serial++) {
            waitUntilDue();
            if (stopping || failures > before && settings.containsKey("transactional.id")) return serial;
            due += period;
            Harness.note("made");
            var value = Arrays.copyOf((settings.get("app.name") + " " + serial).getBytes(), size);
            var key = bytes(keys[(int) (serial % keys.length)]);
            for (var topic : settings.getProperty("app.topics").split(" ")) {
                send(topic, number(settings.getProperty("app.partition")), key, value);
            }
        }
        return limit;
    }

    /** A new rate starts from the moment of the change. A period of 0 means idle. */
    private static void waitUntilDue() {
        while (true) {
            long now = System.nanoTime();
            double wanted = Double.parseDouble(Harness.app.getProperty("app.period"));
            if (wanted != period) {
                period = wanted;
                due = now + period;
            }
            if (period > 0 && now >= due) return;
            Harness.sleepUntil(period > 0 ? Math.min((long) due, now + NAP) : now + NAP);
        }
    }

    static void send(String topic, Integer partition, byte[] key, byte[] value) {
        var identity = Harness.identity(topic, key, value);
        Callback onAnswer = (stored, error) -> {
            if (error == null) {
                Harness.note("acked", identity, topic + "/" + stored.partition(), stored.offset());
            } else {
                failures++;
                Harness.note("failed", identity, name(error));
            }
        };
        try {
            producer.send(new ProducerRecord<>(topic, partition, key, value), onAnswer);
        } catch (KafkaException error) { // Its transaction has failed already.
            onAnswer.onCompletion(null, error.getCause() instanceof Exception cause ? cause : error);
        }
        var keyWord = key == null ? "-" : "x" + HexFormat.of().formatHex(key);
        Harness.note("sent", identity, keyWord, value == null ? "tombstone" : "value");
    }

    private static String name(Exception error) {
        if (error instanceof BufferExhaustedException) return "BUFFER_EXHAUSTED";
        if (error instanceof TimeoutException) {
            if (error.getMessage().startsWith("Expiring")) return "DELIVERY_TIMEOUT";
            if (error.getMessage().contains("not present in metadata")) return "METADATA_TIMEOUT";
        }
        // The client wraps these two, when a group refuses a transaction's offsets.
        for (var refusal : List.of(Errors.UNKNOWN_MEMBER_ID, Errors.ILLEGAL_GENERATION)) {
            if (String.valueOf(error.getMessage()).endsWith(refusal.message())) return refusal.name();
        }
        return Errors.forException(error).name();
    }

    private static Integer number(String word) {
        return word.equals("-") ? null : Integer.valueOf(word);
    }

    private static byte[] bytes(String word) {
        return word.equals("-") ? null : HexFormat.of().parseHex(word);
    }
}
