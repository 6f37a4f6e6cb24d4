import json
import re

import pytest

from tests.gateway.java_tools import java
from tests.gateway.raw import read_batches
from tests.serving import kafkasim

SCENARIO = {
    "duration": "5s",
    "cluster": {"brokers": [{"id": 1}, {"id": 2, "config": {"log.dirs": "../a,/b"}}]},
    "topics": {"orders": {"assignment": [[1, 2]], "config": {"segment.bytes": 2000}}},
    "producers": {
        "app": {
            "topics": ["orders"],
            "rate": 10,
            "keys": 3,
            "limit": 30,
            "config": {"batch.size": 1},
        }
    },
    "timeline": [{"at": "4s", "action": "crash", "target": "broker-1"}],
}


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dump") / "logs"
    result = kafkasim("run", "-", "--json", "--dump-logs", folder, input=json.dumps(SCENARIO))
    return folder, json.loads(result.stdout)["partitions"]["orders/0"]


def test_each_replica_is_written_as_segments_of_the_reported_size(dump):
    folder, partition = dump
    for replica in (folder / "broker-1/orders-0", folder / "broker-2/1-a/orders-0"):
        segments = sorted(replica.glob("*.log"))
        assert [path.name for path in segments] == [f"{base:020}.log" for base in (0, 11, 22)]
        data = b"".join(path.read_bytes() for path in segments)
        assert len(data) == partition["size_bytes"]
        assert [(r.offset, r.key) for r in read_batches(data)] == [
            (n, b"key-%d" % (n % 3)) for n in range(30)
        ]
        assert (replica / "leader-epoch-checkpoint").read_text() == "0\n1\n0 0\n"


def test_a_folder_with_content_is_left_alone(tmp_path):
    (tmp_path / "mine").write_text("precious")
    result = kafkasim("run", "-", "--dump-logs", tmp_path, input=json.dumps(SCENARIO))
    assert (result.returncode, result.stdout) == (2, "")
    assert "is not empty" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.slow
def test_kafkas_own_tool_reads_them(dump):
    files = ",".join(map(str, sorted(dump[0].glob("broker-1/orders-0/*.log"))))
    output = java("kafka.tools.DumpLogSegments", "--print-data-log", "--files", files)
    assert (output.count("isvalid: true"), output.count("| offset: ")) == (30, 30)
    assert "key: key-2 payload: app#29..." in output
    assert "invalid" not in output.lower()


@pytest.mark.slow
def test_kafkas_decoder_reads_the_records_of_a_group_that_is_upgraded_and_downgraded(tmp_path):
    new = {"pattern": "ord.*", "start": 4, "stop": 20, "config": {"group.protocol": "consumer"}}
    config = {"offsets.topic.num.partitions": 1, "offsets.topic.replication.factor": 1}
    scenario = {
        "duration": "21s",
        "cluster": {"brokers": 1, "coordinator": "brokers", "config": config},
        "topics": {"orders": {"partitions": 2}},
        "consumers": {"old": {"topics": ["orders"], "group": "g"}, "new": new | {"group": "g"}},
    }
    kafkasim("run", "-", "--dump-logs", tmp_path / "logs", input=json.dumps(scenario))
    (segment,) = (tmp_path / "logs/broker-1/__consumer_offsets-0").glob("*.log")
    output = java("kafka.tools.DumpLogSegments", "--offsets-decoder", "--files", segment)

    values = {}
    for key, value in re.findall(r" key: (\{.*?\})(?: payload: (.*))?$", output, re.MULTILINE):
        decoded = json.loads(value)["data"] if value.startswith("{") else None
        values.setdefault(int(json.loads(key)["type"]), []).append(decoded)
    assert sorted(values) == [1, 2, 3, 4, 5, 6, 7, 8, 16]
    assert [value and value["generation"] for value in values[2]] == [1, None, 2]
    assert [value and value["epoch"] for value in values[3]] == [1, 2, None]
    old, new, *_ = filter(None, values[5])
    assert old["classicMemberMetadata"]["supportedProtocols"][0]["name"] == "range"
    assert (new["subscribedTopicRegex"], new["classicMemberMetadata"]) == ("ord.*", None)
    assert values[16][0]["topics"] == ["orders"]
    last = [value for value in values[8] if value][-1]
    assert (last["memberEpoch"], last["assignedPartitions"][0]["partitions"]) == (2, [1])
