import java.time.Duration;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.*;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Polls, processes and commits as a scenario's consumer does. Its listener only takes notes. */
public final class ConsumerApp implements ConsumerRebalanceListener {
    private final Map<TopicPartition, OffsetAndMetadata> uncommitted = new HashMap<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final KafkaConsumer<byte[], byte[]> consumer;
    private int sinceCommit;
    private volatile boolean stopping;

    public static void main(String[] arguments) throws Exception {
        var settings = Harness.settings();
        open(settings).close();
        Harness.loadClientClasses();
        Harness.waitForStart();
        Harness.takeOrders(order -> {});
        new ConsumerApp(Harness.app).run(List.of(settings.getProperty("app.topics").split(" ")));
    }

    static KafkaConsumer<byte[], byte[]> open(Properties settings) {
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private ConsumerApp(Properties settings) {
        consumer = open(settings);
    }

    private void run(List<String> topics) {
        Harness.note("started");
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
        try (consumer) {
            consumer.subscribe(topics, this);
            while (!stopping) consumer.poll(Duration.ofMillis(200)).forEach(this::process);
        } finally {
            closed.countDown();
        }
    }

    private void stop() {
        stopping = true;
        try {
            closed.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void process(ConsumerRecord<byte[], byte[]> record) {
        Harness.sleepUntil(System.nanoTime() + Harness.number("app.interval"));
        var partition = new TopicPartition(record.topic(), record.partition());
        var identity = Harness.identity(record.topic(), record.key(), record.value());
        Harness.note("processed", identity, name(partition), record.offset());
        long commitEvery = Harness.number("app.commit.every");
        if (commitEvery == 0) return;
        uncommitted.put(partition, new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
        if (++sinceCommit < commitEvery) return;
        try {
            consumer.commitSync(Map.copyOf(uncommitted));
        } catch (KafkaException e) {
            Harness.note("uncommitted", e.getClass().getSimpleName());
            boolean expected = e instanceof CommitFailedException
                || e instanceof RebalanceInProgressException || e instanceof TimeoutException;
            if (!expected) throw e;
        }
        uncommitted.clear();
        sinceCommit = 0;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        for (var partition : partitions) Harness.note("assigned", name(partition));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        uncommitted.keySet().removeAll(partitions);
        for (var partition : partitions) Harness.note("revoked", name(partition));
    }

    static String name(TopicPartition partition) {
        return partition.topic() + "/" + partition.partition();
    }
}
