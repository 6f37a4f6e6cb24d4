"""A client that sends brokers whatever a test tells it to, on the virtual clock."""

from kafkasim.engine import Engine
from kafkasim.scenario import load_scenario, parse_action
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.runtime.channel import BROKER_PORT, Channel
from kafkasim_protocol.errors import RETRIABLE, Error
from kafkasim_protocol.messages.add_offsets_to_txn import AddOffsetsToTxnRequest
from kafkasim_protocol.messages.add_partitions_to_txn import AddPartitionsToTxnRequest
from kafkasim_protocol.messages.describe_transactions import DescribeTransactionsRequest
from kafkasim_protocol.messages.end_txn import EndTxnRequest
from kafkasim_protocol.messages.fetch import CONSUMER, FetchPartition, FetchRequest
from kafkasim_protocol.messages.find_coordinator import FindCoordinatorRequest
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest
from kafkasim_protocol.messages.produce import ProducePartition, ProduceRequest
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest
from kafkasim_protocol.records.batch import records_of
from kafkasim_protocol.records.record_format import TRANSACTIONAL
from kafkasim_protocol.settings import ClientConfig
from tests.actors.batches import batch_of

PASSING = RETRIABLE - {Error.UNSTABLE_OFFSET_COMMIT}


class Cluster:
    def __init__(self, scenario):
        self.engine = Engine(load_scenario(scenario))
        self.engine.world.add_external("hand")
        self.wait(0.001)
        self.process = self.engine.world.external["hand"].node.process
        self.channels = {}
        self.origins = 0

    def wait(self, seconds):
        self.engine.advance_to(self.engine.now + int(seconds * SECOND))

    def apply(self, action, **fields):
        return self.engine.apply(parse_action({"action": action} | fields, tick=SECOND))

    def events(self, kind):
        return [event for event in self.engine.report()["events"] if event["type"] == kind]

    def ask(self, broker, request):
        if broker not in self.channels:
            name = f"broker-{broker}"
            self.channels[broker] = Channel(self.process, name, BROKER_PORT, ClientConfig())
        replies = []
        self.process.call_later(0, self.channels[broker].send, request, 10_000, replies.append)
        while not replies:
            self.engine.advance_to(self.engine.now + MS)
        return replies[0]

    def patiently(self, attempt):
        """The first answer that a client would not simply try again after."""
        for _ in range(100):
            if (answer := attempt()).error not in PASSING:
                return answer
            self.wait(0.5)
        raise AssertionError(f"still {Error(answer.error).name}")

    def ask_coordinator(self, request):
        for_group = hasattr(request, "group") and not isinstance(request, AddOffsetsToTxnRequest)
        key = request.group if for_group else request.transactional_id
        up = [n for n, host in self.engine.world.brokers.items() if host.node.process]
        found = self.ask(up[-1], FindCoordinatorRequest(key, transactional=not for_group))
        return request.refuse(found.error) if found.error else self.ask(found.broker, request)

    def coordinated(self, request):
        return self.patiently(lambda: self.ask_coordinator(request))

    def ask_leader(self, partition, request):
        return self.ask(self.engine.recorder.image.metadata.partitions[partition].leader, request)

    def describe(self, name="pay"):
        return self.coordinated(DescribeTransactionsRequest(name))

    def fetch(self, partition="t/0", offset=0, read_committed=True):
        wanted = FetchPartition(partition, -1, -1, offset, -1, 1 << 20)
        request = FetchRequest(CONSUMER, -1, 0, 0, 1 << 20, True, (wanted,), ())
        return self.ask_leader(partition, request._replace(read_committed=read_committed))

    def read(self, partition="t/0"):
        """The values that a read_committed consumer gets."""
        self.wait(0.1)
        response = self.fetch(partition)
        starts = {aborted for each in response.transactions for aborted in each.aborted}
        values, skipping = [], set()
        for batch in response.partitions[0].batches:
            if (batch.producer_id, batch.base_offset) in starts:
                skipping.add(batch.producer_id)
            if batch.is_marker:
                skipping.discard(batch.producer_id)
            elif batch.producer_id not in skipping:
                values += [record.value.decode() for record in records_of(batch)]
        return values

    def committed(self, stable=True):
        """Group g's offset in t/0."""
        self.wait(0.1)
        response = self.coordinated(OffsetFetchRequest("g", ("t/0",), require_stable=stable))
        offsets = [offset.offset for offset in response.partitions]
        return "unstable" if response.unstable else next(iter(offsets), None)


class Producer:
    """With `kip_890` it leaves it to the brokers to add its partitions."""

    def __init__(self, cluster, name="pay", kip_890=True, timeout_ms=60_000):
        self.cluster, self.name, self.kip_890 = cluster, name, kip_890
        answer = cluster.coordinated(InitProducerIdRequest(name, timeout_ms))
        assert not answer.error
        self._begin_epoch(answer)

    def _begin_epoch(self, answer):
        self.id, self.epoch, self.sequences = answer.producer_id, answer.producer_epoch, {}
        self.cluster.origins += 1
        self.origin = f"hand~{self.cluster.origins}"

    @property
    def who(self):
        return self.name, self.id, self.epoch

    def add(self, *partitions):
        return self.cluster.coordinated(AddPartitionsToTxnRequest(*self.who, partitions)).error

    def send(self, value, partition="t/0", add=True):
        if add and not self.kip_890 and (error := self.add(partition)):
            return error
        cluster, sequence = self.cluster, self.sequences.get(partition, 0)
        batch = batch_of(
            [(0, 1, cluster.process.timestamp, b"k", value.encode())],
            producer_id=self.id,
            producer_epoch=self.epoch,
            base_sequence=sequence,
            origin=self.origin,
            serial=sequence,
            flags=TRANSACTIONAL,
        )
        partitions = (ProducePartition(partition, batch),)
        request = ProduceRequest(-1, 5000, partitions, self.name, self.kip_890)
        result = cluster.patiently(lambda: cluster.ask_leader(partition, request).partitions[0])
        self.sequences[partition] = sequence + (not result.error)
        return result.error

    def send_offset(self, offset, member="", generation=-1):
        if not self.kip_890:
            self.cluster.coordinated(AddOffsetsToTxnRequest(*self.who, "g"))
        offsets = (CommittedOffset("t/0", offset),)
        request = TxnOffsetCommitRequest(*self.who, "g", member, None, generation, offsets)
        return self.cluster.coordinated(request._replace(adds_partition=self.kip_890)).error

    def end(self, commit):
        answer = self.cluster.coordinated(EndTxnRequest(*self.who, commit, self.kip_890))
        if self.kip_890 and not answer.error:
            self._begin_epoch(answer)
        return answer.error
