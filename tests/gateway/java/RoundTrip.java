import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;

/** Writes under each codec, reads back in a group, and commits a transaction. */
public class RoundTrip {
    static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
    static String servers;

    static Map<String, Object> config(String name, String value) {
        return Map.of("bootstrap.servers", servers, "client.id", "java", "group.id", "java",
                "auto.offset.reset", "earliest", name, value);
    }

    static Producer<String, String> producer(String name, String value) {
        return new KafkaProducer<>(config(name, value), new StringSerializer(), new StringSerializer());
    }

    static Consumer<String, String> consumer(String protocol) {
        var strings = new StringDeserializer();
        var consumer = new KafkaConsumer<>(config("group.protocol", protocol), strings, strings);
        consumer.subscribe(List.of("orders"));
        return consumer;
    }

    public static void main(String[] arguments) throws Exception {
        servers = arguments[0];
        for (var codec : CODECS) {
            try (var producer = producer("compression.type", codec)) {
                var record = new ProducerRecord<>("orders", 0, 1735689600123L, codec, "v".repeat(500));
                record.headers().add("h", new byte[] {7});
                producer.send(record).get();
            }
        }
        try (var consumer = consumer("classic")) {
            for (int left = Integer.parseInt(arguments[1]); left > 0; ) {
                for (var r : consumer.poll(Duration.ofMillis(100))) {
                    System.out.printf("%d %s %d %d %d%n", r.offset(), r.key(), r.value().length(),
                            r.timestamp(), r.headers().lastHeader("h").value()[0]);
                    left--;
                }
            }
            consumer.commitSync();
        }
        try (var producer = producer("transactional.id", "t")) {
            producer.initTransactions();
            producer.beginTransaction();
            var sent = producer.send(new ProducerRecord<>("orders", "in a transaction"));
            producer.commitTransaction();
            System.out.println(sent.get().offset());
        }
    }
}
