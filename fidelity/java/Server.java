import java.nio.file.*;

/** A broker, a controller or ZooKeeper, unchanged, once the harness says to start. */
public final class Server {
    public static void main(String[] arguments) throws Exception {
        var settings = Harness.settings();
        if (settings.containsKey("process.roles") && !Files.exists(Path.of("data"))) {
            String[] format = {"format", "--cluster-id", "a2Fma2FzaW0tZmlkZWxpdA", "--config", "settings"};
            if (kafka.tools.StorageTool.execute(format, System.out) != 0) System.exit(1);
        }
        var main = settings.containsKey("clientPort")
            ? "org.apache.zookeeper.server.ZooKeeperServerMain"
            : "kafka.Kafka";
        if (!settings.containsKey("clientPort")) kafka.server.KafkaConfig.fromProps(settings, false);
        Harness.waitForStart();
        Class.forName(main).getMethod("main", String[].class).invoke(null, (Object) new String[] {"settings"});
    }
}
