import pytest

import kafkasim


@pytest.mark.parametrize(
    "override",
    [
        "cluster.config.num.io.threads=2147483647",
        "cluster.config.replica.fetch.max.bytes=0",
        "consumers.c.config.retry.backoff.ms=0",
        "consumers.c.config.fetch.max.bytes=0",
        "producers.p.config.batch.size=0",
        "producers.p.record_size=0",
        "network.latency=0",
    ],
)
def test_a_setting_at_its_limit_still_delivers_everything(override):
    scenario = {
        "duration": 30,
        "topics": {"t": {"replication_factor": 3}},
        "producers": {"p": {"topics": ["t"], "rate": 2, "limit": 20}},
        "consumers": {"c": {"topics": ["t"], "config": {"auto.offset.reset": "earliest"}}},
        "timeline": [{"at": 2, "action": "crash", "target": "controller", "duration": 2}],
    }
    report = kafkasim.run(scenario, overrides=[override])
    assert (report["records"]["acked"], report["groups"]["c"]["processed"]) == (20, 20)
