import java.util.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends a scenario's workload, then the records that arrive on standard input. */
public final class ProducerApp {
    static KafkaProducer<byte[], byte[]> producer;
    static volatile int failures;

    public static void main(String[] arguments) throws Exception {
        var settings = Harness.settings();
        open(settings).close();
        Harness.waitForStart();
        long start = System.nanoTime();
        producer = open(settings);
        Runtime.getRuntime().addShutdownHook(new Thread(producer::close));
        if (settings.containsKey("transactional.id")) {
            sendTransactions(settings, start);
        } else if (settings.containsKey("app.period")) {
            sendWorkload(settings, start, 0, Long.parseLong(settings.getProperty("app.limit")));
        }
        for (String line; (line = Harness.ORDERS.readLine()) != null; ) {
            var words = line.split(" ", -1);
            send(words[0], number(words[1]), bytes(words[2]), bytes(words[3]));
        }
    }

    static KafkaProducer<byte[], byte[]> open(Properties settings) {
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Once it is fenced it does nothing more, like one that is not started again. */
    private static void sendTransactions(Properties settings, long start) {
        long limit = Long.parseLong(settings.getProperty("app.limit"));
        long size = Long.parseLong(settings.getProperty("app.transaction.records"));
        long aborts = Long.parseLong(settings.getProperty("app.aborts"));
        long outOf = Long.parseLong(settings.getProperty("app.aborts.out.of"));
        producer.initTransactions();
        for (long number = 0, serial = 0; serial < limit; number++) {
            producer.beginTransaction();
            serial = sendWorkload(settings, start, serial, Math.min(serial + size, limit));
            try {
                finish((number + 1) * aborts / outOf == number * aborts / outOf);
            } catch (KafkaException fatal) {
                fatal.printStackTrace();
                return;
            }
        }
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
    private static long sendWorkload(Properties settings, long start, long first, long limit) {
        int before = failures;
        double period = Double.parseDouble(settings.getProperty("app.period"));
        int size = Integer.parseInt(settings.getProperty("app.size"));
        var keys = settings.getProperty("app.keys").split(" ");
        for (long serial = first; serial < limit; serial++) {
            Harness.sleepUntil(start + (long) (serial * period));
            if (failures > before && settings.containsKey("transactional.id")) return serial;
            var value = Arrays.copyOf((settings.get("client.id") + " " + serial).getBytes(), size);
            var key = bytes(keys[(int) (serial % keys.length)]);
            for (var topic : settings.getProperty("app.topics").split(" ")) {
                send(topic, number(settings.getProperty("app.partition")), key, value);
            }
        }
        return limit;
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
