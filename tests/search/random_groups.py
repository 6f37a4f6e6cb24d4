"""Turns a random scenario into one with combined nodes and a group of mixed protocols."""

CLASSIC_ONLY = ("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy")


def random_controllers(random, brokers):
    """At least one is combined. The others have a node of their own, in some broker's rack."""
    voters = random.choice([1, 3, 3, 3, 5])
    most = min(voters, len(brokers))
    combined = random.sample(brokers, random.choice([most, random.randint(1, most)]))
    others = range(101, 101 + voters - len(combined))
    return [
        *({"id": broker["id"]} for broker in combined),
        *({"id": number, "rack": random.choice(brokers)["rack"]} for number in others),
    ]


def random_coordinator_settings(random, brokers):
    settings = {
        "offsets.topic.num.partitions": random.choice([1, 2, 3]),
        "offsets.topic.replication.factor": min(brokers, random.choice([1, 2, 3, 3, 3])),
    }
    if random.random() < 0.5:  # So that the log is compacted, and then loaded.
        settings |= {"offsets.topic.segment.bytes": 4000, "log.cleaner.backoff.ms": 2000}
    return settings


def random_protocol_settings(random):
    session, heartbeat = random.choice([(7000, 1000), (15000, 3000), (45000, 5000)])
    return {
        "group.consumer.min.session.timeout.ms": session,
        "group.consumer.session.timeout.ms": session,
        "group.consumer.min.heartbeat.interval.ms": heartbeat,
        "group.consumer.heartbeat.interval.ms": heartbeat,
    }


def use_consumer_protocol(random, consumer):
    config = {name: value for name, value in consumer["config"].items() if name not in CLASSIC_ONLY}
    assignor = random.choice([{}, {}, {"group.remote.assignor": "range"}])
    consumer["config"] = config | {"group.protocol": "consumer"} | assignor
    if random.random() < 0.15:
        consumer["pattern"] = "|".join(consumer.pop("topics"))


def diversify(random, scenario, new_consumer):
    """Under KRaft the group gets members of both protocols. Kafka on ZooKeeper has only one."""
    cluster, consumers = scenario["cluster"], scenario["consumers"]
    cluster["config"] |= random_coordinator_settings(random, len(cluster["brokers"]))
    for name in ("c0", "c1"):
        consumers.setdefault(name, new_consumer(name))
    if cluster.get("metadata") == "zookeeper":
        return
    cluster["config"] |= random_protocol_settings(random)
    modern = random.choice(list(consumers.values()))
    use_consumer_protocol(random, modern)
    if random.random() < 0.3:  # The group is then downgraded, or is left with one kind.
        random.choice(list(consumers.values()))["stop"] = random.randint(25, 55)
    if "controllers" not in cluster:
        cluster["controllers"] = random_controllers(random, cluster["brokers"])
        if len(cluster["controllers"]) == 1:  # The only voter cannot be removed.
            for step in scenario["timeline"]:
                if step["action"] == "remove_broker":
                    step["id"] = 9
