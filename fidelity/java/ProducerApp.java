import java.util.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends a scenario's workload, then the records that arrive on standard input. */
public final class ProducerApp {
    private static KafkaProducer<byte[], byte[]> producer;

    public static void main(String[] arguments) throws Exception {
        var settings = Harness.settings();
        open(settings).close();
        Harness.waitForStart();
        long start = System.nanoTime();
        producer = open(settings);
        Runtime.getRuntime().addShutdownHook(new Thread(producer::close));
        if (settings.containsKey("app.period")) sendWorkload(settings, start);
        for (String line; (line = Harness.ORDERS.readLine()) != null; ) {
            var words = line.split(" ", -1);
            send(words[0], number(words[1]), bytes(words[2]), bytes(words[3]));
        }
    }

    private static KafkaProducer<byte[], byte[]> open(Properties settings) {
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    private static void sendWorkload(Properties settings, long start) {
        double period = Double.parseDouble(settings.getProperty("app.period"));
        long limit = Long.parseLong(settings.getProperty("app.limit"));
        int size = Integer.parseInt(settings.getProperty("app.size"));
        var keys = settings.getProperty("app.keys").split(" ");
        for (long serial = 0; serial < limit; serial++) {
            Harness.sleepUntil(start + (long) (serial * period));
            var value = Arrays.copyOf((settings.get("client.id") + " " + serial).getBytes(), size);
            var key = bytes(keys[(int) (serial % keys.length)]);
            for (var topic : settings.getProperty("app.topics").split(" ")) {
                send(topic, number(settings.getProperty("app.partition")), key, value);
            }
        }
    }

    private static void send(String topic, Integer partition, byte[] key, byte[] value) {
        var identity = Harness.identity(topic, key, value);
        producer.send(new ProducerRecord<>(topic, partition, key, value), (stored, error) -> {
            if (error == null) {
                Harness.note("acked", identity, topic + "/" + stored.partition(), stored.offset());
            } else {
                Harness.note("failed", identity, name(error));
            }
        });
        var keyWord = key == null ? "-" : "x" + HexFormat.of().formatHex(key);
        Harness.note("sent", identity, keyWord, value == null ? "tombstone" : "value");
    }

    private static String name(Exception error) {
        if (error instanceof BufferExhaustedException) return "BUFFER_EXHAUSTED";
        if (error instanceof TimeoutException) {
            if (error.getMessage().startsWith("Expiring")) return "DELIVERY_TIMEOUT";
            if (error.getMessage().contains("not present in metadata")) return "METADATA_TIMEOUT";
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
