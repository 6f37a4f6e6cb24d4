"""Which part of a broker answers which request."""

from functools import partial
from typing import get_args

from kafkasim_actors.broker.apis import describe
from kafkasim_actors.broker.apis.delete_records import DeleteRecordsHandler
from kafkasim_actors.broker.apis.discovery import Discovery
from kafkasim_actors.broker.apis.fetch import FetchHandler
from kafkasim_actors.broker.apis.forwarding import Forwarder
from kafkasim_actors.broker.apis.init_producer_id import ProducerIdManager
from kafkasim_actors.broker.apis.list_groups import list_groups
from kafkasim_actors.broker.apis.offsets import answer_offsets, end_of_epoch, list_offset
from kafkasim_actors.broker.apis.produce import ProduceHandler
from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.server import Handler
from kafkasim_protocol.messages.api_versions import ApiVersionsRequest, ApiVersionsResponse
from kafkasim_protocol.messages.apis import GROUP_REQUESTS, AdminRequest
from kafkasim_protocol.messages.delete_records import DeleteRecordsRequest
from kafkasim_protocol.messages.describe_cluster import DescribeClusterRequest
from kafkasim_protocol.messages.describe_configs import DescribeConfigsRequest
from kafkasim_protocol.messages.describe_log_dirs import DescribeLogDirsRequest
from kafkasim_protocol.messages.fetch import FetchRequest
from kafkasim_protocol.messages.find_coordinator import FindCoordinatorRequest
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest
from kafkasim_protocol.messages.list_groups import ListGroupsRequest
from kafkasim_protocol.messages.list_offsets import ListOffsetsRequest
from kafkasim_protocol.messages.list_partition_reassignments import (
    ListPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.metadata import MetadataRequest
from kafkasim_protocol.messages.offset_for_leader_epoch import OffsetForLeaderEpochRequest
from kafkasim_protocol.messages.produce import ProduceRequest


def request_handlers(
    context: BrokerContext, replicas: ReplicaManager, forwarder: Forwarder
) -> dict[type, Handler]:
    controller = context.controller_channel()
    discovery = Discovery(context, controller)
    return {
        ProduceRequest: ProduceHandler(context, replicas).__call__,
        FetchRequest: FetchHandler(context, replicas).__call__,
        ListOffsetsRequest: partial(answer_offsets, replicas, list_offset),
        OffsetForLeaderEpochRequest: partial(answer_offsets, replicas, end_of_epoch),
        MetadataRequest: discovery.metadata,
        FindCoordinatorRequest: discovery.find_coordinator,
        InitProducerIdRequest: ProducerIdManager(context, controller),
        DeleteRecordsRequest: DeleteRecordsHandler(context, replicas),
        ApiVersionsRequest: lambda request, call: call.reply(ApiVersionsResponse(0)),
        DescribeClusterRequest: partial(describe.describe_cluster, context),
        DescribeConfigsRequest: partial(describe.describe_configs, context),
        DescribeLogDirsRequest: partial(describe.describe_log_dirs, context, replicas.logs),
        ListPartitionReassignmentsRequest: partial(describe.list_reassignments, context),
        ListGroupsRequest: partial(list_groups, context, forwarder),
        **dict.fromkeys(GROUP_REQUESTS, forwarder.group),
        **dict.fromkeys(get_args(AdminRequest), forwarder.admin),
    }
