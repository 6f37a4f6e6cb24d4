"""Which part of a broker answers which request."""

from functools import partial
from typing import get_args

from kafkasim_actors.broker import describe
from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.delete_records import DeleteRecordsHandler
from kafkasim_actors.broker.discovery import Discovery
from kafkasim_actors.broker.fetch import FetchHandler
from kafkasim_actors.broker.forwarding import Forwarder
from kafkasim_actors.broker.list_groups import list_groups
from kafkasim_actors.broker.offsets import answer_offsets, end_of_epoch, list_offset
from kafkasim_actors.broker.produce import ProduceHandler
from kafkasim_actors.broker.producer_ids import ProducerIdManager
from kafkasim_actors.broker.replica_manager import ReplicaManager
from kafkasim_actors.runtime.server import Handler
from kafkasim_protocol.messages.admin import AdminRequest
from kafkasim_protocol.messages.describe import (
    ApiVersionsRequest,
    ApiVersionsResponse,
    DescribeClusterRequest,
    DescribeConfigsRequest,
    DescribeLogDirsRequest,
    ListPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.fetch import (
    DeleteRecordsRequest,
    FetchRequest,
    ListOffsetsRequest,
    OffsetForLeaderEpochRequest,
)
from kafkasim_protocol.messages.group import GROUP_REQUESTS, ListGroupsRequest
from kafkasim_protocol.messages.metadata import FindCoordinatorRequest, MetadataRequest
from kafkasim_protocol.messages.produce import InitProducerIdRequest, ProduceRequest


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
