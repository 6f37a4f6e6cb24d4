"""ConsumerGroupDescribe. On the bus, each request names one group."""

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.consumer_group_describe import (
    ConsumerGroupDescribeRequest,
    DescribedTopic,
)

_CLASSIC_MEMBER, _CONSUMER_MEMBER = 0, 1


@api("ConsumerGroupDescribe", key=69, oldest=0, newest=1)
async def consumer_group_describe(request: Struct, exchange: Exchange) -> Struct:
    groups = dict.fromkeys(request["group_ids"])
    return {"groups": [await _describe(group, exchange) for group in groups]}


async def _describe(group: str, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(ConsumerGroupDescribeRequest(group))
    members = [
        {
            "member_id": member.member_id,
            "instance_id": member.instance_id,
            "rack_id": member.rack,
            "member_epoch": member.member_epoch,
            "client_id": member.client_id,
            "client_host": f"/{member.client_id}",  # Each client is a host of its own.
            "subscribed_topic_names": member.topics,
            "subscribed_topic_regex": member.regex,
            "assignment": _assignment(member.assignment, exchange),
            "target_assignment": _assignment(member.target, exchange),
            "member_type": _CLASSIC_MEMBER if member.classic else _CONSUMER_MEMBER,
        }
        for member in response.members
    ]
    return outcome(response.error, response.message) | {
        "group_id": group,
        "group_state": response.state,
        "group_epoch": response.group_epoch,
        "assignment_epoch": response.assignment_epoch,
        "assignor_name": response.assignor,
        "members": members,
    }


def _assignment(topics: tuple[DescribedTopic, ...], exchange: Exchange) -> Struct:
    entries = [
        {
            "topic_id": exchange.directory.topic_id(topic.topic_id),
            "topic_name": topic.name,
            "partitions": topic.partitions,
        }
        for topic in topics
    ]
    return {"topic_partitions": entries}
