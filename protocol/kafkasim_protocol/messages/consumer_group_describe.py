"""ConsumerGroupDescribe."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class DescribedTopic(NamedTuple):
    topic_id: int
    name: str
    partitions: tuple[int, ...]


class DescribedConsumer(NamedTuple):
    member_id: str
    instance_id: str | None
    rack: str | None
    member_epoch: int
    client_id: str
    topics: tuple[str, ...]
    regex: str
    assignment: tuple[DescribedTopic, ...]
    target: tuple[DescribedTopic, ...]
    classic: bool


@message
class ConsumerGroupDescribeResponse(NamedTuple):
    error: int
    message: str = ""
    state: str = ""
    group_epoch: int = 0
    assignment_epoch: int = 0
    assignor: str = ""
    members: tuple[DescribedConsumer, ...] = ()


@message
class ConsumerGroupDescribeRequest(NamedTuple):
    group: str

    def refuse(self, error: int) -> ConsumerGroupDescribeResponse:
        return ConsumerGroupDescribeResponse(error)
