import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.kstream.*;

/** Counts the words of `in` exactly once, and writes every step of each count to `out`. */
public class WordCount {
    public static void main(String[] arguments) {
        var config = new Properties();
        config.put("bootstrap.servers", arguments[0]);
        config.put("state.dir", arguments[1]);
        config.put("application.id", "app");
        config.put("processing.guarantee", "exactly_once_v2");
        config.put("statestore.cache.max.bytes", 0);
        config.put("commit.interval.ms", 300);
        config.put("replication.factor", 3);
        config.put("main.consumer.group.instance.id", "only");
        config.put("main.consumer.heartbeat.interval.ms", 500);

        var strings = Serdes.String();
        var builder = new StreamsBuilder();
        builder.stream("in", Consumed.with(strings, strings))
                .flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word, Grouped.with(strings, strings))
                .count()
                .toStream()
                .mapValues(count -> count.toString())
                .to("out", Produced.with(strings, strings));
        var streams = new KafkaStreams(builder.build(), config);
        streams.setUncaughtExceptionHandler(error -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
            return null;
        });
        streams.start();
    }
}
