"""What the wire adds to transactions. The probes hold its errors to real Kafka's."""

from tests.gateway.raw import batch, produce_request
from tests.serving import wait_until


def test_a_producer_is_followed_from_epoch_to_epoch_and_its_records_show_how_they_ended(cluster):
    raw = cluster.connect()
    init = {"transactional_id": "pay", "transaction_timeout": 60_000}
    who = raw.call("InitProducerId", **init) | init
    for value, commit in ((b"kept", True), (b"dropped", False), (b"open", None)):
        producer = who["producer_id"], who["producer_epoch"], 0
        request = produce_request(batch(value, producer=producer, transactional=True)) | init
        wait_until(lambda request=request: not _error(raw.call("Produce", 12, **request)))
        if commit is not None:
            who |= raw.call("EndTxn", **who, committed=commit)

    page = cluster.http("GET", "/api/topics/orders/partitions/0/records")
    outcomes = [record.get("transaction") or record["marker"] for record in page["records"]]
    assert outcomes == ["committed", "commit", "aborted", "abort", "open"]
    assert (page["last_stable_offset"], page["high_watermark"]) == (4, 5)
    assert len({record["producer"] for record in page["records"][::2]}) == 1
    records = cluster.report()["records"]
    assert (records["sent"], records["acked"], records["duplicated"]) == (3, 3, 0)

    # An operator's abort goes behind the coordinator's back, and is no violation.
    topics = [{"name": "orders", "partition_indexes": [0]}]
    raw.call("WriteTxnMarkers", markers=[who | {"topics": topics, "coordinator_epoch": 99}])
    assert raw.fetch()["last_stable_offset"] == 6


def test_every_marker_of_a_large_request_is_answered(cluster):
    topics = [{"name": "orders", "partition_indexes": [0, 9]}]
    markers = [{"producer_id": number, "topics": topics} for number in range(201)]
    answers = cluster.connect().call("WriteTxnMarkers", markers=markers)["markers"]
    errors = [[p["error_code"] for p in answer["topics"][0]["partitions"]] for answer in answers]
    assert errors == [[0, 3]] * 201


def _error(answer):
    return answer["responses"][0]["partition_responses"][0]["error_code"]
