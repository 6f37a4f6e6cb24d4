import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.kafka.common.metadata.MetadataJsonConverters;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.metadata.MetadataRecordSerde;

/** Turns each line, a metadata record in hexadecimal, into its type and its fields as JSON. */
public final class MetadataDecoder {
    public static void main(String[] arguments) {
        Harness.ORDERS.lines().map(HexFormat.of()::parseHex).forEach(bytes -> {
            var record = MetadataRecordSerde.INSTANCE.read(new ByteBufferAccessor(ByteBuffer.wrap(bytes)), bytes.length);
            var fields = MetadataJsonConverters.writeJson(record.message(), record.version());
            System.out.println(record.message().getClass().getSimpleName() + " " + fields);
        });
    }
}
