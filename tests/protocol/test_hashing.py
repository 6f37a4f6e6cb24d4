from kafkasim_protocol.hashing import murmur2, offsets_partition_for, partition_for_key
from tests.vectors import VECTORS


def test_keys_hash_and_land_as_in_kafka():
    assert len(VECTORS["murmur2"]) == 50
    for key_hex, signed, *partitions in VECTORS["murmur2"]:
        key = bytes.fromhex(key_hex)
        assert murmur2(key) == signed % 2**32
        assert [partition_for_key(key, count) for count in (3, 12, 100)] == partitions


def test_groups_hash_as_in_kafka():
    expected = dict(VECTORS["group_coordinator"])
    assert expected["polygenelubricants"] == 0  # Its hash is -2^31, which has no positive twin.
    assert {group: offsets_partition_for(group) for group in expected} == expected
