"""Random clusters with transactional producers and processors.

`python -m tests.search.random_transactions FIRST LAST` runs that range of seeds in one process.
"""

import json
import re
import sys
from random import Random

from kafkasim.lab.explore import draw_trial
from kafkasim.lab.fault_run import calm_version, judge
from kafkasim.lab.storm import Storm
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND
from tests.search.random_clusters import random_change, random_cluster, random_topic, some
from tests.search.random_groups import (
    random_coordinator_settings,
    random_protocol_settings,
    use_consumer_protocol,
)

DURATION = 30
DESTRUCTIVE = (
    "wipe_disk",
    "power_loss",
    "delete_topic",
    '"unclean"',
    'unclean.leader.election.enable": "true"',
)
CONTROL_PLANES = [
    {},
    {"coordinator": "brokers"},
    {"coordinator": "brokers"},
    {"coordinator": "brokers", "metadata": "zookeeper"},
    {"metadata": "zookeeper"},
]


def random_transaction_settings(random, cluster):
    settings = some(
        random,
        {
            "transaction.abort.timed.out.transaction.cleanup.interval.ms": [1000],
            "transactional.id.expiration.ms": [30_000],
            "transaction.remove.expired.transaction.cleanup.interval.ms": [10_000],
        },
    )
    if cluster.get("coordinator") != "brokers":
        return settings
    factor = min(len(cluster["brokers"]), random.choice([1, 2, 3, 3, 3]))
    return {
        **settings,
        **random_coordinator_settings(random, len(cluster["brokers"])),
        **some(random, {"transaction.state.log.segment.bytes": [4000]}),
        "transaction.state.log.num.partitions": random.choice([1, 2]),
        "transaction.state.log.replication.factor": factor,
        "transaction.state.log.min.isr": min(factor, 2),
    }


def random_writing(random, transactional_id):
    config = some(
        random,
        {
            "transaction.timeout.ms": [5000, 15_000],
            "linger.ms": [0, 200],
            "batch.size": [300],
            "max.in.flight.requests.per.connection": [1, 2],
            "retries": [2, 100],
            "max.block.ms": [2000],
        },
    )
    if random.random() < 0.4:
        config |= {"request.timeout.ms": 3000, "delivery.timeout.ms": random.choice([4000, 15000])}
    return config | ({"transactional.id": transactional_id} if transactional_id else {})


def random_processor(random, kraft):
    config = random_writing(random, random.choice(["copy", "copy", "copy", None]))
    config |= some(random, {"max.poll.interval.ms": [8000], "group.instance.id": ["copy"]})
    config |= {
        "session.timeout.ms": random.choice([7000, 15000]),
        "partition.assignment.strategy": random.choice(["range", "cooperative-sticky"]),
    }
    processor = {
        "topics": ["in"],
        "output": "out",
        "instances": random.randint(1, 2),
        "interval": random.choice(["0s", "0s", "20ms"]),
        "commit_every": random.choice([None, 5, 5, 12, 12]),
        "config": config,
    }
    if kraft and random.random() < 0.4:
        use_consumer_protocol(random, processor)
        processor |= {"topics": ["in"]}
        processor.pop("pattern", None)
    return processor


def random_scenario(seed):
    random = Random(f"transactions/{seed}")
    cluster = random_cluster(random, CONTROL_PLANES[seed % len(CONTROL_PLANES)])
    cluster["brokers"] = cluster["brokers"][:3]
    brokers, kraft = len(cluster["brokers"]), "metadata" not in cluster
    cluster["config"] |= random_transaction_settings(random, cluster)
    cluster["config"] |= random_protocol_settings(random) if kraft else {}
    source = {
        "topics": random.choice([["in"], ["in"], ["in", "out"]]),
        "rate": random.choice([1, 2]),
        "keys": 5,
        "transaction_records": random.choice([2, 5]),
        "aborts": random.choice([0, 0.3]),
        "config": random_writing(random, "pay"),
    }
    producers = {"pay": source}
    if random.random() < 0.25:  # It makes a zombie of the first.
        producers["rival"] = source | {"start": random.randint(5, DURATION - 5)}
    reading = {"isolation.level": "read_committed", "auto.offset.reset": "earliest"}
    reading |= {"session.timeout.ms": 10_000, "fetch.max.wait.ms": 2000}
    return {
        "name": f"random-transactions-{seed}",
        "seed": seed,
        "duration": DURATION,
        "cluster": cluster,
        "topics": {name: random_topic(random, brokers) for name in ("in", "out")},
        "producers": producers,
        "processors": {"copy": random_processor(random, kraft)},
        "consumers": {"audit": {"topics": ["out"], "config": reading}},
        "timeline": [
            {"at": random.randrange(DURATION), **random_change(random, ["in", "out"], brokers)}
            for _ in range(random.choice([0, 0, 1, 3]))
        ],
        "expect": {"violations": 0, "processors.copy.missing": 0, "processors.copy.duplicated": 0},
    }


def random_trial(seed):
    scenario = load_scenario(random_scenario(seed))
    storm = Storm(overlap=1 + seed % 3, max_faults=6, recovery=seed % 2 * 5 * SECOND)
    return draw_trial(scenario, calm_version(scenario), storm, 0)


def broken_promises(trial, verdict):
    """Violations, and any harm to a processor's output in a run where no log can have gone back."""
    scenario = json.dumps(trial.scenario())
    if any(word in scenario for word in DESTRUCTIVE):
        return verdict.violations
    # Kafka deletes records on time, whether or not they have been copied or read.
    deleted = any(
        finding["kind"] == "missing"
        and re.search("had (the oldest records )?deleted", finding["explanation"])
        for finding in verdict.findings
    )
    transactional = "transactional.id" in trial.base["processors"]["copy"]["config"]
    failed = {outcome["path"].rpartition(".")[2] for outcome in verdict.failed}
    failed -= {"missing"} if deleted else set()
    harm = failed & ({"missing", "duplicated"} if transactional else {"missing"})
    return [*verdict.violations, *sorted(harm)]


if __name__ == "__main__":
    seeds, found = range(int(sys.argv[1]), int(sys.argv[2]) + 1), 0
    for seed in seeds:
        trial = random_trial(seed)
        if broken := broken_promises(trial, verdict := judge(trial)):
            found += 1
            scenario = trial.scenario() | {"duration": verdict.duration / SECOND}
            print(json.dumps([seed, broken, scenario]), flush=True)
        print(f"seed {seed}: {verdict.duration // SECOND} s", file=sys.stderr, flush=True)
    print(f"{len(seeds)} runs, {found} with a violation")
    sys.exit(bool(found))
