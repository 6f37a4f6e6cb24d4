"""Remedies in the brokers' settings and the control plane."""

from kafkasim.lab import placement
from kafkasim.lab.draft import Draft, Settings
from kafkasim.lab.remedies.case import Case, classic_consumers_of, consumer_groups_of, remedy
from kafkasim.spec.actions.faults import SlowNetwork
from kafkasim.spec.actions.rolling_restart import IN_SYNC, RollingRestart
from kafkasim_protocol.settings.broker import mode_of


@remedy("run more controllers")
def more_controllers(draft: Draft, case: Case) -> None:
    if (struck := case.struck("controller")) and case.layout.scenario.cluster.voters < 5:
        placement.grow_quorum(draft, 3 if struck == 1 else 5)


@remedy("give each controller a rack of its own")
def separate_controllers(draft: Draft, case: Case) -> None:
    if case.struck("controller") > 1:
        placement.spread_quorum(draft)


@remedy("let the brokers coordinate groups, as they do in Kafka")
def coordinate_on_brokers(draft: Draft, case: Case) -> None:
    if case.struck("controller", "zookeeper"):
        draft.set(("cluster", "coordinator"), "brokers")
        placement.fit_offsets_topic(draft)


@remedy("move from ZooKeeper to KRaft")
def kraft(draft: Draft, case: Case) -> None:
    steps = draft.get("timeline") or ()
    targets = {name for step in steps for end in ("target", "from") for name in step.get(end, ())}
    # Under KRaft those would be other nodes, or none.
    if draft.get("cluster", "metadata") == "zookeeper" and not targets & {
        "controller",
        "zookeeper",
    }:
        draft.set(("cluster", "metadata"), "kraft")
        for path in (("cluster",), *draft.brokers().overrides):
            for name in draft.config(path):
                if mode_of(name) == "zookeeper":
                    draft.set((*path, "config", name), None)


def _broker_session(draft: Draft) -> str:
    zookeeper = draft.get("cluster", "metadata") == "zookeeper"
    return "zookeeper.session.timeout.ms" if zookeeper else "broker.session.timeout.ms"


@remedy("notice a dead broker sooner", "A short pause then gets a healthy broker fenced.")
def shorter_broker_session(draft: Draft, case: Case) -> None:
    if case.struck("broker"):
        brokers, session = draft.brokers(), _broker_session(draft)
        if session.startswith("broker") and max(brokers.values(session)) > 3000:
            brokers.at_most("broker.heartbeat.interval.ms", 500)
        brokers.at_most(session, 3000 if session.startswith("broker") else 6000)


@remedy("be slower to fence a silent broker", "A broker that is dead then leads for that long.")
def longer_broker_session(draft: Draft, case: Case) -> None:
    if not case.faults.isdisjoint(("isolate", "freeze", "slow_network")) or not case.faults:
        draft.brokers().at_least(_broker_session(draft), case.outlasting())


@remedy("drop a lagging follower from the ISR sooner")
def shorter_lag_time(draft: Draft, case: Case) -> None:
    if case.struck("broker") and case.faults - {"crash", "stop", "wipe_disk"}:
        _lag_time(draft.brokers(), 5000)


@remedy(
    "drop a follower from the ISR if it lags by as much as the slow link adds",
    "A short pause then gets a healthy follower dropped.",
)
def lag_time_below_delay(draft: Draft, case: Case) -> None:
    if case.struck("broker") and (delay := case.delay_ms(SlowNetwork)):
        _lag_time(draft.brokers(), delay)


def _lag_time(brokers: Settings, ms: int) -> None:
    brokers.at_most("replica.lag.time.max.ms", ms)
    brokers.at_most("replica.fetch.wait.max.ms", min(brokers.values("replica.lag.time.max.ms")))


@remedy("keep a slow follower in the ISR for longer")
def longer_lag_time(draft: Draft, case: Case) -> None:
    draft.brokers().at_least("replica.lag.time.max.ms", 30_000)


@remedy("let a broker hand over its partitions before it stops")
def controlled_shutdown(draft: Draft, case: Case) -> None:
    if "stop" in case.faults:
        draft.brokers().put("controlled.shutdown.enable", True)


@remedy("have the rolling restart wait until each node is in sync again")
def patient_restart(draft: Draft, case: Case) -> None:
    for place, step in enumerate(case.layout.scenario.timeline):
        if isinstance(step.action, RollingRestart) and step.action.wait is not None:
            draft.set(("timeline", place, "wait"), IN_SYNC)


@remedy("have brokers remember a producer for longer")
def longer_producer_ids(draft: Draft, case: Case) -> None:
    if min((brokers := draft.brokers()).values("producer.id.expiration.ms")) < case.duration_ms:
        brokers.at_least("producer.id.expiration.ms", case.outlasting())


@remedy("keep an empty group's offsets for longer")
def longer_offsets(draft: Draft, case: Case) -> None:
    brokers = draft.brokers()
    if min(brokers.values("offsets.retention.minutes")) * 60_000 < case.duration_ms:
        brokers.at_least("offsets.retention.minutes", -(-case.outlasting() // 60_000))


@remedy("let the brokers accept the group's members")
def admit_members(draft: Draft, case: Case) -> None:
    brokers = draft.brokers()
    members = sum(spec.instances or 1 for spec in case.consumers.values())
    brokers.at_least("group.max.size", members)
    for consumer in classic_consumers_of(draft, case):
        allow_sessions(draft, consumer)
    if any(consumer_groups_of(draft, case)):
        brokers.at_least("group.consumer.max.size", members)
        brokers.put("group.consumer.migration.policy", "bidirectional")


def allow_sessions(draft: Draft, consumer: Settings) -> None:
    sessions = consumer.values("session.timeout.ms")
    draft.brokers().at_most("group.min.session.timeout.ms", min(sessions))
    draft.brokers().at_least("group.max.session.timeout.ms", max(sessions))


def allow_group_sessions(draft: Draft, group: Settings) -> None:
    sessions = group.values("consumer.session.timeout.ms")
    draft.brokers().at_most("group.consumer.min.session.timeout.ms", min(sessions))
    draft.brokers().at_least("group.consumer.max.session.timeout.ms", max(sessions))
