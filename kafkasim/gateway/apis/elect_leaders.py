"""ElectLeaders. On the bus, each request names one partition."""

from kafkasim.gateway.apis.common import by_topic, partition_names
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.elect_leaders import ElectLeadersRequest
from kafkasim_protocol.messages.metadata import MetadataRequest
from kafkasim_protocol.names import partition_name

_PREFERRED, _UNCLEAN = 0, 1


@api("ElectLeaders", key=43, oldest=0, newest=2)
async def elect_leaders(request: Struct, exchange: Exchange) -> Struct:
    kind, topics = request.get("election_type", _PREFERRED), request["topic_partitions"]
    if kind not in (_PREFERRED, _UNCLEAN):
        refusal = outcome(Error.INVALID_REQUEST, f"there is no type of election {kind}")
        named = partition_names(topics or (), "topic", "partitions")
        return refusal | _election_results(dict.fromkeys(named, refusal))
    if topics is None:
        cluster = await exchange.link.ask(MetadataRequest(None, allow_auto_topic_creation=False))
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


def _election_results(entries: dict[str, Struct]) -> Struct:
    results = by_topic(entries, "topic", "partition_id", "partition_result")
    return {"replica_election_results": results}
