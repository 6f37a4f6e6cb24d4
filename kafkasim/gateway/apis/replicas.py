"""Where replicas are and which one leads: elections, reassignment and DescribeLogDirs."""

from kafkasim.gateway.exchange import (
    Exchange,
    api,
    by_topic,
    each_partition,
    outcome,
    partition_names,
)
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.alter_partition_reassignments import (
    AlterPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.describe_log_dirs import DescribeLogDirsRequest
from kafkasim_protocol.messages.elect_leaders import ElectLeadersRequest
from kafkasim_protocol.messages.list_partition_reassignments import (
    ListPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.metadata import MetadataRequest
from kafkasim_protocol.names import partition_name

_PREFERRED, _UNCLEAN = 0, 1


@api(43, "ElectLeaders", 0, 2)
async def elect_leaders(request: Struct, exchange: Exchange) -> Struct:
    kind, topics = request.get("election_type", _PREFERRED), request["topic_partitions"]
    if kind not in (_PREFERRED, _UNCLEAN):
        refusal = outcome(Error.INVALID_REQUEST, f"there is no type of election {kind}")
        named = partition_names(topics or (), "topic", "partitions")
        return refusal | _election_results(dict.fromkeys(named, refusal))
    if topics is None:
        cluster = await exchange.link.ask(MetadataRequest(None, False))
        if cluster.error:
            return {"error_code": cluster.error}
        names = tuple(
            partition_name(topic.name, number)
            for topic in cluster.topics
            for number, state in enumerate(topic.partitions)
            if state.leader != state.replicas[0]
        )
    else:
        names = partition_names(topics, "topic", "partitions")
    entries = {}
    for name in names:
        result = await exchange.administer(ElectLeadersRequest(name, kind == _UNCLEAN))
        if topics is not None or result["error_code"] != Error.ELECTION_NOT_NEEDED:
            entries[name] = result
    return _election_results(entries)


@api(45, "AlterPartitionReassignments", 0, 0)
async def alter_reassignments(request: Struct, exchange: Exchange) -> Struct:
    entries = {}
    for name, entry in each_partition(request["topics"], "name", "partition_index").items():
        replicas = None if entry["replicas"] is None else tuple(entry["replicas"])
        entries[name] = await exchange.administer(
            AlterPartitionReassignmentsRequest(name, replicas)
        )
    return {"responses": by_topic(entries, "name", "partition_index")}


@api(46, "ListPartitionReassignments", 0, 0)
async def list_reassignments(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(ListPartitionReassignmentsRequest())
    entries = {
        name: {"replicas": replicas, "adding_replicas": adding, "removing_replicas": removing}
        for name, replicas, adding, removing in response.reassignments
    }
    entries = _only(entries, request["topics"], "name", "partition_indexes")
    return outcome(response.error) | {"topics": by_topic(entries, "name", "partition_index")}


@api(35, "DescribeLogDirs", 1, 4)
async def describe_log_dirs(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(DescribeLogDirsRequest())
    results = []
    for path, error, sizes in response.log_dirs:
        entries = {name: {"partition_size": size} for name, size in sizes.items()}
        entries = _only(entries, request["topics"], "topic", "partitions")
        topics = by_topic(entries, "name", "partition_index")
        results.append({"error_code": error, "log_dir": path, "topics": topics})
    return {"error_code": response.error, "results": results}


def _election_results(entries: dict[str, Struct]) -> Struct:
    results = by_topic(entries, "topic", "partition_id", "partition_result")
    return {"replica_election_results": results}


def _only(
    entries: dict[str, Struct], topics: list[Struct] | None, name: str, numbers: str
) -> dict[str, Struct]:
    if topics is None:
        return entries
    return {p: entries[p] for p in partition_names(topics, name, numbers) if p in entries}
