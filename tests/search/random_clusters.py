"""Varied clusters, workloads and settings, for hunting bugs in the model.

`python -m tests.search.random_clusters FIRST LAST [JOBS]` explores that range of seeds.
"""

import json
import sys
from contextlib import closing
from random import Random

from kafkasim.lab.explore import draw_trial
from kafkasim.lab.fault_run import calm_version, judge
from kafkasim.lab.local import LocalPool, cores
from kafkasim.lab.shrink import shrink
from kafkasim.lab.storm import Storm
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND
from tests.search.random_groups import diversify
from tests.search.searching import in_turn


def some(random, choices):
    """About half of the settings, each with one of its values."""
    return {
        name: random.choice(values) for name, values in choices.items() if random.random() < 0.5
    }


def random_cluster(random, control_plane):
    count = random.choice([1, 2, 3, 3, 3, 4, 5])
    racks = random.choice([None, "ab", "abc"])
    brokers = [{"id": n + 1, "rack": racks and racks[n % len(racks)]} for n in range(count)]
    config = some(
        random,
        {
            "min.insync.replicas": [1, 2, 2, 3],
            "unclean.leader.election.enable": [False, False, True],
            "replica.lag.time.max.ms": [2000, 10000],
            "broker.session.timeout.ms": [5000, 18000],
            "leader.imbalance.check.interval.seconds": [5, 20],
            "log.retention.check.interval.ms": [3000],
            "log.dirs": ["/a,/b"],
            "log.cleaner.backoff.ms": [2000],
            "group.initial.rebalance.delay.ms": [0, 500],
            "replica.fetch.max.bytes": [500],
            "log.initial.task.delay.ms": [0],
            "log.retention.ms": [20_000],
            "log.retention.minutes": [1],
            "log.roll.ms": [4000],
            "producer.id.expiration.ms": [8000, 40_000],
            "producer.id.expiration.check.interval.ms": [2000],
        },
    )
    if control_plane.get("metadata") == "zookeeper" and "broker.session.timeout.ms" in config:
        config["zookeeper.session.timeout.ms"] = config.pop("broker.session.timeout.ms") + 1000
    return {"brokers": brokers, "config": config, **control_plane}


def random_topic(random, brokers):
    config = some(
        random,
        {
            "segment.bytes": [2000, 20_000, 40_000],
            "segment.ms": [2000, 10000],
            "retention.ms": [-1, 0, 5000, 30000],
            "retention.bytes": [0, 3000, 20_000],
            "flush.messages": [1, 20],
            "cleanup.policy": ["delete", "compact", "compact,delete"],
            "delete.retention.ms": [0, 3000],
            "min.cleanable.dirty.ratio": [0, 0.9],
            "min.compaction.lag.ms": [0, 4000],
            "max.compaction.lag.ms": [6000],
            "unclean.leader.election.enable": [False, False, True],
        },
    )
    factor = min(brokers, random.choice([1, 2, 3, 3, 3]))
    return {"partitions": random.randint(1, 3), "replication_factor": factor, "config": config}


def random_producer(random, topics):
    config = some(
        random,
        {
            "acks": [0, 1, "all", "all"],
            "linger.ms": [0, 200],
            "batch.size": [0, 300],
            "max.in.flight.requests.per.connection": [1, 2],
            "retries": [0, 2, 100, 100],
            "enable.idempotence": [False],
            "buffer.memory": [100_000],
            "max.block.ms": [2000],
        },
    )
    if random.random() < 0.4:
        config |= {"request.timeout.ms": 3000, "delivery.timeout.ms": random.choice([4000, 15000])}
    keys = random.choice([{}, {"keys": 5}, {"keys": 20, "key_skew": 1, "tombstones": 0.2}])
    return {
        "topics": random.sample(topics, random.randint(1, len(topics))),
        "rate": random.choice([1, 3, 8]),
        "arrival": random.choice(["even", "poisson"]),
        "config": config,
        **keys,
    }


def random_consumer(random, topics, name, strategy):
    config = some(
        random,
        {
            "auto.offset.reset": ["earliest", "earliest", "latest"],
            "session.timeout.ms": [7000, 15000],
            "max.poll.interval.ms": [8000, 20000],
            "max.poll.records": [1, 10],
            "auto.commit.interval.ms": [500],
            "fetch.min.bytes": [2000],
            "max.partition.fetch.bytes": [300],
            "metadata.max.age.ms": [10000],
        },
    )
    if random.random() < 0.25:
        config["group.instance.id"] = name
    return {
        "topics": random.sample(topics, random.randint(1, len(topics))),
        "group": "readers",
        "instances": random.randint(1, 2),
        "start": random.choice([0, 0, 15]),
        "interval": random.choice(["0s", "0s", "20ms"]),
        "commit_every": random.choice([None, None, 5]),
        "config": config | {"partition.assignment.strategy": strategy},
    }


def random_cleanup(random):
    name, values = random.choice(
        [
            ("retention.ms", [1000, -1, None]),
            ("retention.bytes", [1000, None]),
            ("cleanup.policy", ["delete", "compact"]),
            ("delete.retention.ms", [0, None]),
            ("segment.ms", [1000]),
        ]
    )
    return {name: random.choice(values)}


def random_change(random, topics, brokers):
    topic = random.choice(topics)
    replicas = random.sample(range(1, brokers + 1), random.randint(1, min(3, brokers)))
    return random.choice(
        [
            {"action": "reassign", "partition": f"{topic}/0", "replicas": replicas},
            {"action": "reassign", "partition": f"{topic}/0", "replicas": replicas},
            {"action": "elect_leaders", "type": random.choice(["preferred", "unclean"])},
            {"action": "add_partitions", "topic": topic, "partitions": 4},
            {"action": "delete_topic", "topic": topic},
            {
                "action": "set_config",
                "topic": topic,
                "config": {"min.insync.replicas": random.randint(1, 3)},
            },
            {"action": "set_config", "topic": topic, "config": random_cleanup(random)},
            {
                "action": "set_config",
                "target": random.choice(["brokers", "broker-1"]),
                "config": {"log.retention.ms": random.choice([2000, -1, None])},
            },
            {"action": "produce", "topic": topic, "key": "k", "value": "v"},
        ]
    )


def random_scenario(seed, control_plane=None):
    random = Random(seed)
    cluster = random_cluster(random, control_plane or {})
    brokers = len(cluster["brokers"])
    topics = ["a", "b"][: random.randint(1, 2)]
    strategy = random.choice(["range", "roundrobin", "cooperative-sticky"])
    timeline = [
        {"at": random.randrange(60), **random_change(random, topics, brokers)}
        for _ in range(random.choice([0, 1, 3, 5]))
    ]
    if random.random() < 0.1:
        timeline.append({"at": 10, "action": "add_broker", "id": 9})
        timeline.append({"at": 59.5, "action": "remove_broker", "id": random.choice([1, 9])})
    scenario = {
        "name": f"random-{seed}",
        "seed": seed,
        "duration": 60,
        "cluster": cluster,
        "topics": {name: random_topic(random, brokers) for name in topics},
        "producers": {
            f"p{n}": random_producer(random, topics) for n in range(random.randint(1, 2))
        },
        "consumers": {
            f"c{n}": random_consumer(random, topics, f"c{n}", strategy)
            for n in range(random.randint(0, 2))
        },
        "timeline": timeline,
        "expect": {"violations": 0},
    }
    if cluster.get("coordinator") == "brokers":
        diversify(random, scenario, lambda name: random_consumer(random, topics, name, strategy))
    return scenario


def random_trial(seed, control_plane=None):
    scenario = load_scenario(random_scenario(seed, control_plane))
    racks = not isinstance(scenario.cluster.controllers, int)
    storm = Storm(overlap=1 + seed % 5, max_faults=10, recovery=seed % 3 * 5 * SECOND, racks=racks)
    return draw_trial(scenario, calm_version(scenario), storm, 0)


def smallest_violation(task):
    """None, or the seed, what it violates and the fewest faults that do so."""
    trial = random_trial(*task)
    verdict = judge(trial)
    if not verdict.violations:
        return None
    trial, verdict = shrink(trial, verdict, in_turn)
    return task[0], verdict.violations, trial.scenario() | {"duration": verdict.duration / SECOND}


if __name__ == "__main__":
    first, last, *rest = sys.argv[1:]
    tasks = [
        (seed, json.loads(rest[1]) if rest[1:] else {}) for seed in range(int(first), int(last) + 1)
    ]
    with closing(LocalPool(int(rest[0]) if rest else cores())) as pool:
        found = 0
        for _, failure in pool.map(smallest_violation, tasks):
            if failure:
                found += 1
                print(json.dumps(failure), flush=True)
    print(f"{len(tasks)} runs, {found} with a violation")
    sys.exit(bool(found))
