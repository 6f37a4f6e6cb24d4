"""Which part of a broker answers which request."""

from functools import partial
from typing import Any, get_args

from kafkasim_actors.broker.apis.add_partitions_to_txn import add_partitions_to_txn
from kafkasim_actors.broker.apis.api_versions import api_versions
from kafkasim_actors.broker.apis.auto_topic_creation import AutoTopicCreation
from kafkasim_actors.broker.apis.delete_records import DeleteRecordsHandler
from kafkasim_actors.broker.apis.describe_client_quotas import describe_client_quotas
from kafkasim_actors.broker.apis.describe_cluster import describe_cluster
from kafkasim_actors.broker.apis.describe_configs import describe_configs
from kafkasim_actors.broker.apis.describe_log_dirs import describe_log_dirs
from kafkasim_actors.broker.apis.describe_producers import describe_producers
from kafkasim_actors.broker.apis.fetch import FetchHandler
from kafkasim_actors.broker.apis.find_coordinator import find_coordinator, find_forwarder
from kafkasim_actors.broker.apis.forwarding import Forwarder
from kafkasim_actors.broker.apis.init_producer_id import ProducerIdManager, init_producer_id
from kafkasim_actors.broker.apis.list_groups import list_groups
from kafkasim_actors.broker.apis.list_offsets import list_offsets
from kafkasim_actors.broker.apis.list_partition_reassignments import list_partition_reassignments
from kafkasim_actors.broker.apis.list_transactions import list_transactions
from kafkasim_actors.broker.apis.metadata import MetadataHandler
from kafkasim_actors.broker.apis.offset_for_leader_epoch import offset_for_leader_epoch
from kafkasim_actors.broker.apis.produce import ProduceHandler
from kafkasim_actors.broker.apis.txn_offset_commit import txn_offset_commit
from kafkasim_actors.broker.apis.write_txn_markers import WriteTxnMarkersHandler
from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.coordinators.groups import GroupCoordinatorService
from kafkasim_actors.broker.coordinators.transactions import (
    TransactionCoordinatorService,
    TransactionShards,
)
from kafkasim_actors.broker.coordinators.verification import Verifier
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.server import Call, Handler
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.add_offsets_to_txn import AddOffsetsToTxnRequest
from kafkasim_protocol.messages.add_partitions_to_txn import AddPartitionsToTxnRequest
from kafkasim_protocol.messages.api_versions import ApiVersionsRequest
from kafkasim_protocol.messages.apis import GROUP_REQUESTS, AdminRequest
from kafkasim_protocol.messages.delete_records import DeleteRecordsRequest
from kafkasim_protocol.messages.describe_client_quotas import DescribeClientQuotasRequest
from kafkasim_protocol.messages.describe_cluster import DescribeClusterRequest
from kafkasim_protocol.messages.describe_configs import DescribeConfigsRequest
from kafkasim_protocol.messages.describe_log_dirs import DescribeLogDirsRequest
from kafkasim_protocol.messages.describe_producers import DescribeProducersRequest
from kafkasim_protocol.messages.describe_transactions import DescribeTransactionsRequest
from kafkasim_protocol.messages.end_txn import EndTxnRequest
from kafkasim_protocol.messages.fetch import FetchRequest
from kafkasim_protocol.messages.find_coordinator import FindCoordinatorRequest
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest
from kafkasim_protocol.messages.list_groups import ListGroupsRequest
from kafkasim_protocol.messages.list_offsets import ListOffsetsRequest
from kafkasim_protocol.messages.list_partition_reassignments import (
    ListPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.list_transactions import ListTransactionsRequest
from kafkasim_protocol.messages.metadata import MetadataRequest
from kafkasim_protocol.messages.offset_for_leader_epoch import OffsetForLeaderEpochRequest
from kafkasim_protocol.messages.produce import ProduceRequest
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest
from kafkasim_protocol.messages.write_txn_markers import WriteTxnMarkersRequest


def request_handlers(
    context: BrokerContext,
    replicas: ReplicaManager,
    forwarder: Forwarder,
    groups: GroupCoordinatorService | None,
) -> dict[type, Handler]:
    controller = context.controller_channel()
    creation = AutoTopicCreation(context, controller)
    ids = ProducerIdManager(context, controller)
    if groups:
        kind = TransactionShards(context, ids.new_producer_id, groups.shards.partition_for)
        transactions = TransactionCoordinatorService(kind, context, replicas)
        verifier = Verifier(context, replicas, transactions.shards)
        coordinator = partial(_with_transactional_id, transactions.handle)
        coordinated = _hosted(context, groups, transactions, verifier, creation)
    else:
        verifier = Verifier(context, replicas, None)
        coordinator = partial(_with_transactional_id, forwarder.group)
        coordinated = _forwarded(context, forwarder)
    produce = context.process.seam(ProduceHandler)(context, replicas, verifier)
    return {
        ProduceRequest: produce.handle,
        FetchRequest: FetchHandler(context, replicas).handle,
        ListOffsetsRequest: partial(list_offsets, replicas),
        OffsetForLeaderEpochRequest: partial(offset_for_leader_epoch, replicas),
        MetadataRequest: MetadataHandler(context, creation),
        InitProducerIdRequest: partial(init_producer_id, context, ids, coordinator),
        AddPartitionsToTxnRequest: partial(add_partitions_to_txn, context, coordinator),
        AddOffsetsToTxnRequest: coordinator,
        EndTxnRequest: coordinator,
        DescribeTransactionsRequest: coordinator,
        WriteTxnMarkersRequest: WriteTxnMarkersHandler(context, replicas, groups),
        DescribeProducersRequest: partial(describe_producers, replicas),
        DeleteRecordsRequest: DeleteRecordsHandler(context, replicas),
        ApiVersionsRequest: partial(api_versions, context),
        DescribeClusterRequest: partial(describe_cluster, context),
        DescribeClientQuotasRequest: partial(describe_client_quotas, context),
        DescribeConfigsRequest: partial(describe_configs, context),
        DescribeLogDirsRequest: partial(describe_log_dirs, context, replicas.logs),
        ListPartitionReassignmentsRequest: partial(list_partition_reassignments, context),
        **dict.fromkeys(get_args(AdminRequest), forwarder.admin),
        **coordinated,
    }


def _with_transactional_id(coordinator: Handler, request: Any, call: Call) -> None:
    if request.transactional_id:
        coordinator(request, call)
    else:
        call.reply(request.refuse(Error.INVALID_REQUEST))


def _hosted(
    context: BrokerContext,
    groups: GroupCoordinatorService,
    transactions: TransactionCoordinatorService,
    verifier: Verifier,
    creation: AutoTopicCreation,
) -> dict[type, Handler]:
    return {
        FindCoordinatorRequest: partial(
            find_coordinator, context, groups.shards, transactions.shards, creation
        ),
        ListTransactionsRequest: transactions.list_transactions,
        TxnOffsetCommitRequest: partial(txn_offset_commit, context, groups, verifier),
        ListGroupsRequest: groups.list_groups,
        **dict.fromkeys(GROUP_REQUESTS, groups.handle),
    }


def _forwarded(context: BrokerContext, forwarder: Forwarder) -> dict[type, Handler]:
    return {
        FindCoordinatorRequest: partial(find_forwarder, context),
        ListGroupsRequest: partial(list_groups, context, forwarder),
        ListTransactionsRequest: partial(list_transactions, context, forwarder),
        TxnOffsetCommitRequest: forwarder.group,
        **dict.fromkeys(GROUP_REQUESTS, forwarder.group),
    }
