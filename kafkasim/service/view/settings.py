"""How a run is set up now, after whatever changes have been made to it."""

from collections.abc import Iterable

from kafkasim.engine import Engine
from kafkasim.observe.report import Data
from kafkasim_actors.apps.consumer import ConsumerSetup
from kafkasim_actors.apps.producer import ProducerSetup
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import INTERNAL_TOPICS


def settings(engine: Engine) -> Data:
    cluster, scenario = engine.snapshot(), engine.scenario
    metadata = engine.recorder.image.metadata
    defaults = metadata.broker_config(cluster.config)
    # The page offers the first of these when a record is to be sent.
    topics = sorted(metadata.topics.items(), key=lambda t: (t[0] in INTERNAL_TOPICS, t[0]))
    return {
        "description": scenario.description,
        "tick": scenario.tick / SECOND,
        "topics": {
            name: {
                "partitions": topic.partitions,
                "min_insync_replicas": metadata.topic_config(defaults, name).min_insync_replicas,
            }
            for name, topic in topics
        },
        "processors": {
            name: node.setup.output
            for name, node in cluster.nodes.items()
            if node.info.role == "processor"
        },
        "producers": {name: _producer(node.setup) for name, node in cluster.producers.items()},
        "consumers": {
            name: _consumer(node.setup, metadata.topics) for name, node in cluster.consumers.items()
        },
    }


def _producer(setup: ProducerSetup) -> Data:
    workload = setup.workload
    return {
        "topics": workload.topics,
        "interval": float(workload.period / SECOND) if workload.period else None,
        "limit": workload.limit,
        "config": setup.config,
    }


def _consumer(setup: ConsumerSetup, topics: Iterable[str]) -> Data:
    return {
        "topics": setup.topics_among(topics),
        "group": setup.group,
        "interval": setup.interval / SECOND,
        "commit_every": setup.commit_every,
        "config": setup.config,
    }
