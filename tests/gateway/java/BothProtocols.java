import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads in one group of each protocol, until it meets the value "end". Prints all that it read. */
public class BothProtocols {
    static void read(String servers, String protocol) {
        Map<String, Object> config = Map.of("bootstrap.servers", servers, "client.id", protocol,
                "group.id", protocol, "group.protocol", protocol, "auto.offset.reset", "earliest",
                "auto.commit.interval.ms", 100);
        var strings = new StringDeserializer();
        var values = new ArrayList<String>();
        try (var consumer = new KafkaConsumer<>(config, strings, strings)) {
            if (protocol.equals("consumer")) {
                consumer.subscribe(new SubscriptionPattern("ord.*"));
            } else {
                consumer.subscribe(List.of("orders"));
            }
            while (!values.contains("end")) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
            }
        }
        System.out.println(protocol + " " + String.join(" ", values));
    }

    public static void main(String[] arguments) {
        for (var protocol : List.of("classic", "consumer")) {
            new Thread(() -> read(arguments[0], protocol)).start();
        }
    }
}
