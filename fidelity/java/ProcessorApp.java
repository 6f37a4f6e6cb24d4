import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Copies what it consumes as a scenario's processor does, at least once or exactly once. */
public final class ProcessorApp implements ConsumerRebalanceListener {
    private final Map<TopicPartition, OffsetAndMetadata> uncommitted = new HashMap<>();
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Properties settings;
    private final boolean transactional;
    private final int commitEvery;
    private int sinceCommit;
    private int failuresSeen;

    public static void main(String[] arguments) throws Exception {
        var settings = Harness.settings();
        ConsumerApp.open(settings).close();
        ProducerApp.open(settings).close();
        Harness.loadClientClasses();
        Harness.waitForStart();
        new ProcessorApp(settings).run();
    }

    private ProcessorApp(Properties settings) {
        this.settings = settings;
        consumer = ConsumerApp.open(settings);
        ProducerApp.producer = ProducerApp.open(settings);
        transactional = settings.containsKey("transactional.id");
        commitEvery = Integer.parseInt(settings.getProperty("app.commit.every"));
    }

    private void run() {
        Harness.note("started");
        if (transactional) ProducerApp.producer.initTransactions();
        consumer.subscribe(List.of(settings.getProperty("app.topics").split(" ")), this);
        var quiet = Duration.ofNanos(Long.parseLong(settings.getProperty("app.quiet")));
        while (true) {
            var polled = consumer.poll(quiet);
            for (var record : polled) {
                if (!process(record)) break;
            }
            if (polled.isEmpty() || commitEvery == 0) commit(true);
        }
    }

    /** False if it has gone back to its last commit. */
    private boolean process(ConsumerRecord<byte[], byte[]> record) {
        Harness.sleepUntil(System.nanoTime() + Long.parseLong(settings.getProperty("app.interval")));
        if (transactional && uncommitted.isEmpty()) ProducerApp.producer.beginTransaction();
        // The last bytes tell one copy from another, and the rest says which record it is of.
        var copy = ByteBuffer.wrap(record.value().clone());
        copy.putLong(copy.capacity() - Long.BYTES, System.nanoTime());
        ProducerApp.send(settings.getProperty("app.output"), null, record.key(), copy.array());
        var partition = new TopicPartition(record.topic(), record.partition());
        var identity = Harness.identity(record.topic(), record.key(), record.value());
        Harness.note("processed", identity, ConsumerApp.name(partition), record.offset());
        uncommitted.put(partition, new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
        return (++sinceCommit != commitEvery && ProducerApp.failures == failuresSeen) || commit(true);
    }

    private boolean commit(boolean wanted) {
        if (uncommitted.isEmpty()) return true;
        boolean done = transactional ? endTransaction(wanted) : commitOffsets(wanted);
        uncommitted.clear();
        sinceCommit = 0;
        failuresSeen = ProducerApp.failures;
        if (!done && wanted) seekToCommitted();
        return done;
    }

    private boolean endTransaction(boolean wanted) {
        try {
            if (wanted) ProducerApp.producer.sendOffsetsToTransaction(uncommitted, consumer.groupMetadata());
        } catch (KafkaException error) {
            error.printStackTrace();
            wanted = false;
        }
        return ProducerApp.finish(wanted);
    }

    private boolean commitOffsets(boolean wanted) {
        ProducerApp.producer.flush();
        if (!wanted || ProducerApp.failures > failuresSeen) return false;
        try {
            consumer.commitSync(Map.copyOf(uncommitted));
        } catch (KafkaException error) {
            error.printStackTrace();
        }
        return true;
    }

    private void seekToCommitted() {
        consumer.committed(consumer.assignment()).forEach((partition, offset) -> {
            if (offset == null) {
                consumer.seekToBeginning(List.of(partition));
            } else {
                consumer.seek(partition, offset);
            }
        });
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        for (var partition : partitions) Harness.note("assigned", ConsumerApp.name(partition));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        giveUp(partitions, true);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        giveUp(partitions, false);
    }

    private void giveUp(Collection<TopicPartition> partitions, boolean stillOwned) {
        commit(stillOwned);
        for (var partition : partitions) Harness.note("revoked", ConsumerApp.name(partition));
    }
}
