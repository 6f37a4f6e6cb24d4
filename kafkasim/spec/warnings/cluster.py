"""What defeats the brokers, a topic's minimum of replicas, or the offsets topic."""

from collections.abc import Iterator, Sequence

from kafkasim.spec.actions.cluster_changes import AddBroker
from kafkasim.spec.actions.topic_changes import AddPartitions
from kafkasim.spec.cluster import BrokerSpec, ClusterSpec
from kafkasim.spec.in_force.cluster import MIN_ISR
from kafkasim.spec.in_force.timeline import InForce
from kafkasim.spec.timeline import Step
from kafkasim.spec.warnings.problems import Problem, setting_in_words, topic_in_words
from kafkasim_protocol.names import OFFSETS_TOPIC, broker_name
from kafkasim_protocol.settings import (
    ConfigError,
    broker_config,
)
from kafkasim_protocol.settings.broker import OFFSETS_TOPIC_SETTINGS

_THE_SWITCH = (
    "the controller coordinates groups; with cluster.coordinator: brokers, they use"
    f" {OFFSETS_TOPIC} as in Kafka"
)


def of_brokers(cluster: ClusterSpec, timeline: Sequence[Step]) -> Iterator[tuple[str, Problem]]:
    if cluster.metadata != "kraft":
        return
    controller = broker_config(cluster.config)
    for place, spec in _broker_specs(cluster, timeline).items():
        try:
            config = broker_config(spec.settings(cluster.config))
        except ConfigError:
            continue  # The step will be refused.
        if config.min_insync_replicas != controller.min_insync_replicas:
            cause = (
                f"the {MIN_ISR} of {broker_name(spec.id)} has no effect, because under KRaft"
                " the cluster's value holds for every broker"
            )
            yield f"{place}.config", Problem(f"brokers whose {MIN_ISR} has no effect", cause)
        beat, session = config.broker_heartbeat_interval_ms, controller.broker_session_timeout_ms
        # The controller looks for expired sessions eight times in each, so less may go unseen.
        if beat > session + session // 8:
            own = "broker.heartbeat.interval.ms" in spec.config
            cause = (
                f"broker.heartbeat.interval.ms ({beat:,}) is above the controller's"
                f" broker.session.timeout.ms ({session:,}), so"
                f" {broker_name(spec.id) if own else 'every broker'} is fenced again and again"
            )
            yield f"{place if own else 'cluster'}.config", Problem("fenced brokers", cause)


def min_isr(scenario: InForce, name: str) -> Iterator[Problem]:
    """Kafka's Partition.effectiveMinIsr, which has capped the minimum in both modes since 3.7."""
    topic = scenario.topics[name]
    factor = topic.replication_factor
    for minimum, brokers in scenario.setting(topic, MIN_ISR, None).items():
        if minimum > factor:
            effect = "a single copy"
            if factor > 1:
                effect = f"{factor} copies, and is refused as soon as one replica is out of sync"
            yield Problem(
                f"topics with {MIN_ISR} above their replication factor",
                f"{setting_in_words(scenario, MIN_ISR, minimum, brokers)} is above the replication"
                f" factor of {topic_in_words(name, topic)} ({factor}). Kafka takes it as {factor},"
                f" so an acks=all write is acknowledged with {effect}",
            )


def of_offsets_topic(scenario: InForce) -> Iterator[tuple[str, Problem]]:
    cluster, specs = scenario.cluster, _broker_specs(scenario.cluster, scenario.timeline)
    if cluster.coordinator == "controller":
        configs = {"cluster": cluster.config} | {
            place: spec.config for place, spec in specs.items()
        }
        for place, config in configs.items():
            for name in filter(config.__contains__, OFFSETS_TOPIC_SETTINGS):
                cause = f"{name} has no effect, because {_THE_SWITCH}"
                yield f"{place}.config", Problem("settings of the offsets topic", cause)
            for name in (name for name in config if name.startswith("transaction.state.log.")):
                cause = f"{name} has no effect without cluster.coordinator: brokers"
                yield f"{place}.config", Problem("settings of the transaction log", cause)
        if OFFSETS_TOPIC in scenario.topics:
            cause = f"this topic holds no commits, because {_THE_SWITCH}"
            yield f"topics.{OFFSETS_TOPIC}", Problem("settings of the offsets topic", cause)
        return
    for number, step in enumerate(scenario.timeline):
        if isinstance(step.action, AddPartitions) and step.action.topic == OFFSETS_TOPIC:
            cause = (
                f"a broker that starts after {OFFSETS_TOPIC} has grown looks for most groups in"
                " another partition than before, where they have no commits"
            )
            yield f"timeline.{number}", Problem("offsets topics that grow", cause)


def no_offsets_topic(scenario: InForce) -> Iterator[Problem]:
    brokers = scenario.brokers
    factor = min(brokers.values("offsets.topic.replication.factor"))
    on_first_use = (
        scenario.cluster.coordinator == "brokers" and OFFSETS_TOPIC not in scenario.declared
    )
    if on_first_use and factor > brokers.most:
        yield Problem(
            "clusters with no group coordinator",
            f"offsets.topic.replication.factor ({factor}) is above the number of brokers"
            f" ({brokers.most}), so __consumer_offsets is never created and no consumer finds its"
            " group's coordinator",
        )


def _broker_specs(cluster: ClusterSpec, timeline: Sequence[Step]) -> dict[str, BrokerSpec]:
    specs: dict[str, BrokerSpec] = {
        f"cluster.brokers.{number}": spec for number, spec in enumerate(cluster.brokers)
    }
    for number, step in enumerate(timeline):
        if isinstance(step.action, AddBroker):
            specs[f"timeline.{number}"] = step.action
    return specs
