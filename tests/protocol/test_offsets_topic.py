"""The bytes are worked out from Kafka's schemas. Its own formatters read them in a slow test."""

import pytest

from kafkasim_protocol.messages.join_group import GroupProtocol
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.metadata.offsets_topic import from_log, to_log
from kafkasim_protocol.metadata.records import (
    GroupRecord,
    MemberRecord,
    OffsetCommitRecord,
    RemoveGroupRecord,
    RemoveOffsetsRecord,
)

MEMBER = MemberRecord("m", None, "c", 10, 20, (GroupProtocol("r", b"\xaa"),), b"\xbb")


@pytest.mark.parametrize(
    ("record", "key", "value"),
    [
        (
            OffsetCommitRecord("g", (CommittedOffset("t/2", 7, 3, "é"),), 9),
            "0001 000167 000174 00000002",
            "0004 0000000000000007 00000003 03c3a9 0000000000000009 00",
        ),
        (RemoveOffsetsRecord("g", ("t/2",)), "0001 000167 000174 00000002", None),
        (
            GroupRecord("g", 5, "p", "r", "m", (MEMBER,), 9),
            "0002 000167",
            "0003 000170 00000005 000172 00016d 0000000000000009 00000001"
            " 00016d ffff 000163 0000 00000014 0000000a 00000001aa 00000001bb",
        ),
        (
            GroupRecord("g", 6, "p", timestamp=9),
            "0002 000167",
            "0003 000170 00000006 ffff ffff 0000000000000009 00000000",
        ),
        (RemoveGroupRecord("g"), "0002 000167", None),
    ],
)
def test_a_record_is_kafkas_own_bytes(record, key, value):
    entry = bytes.fromhex(key), value and bytes.fromhex(value)
    assert to_log(record) == [entry]
    assert from_log(*entry) == record


def test_long_metadata_comes_back():
    record = OffsetCommitRecord("g", (CommittedOffset("t/0", 1, metadata="x" * 4096),), 0)
    assert from_log(*to_log(record)[0]) == record
