"""Takes each request of a transaction to the shard that holds its transactional id."""

from collections.abc import Callable, Iterable

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.coordinators.host import CoordinatorHosts, ShardKind
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.coordinator.runtime import CoordinatorRuntime
from kafkasim_actors.coordinator.transaction.markers import MarkerChannels
from kafkasim_actors.coordinator.transaction.shard import TransactionRequest, TransactionShard
from kafkasim_actors.kernel.time import MS, NEVER
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.messages.list_transactions import (
    ListedTransaction,
    ListTransactionsRequest,
    ListTransactionsResponse,
)
from kafkasim_protocol.metadata import transactions_topic
from kafkasim_protocol.metadata.records import TransactionLogRecord
from kafkasim_protocol.names import TRANSACTIONS_TOPIC
from kafkasim_protocol.records.batch import Batch


class TransactionShards(ShardKind[TransactionShard]):
    linger_ms = 0
    write_timeout_ms = NEVER // MS  # A step that is in the log may yet commit, so it stays pending.
    needs_min_isr = True

    def __init__(
        self,
        context: BrokerContext,
        new_producer_id: Callable[[], int],
        offsets_partition: Callable[[str], str],
    ) -> None:
        config = context.config
        self._new_shard = context.process.seam(TransactionShard)
        self._new_producer_id = new_producer_id
        self._offsets_partition = offsets_partition
        self.deliver = MarkerChannels(context.process, context).deliver
        self.transaction_version = context.transaction_version
        # TransactionStateManager.transactionTopicConfigs. A decision that was lost would tear a
        # transaction apart, so this topic does not go by the brokers' defaults.
        self.creation = CreateTopicsRequest(
            topic=TRANSACTIONS_TOPIC,
            num_partitions=config.transaction_state_log_num_partitions,
            replication_factor=config.transaction_state_log_replication_factor,
            assignment=None,
            configs={
                "cleanup.policy": "compact",
                "compression.type": "uncompressed",
                "min.insync.replicas": str(config.transaction_state_log_min_isr),
                "segment.bytes": str(config.transaction_state_log_segment_bytes),
                "unclean.leader.election.enable": "false",
            },
        )

    def new_shard(self, runtime: CoordinatorRuntime, epoch: int) -> TransactionShard:
        return self._new_shard(runtime, self, epoch)

    def to_log(self, record: TransactionLogRecord) -> Iterable[tuple[bytes, bytes | None]]:
        return [transactions_topic.to_log(record, flexible=self.transaction_version > 0)]

    def records_in(self, batches: Iterable[Batch]) -> Iterable[TransactionLogRecord]:
        return transactions_topic.records_in(batches)

    def on_loaded(self, partition: str, shard: TransactionShard, took: int) -> None:
        pass

    def new_producer_id(self) -> int:
        return self._new_producer_id()

    def offsets_partition(self, group: str) -> str:
        return self._offsets_partition(group)


class TransactionCoordinatorService:
    def __init__(
        self, kind: TransactionShards, context: BrokerContext, replicas: ReplicaManager
    ) -> None:
        self.shards = CoordinatorHosts(kind, context, replicas)

    def handle(self, request: TransactionRequest, call: Call) -> None:
        host = self.shards.hosts.get(self.shards.partition_for(request.transactional_id or ""))
        if host is None:
            call.reply(request.refuse(Error.NOT_COORDINATOR))
        elif host.shard is None:
            call.reply(request.refuse(Error.COORDINATOR_LOAD_IN_PROGRESS))
        else:
            host.shard.handle(request, call.reply)

    def list_transactions(self, request: ListTransactionsRequest, call: Call) -> None:
        listed: list[ListedTransaction] = []
        for host in self.shards.hosts.values():
            if host.shard is None:  # A partial list would pass for a whole one.
                call.reply(request.refuse(Error.COORDINATOR_LOAD_IN_PROGRESS))
                return
            listed += host.shard.listed(request)
        call.reply(ListTransactionsResponse(0, tuple(listed)))
