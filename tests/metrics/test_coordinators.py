from contextlib import closing
from math import isnan

from tests.metrics.scrapes import SCENARIO, Run

PREFIX = "kafka_server_group_coordinator_metrics_"


def test_the_figures_follow_the_coordinator():
    config = {"offsets.topic.num.partitions": 1}
    cluster = {"coordinator": "brokers", "config": config}

    def hosts(scrape, name, **labels):
        samples = (s for s in scrape.samples if s.name == name and not isnan(s.value))
        return [s.labels["node"] for s in samples if s.value and labels.items() <= s.labels.items()]

    def coordinator(scrape):
        (node,) = hosts(scrape, "kafkasim_group_coordinator", consumergroup="billing")
        assert hosts(scrape, f"{PREFIX}num_partitions", state="active") == [node]
        assert hosts(scrape, f"{PREFIX}group_count", protocol="classic") == [node]
        assert hosts(scrape, f"{PREFIX}partition_load_time_max") == [node]
        return node

    with closing(Run(SCENARIO | {"cluster": cluster})) as run:
        first = coordinator(run.at(5))
        run.apply("crash", target="coordinator:billing")
        assert hosts(run.at(6), "kafkasim_group_coordinator") == []
        assert coordinator(run.at(17)) != first
