import pytest

from tests.metrics.strimzi import Result, results, scraping_the_demo


def variable(name, query, regex="", **fields):
    return {"name": name, "type": "query", "query": query, "regex": regex, **fields}


@pytest.mark.slow
def test_a_dashboard_that_finds_its_cluster_by_strimzis_labels_has_data(tmp_path):
    leader = "kafka_server_raftmetrics_current_leader"
    variables = [
        variable("space", f"query_result({leader})", '/namespace="([^"]*)/'),
        variable("kafka", 'label_values(kafka_brokers{namespace="$space"}, strimzi_io_cluster)'),
        variable("pod", "query_result(up)", '/pod_name="$kafka-([^"]*)/', includeAll=True),
    ]
    pods = '{namespace="$space",kubernetes_pod_name=~"$kafka-$pod",strimzi_io_name="$kafka-kafka"}'
    queries = {
        "quorum": f"kafka_server_raftmetrics_commit_latency_avg{pods}",
        "traffic": f"irate(kafka_server_brokertopicmetrics_bytesin_total{pods}[5m]) > 0",
        "lag": 'kafka_consumergroup_lag{strimzi_io_cluster="$kafka"}',
        "another cluster": 'kafka_brokers{strimzi_io_cluster!="$kafka"}',
        "heap": f"jvm_memory_used_bytes{pods}",
    }
    panels = [{"title": title, "targets": [{"expr": expr}]} for title, expr in queries.items()]
    with scraping_the_demo(tmp_path) as prometheus:
        found = list(results({"templating": {"list": variables}, "panels": panels}, prometheus))
    assert found == [
        Result("quorum", True, []),
        Result("traffic", True, []),
        Result("lag", True, []),
        Result("another cluster", False, []),
        Result("heap", False, ["jvm_memory_used_bytes"]),
    ]
