"""Reading and changing the settings of topics and brokers."""

from typing import Any

from fidelity.probes.script.shapes import TIMEOUT, topic
from fidelity.probes.session import BROKER, TOPIC, Session
from fidelity.wire import Struct

SET, DELETE, APPEND, SUBTRACT = range(4)


def run(session: Session) -> None:
    session.call("CreateTopics", topics=[topic("tuned", [1])], timeout=TIMEOUT)
    session.settle()
    _alter_topics(session)
    _alter_brokers(session)
    session.settle()
    _describe(session)
    _replace(session)


def change(kind: int, name: str, *changes: tuple[str, int, str | None]) -> Struct:
    configs = [{"name": n, "config_operation": how, "value": v} for n, how, v in changes]
    return {"resource_type": kind, "resource_name": name, "configs": configs}


def _alter_topics(session: Session) -> None:
    def alter(what: str, *changes: Any, name: str = "tuned", times: int = 1, **rest: Any) -> None:
        resources = [change(TOPIC, name, *changes)] * times
        session.ask("IncrementalAlterConfigs", f"a topic, {what}", resources=resources, **rest)

    alter("setting", ("retention.ms", SET, "1000"))
    alter("only validating", ("retention.ms", SET, "2000"), validate_only=True)
    alter("with no changes")
    alter("deleting what is not set", ("segment.ms", DELETE, None))
    alter("deleting an unknown setting", ("no.such.setting", DELETE, None))
    alter("appending", ("cleanup.policy", APPEND, "compact"))
    alter("subtracting what is not there", ("cleanup.policy", SUBTRACT, "shred"))
    alter("appending to a number", ("retention.ms", APPEND, "1000"))
    alter("subtracting from a number", ("retention.ms", SUBTRACT, "5"))
    alter("appending to an unknown setting", ("no.such.setting", APPEND, "1"))
    alter("with an unknown operation", ("retention.ms", 9, "1"))
    alter("setting null", ("retention.ms", SET, None))
    alter("with a bad value", ("retention.ms", SET, "soon"))
    alter("with an exponent", ("retention.ms", SET, "1e3"))
    alter("with an unknown setting", ("no.such.setting", SET, "1"))
    alter("with a setting twice", ("flush.ms", SET, "1"), ("flush.ms", SET, "2"))
    alter("named twice", ("flush.ms", SET, "1"), times=2)
    alter("unknown", ("retention.ms", SET, "1"), name="unknown")
    alter("unknown, with a bad value", ("retention.ms", SET, "soon"), name="unknown")
    alter("with an illegal name", ("retention.ms", SET, "1"), name="no good")
    alter("with no name", ("retention.ms", SET, "1"), name="")


def _alter_brokers(session: Session) -> None:
    def alter(what: str, name: str, *changes: Any, kind: int = BROKER, **rest: Any) -> None:
        resources = [change(kind, name, *changes)]
        session.ask("IncrementalAlterConfigs", what, resources=resources, **rest)

    backoff = ("log.cleaner.backoff.ms", SET, "20000")
    alter("all brokers", "", backoff)
    alter("the broker that is asked", "1", ("log.cleaner.backoff.ms", SET, "25000"))
    alter("another broker", "2", backoff)
    alter("an unknown broker", "9", backoff)
    alter("a broker by a word", "one", backoff)
    alter("a broker, with a bad value", "1", ("log.cleaner.backoff.ms", SET, "soon"))
    alter("all brokers, with a value out of range", "", ("min.insync.replicas", SET, "0"))
    alter("a broker, with an exponent", "1", ("log.cleaner.backoff.ms", SET, "2e4"))
    alter("a broker, with a static setting", "1", ("num.partitions", SET, "2"))
    alter("a broker, deleting a static setting", "1", ("num.partitions", DELETE, None))
    alter("a broker, appending to a number", "1", ("log.cleaner.backoff.ms", APPEND, "1"))
    alter("a broker, with an unknown setting", "1", ("no.such", SET, "1"), validate_only=True)
    alter("a broker, with an unknown operation", "1", ("log.cleaner.backoff.ms", 9, "1"))
    alter("a broker's own minimum ISR", "1", ("min.insync.replicas", SET, "2"))
    alter("a broker, deleting its minimum ISR", "1", ("min.insync.replicas", DELETE, None))
    alter("all brokers, deleting the minimum ISR", "", ("min.insync.replicas", DELETE, None))
    alter("an unknown kind of resource", "x", backoff, kind=99)


def _replace(session: Session) -> None:
    def replace(what: str, kind: int, name: str, *values: tuple[str, Any], **rest: Any) -> None:
        resource = change(kind, name, *((setting, SET, value) for setting, value in values))
        session.ask("AlterConfigs", what, resources=[resource], **rest)

    rolling, backoff = ("segment.ms", "60000"), ("log.cleaner.backoff.ms", "20000")
    replace("a topic", TOPIC, "tuned", rolling)
    replace("only validating", TOPIC, "tuned", validate_only=True)
    replace("a null value", TOPIC, "tuned", ("segment.ms", None))
    replace("a bad value", TOPIC, "tuned", ("segment.ms", "soon"))
    replace("an unknown setting", TOPIC, "tuned", ("no.such.setting", "1"))
    replace("a setting twice", TOPIC, "tuned", rolling, rolling)
    replace("an unknown topic", TOPIC, "unknown", rolling)
    replace("a topic with no name", TOPIC, "", rolling)
    replace("the broker that is asked", BROKER, "1", backoff)
    replace("another broker", BROKER, "2", backoff)
    replace("a broker's static setting", BROKER, "1", ("num.partitions", "2"))
    replace("all brokers, leaving out the minimum ISR", BROKER, "", backoff)
    replace("an unknown kind of resource", 99, "x", backoff)
    session.settle()
    keys = ["segment.ms", "retention.ms", "cleanup.policy"]
    resource = {"resource_type": TOPIC, "resource_name": "tuned", "configuration_keys": keys}
    session.ask("DescribeConfigs", "after AlterConfigs", resources=[resource], note="value")


def _describe(session: Session) -> None:
    def describe(what: str, kind: int, name: str, *keys: str, **options: Any) -> None:
        resource = {"resource_type": kind, "resource_name": name, "configuration_keys": keys}
        session.ask("DescribeConfigs", what, resources=[resource], **options)

    values = {"note": "value config_source read_only"}
    describe("a topic", TOPIC, "tuned")
    describe("a topic's own settings", TOPIC, "tuned", "retention.ms", "cleanup.policy", **values)
    describe("a topic's default", TOPIC, "tuned", "segment.bytes", **values)
    describe("an unknown setting", TOPIC, "tuned", "no.such.setting", **values)
    describe("an unknown topic", TOPIC, "unknown")
    describe("an illegal name", TOPIC, "no good")
    describe("a topic with no name", TOPIC, "")
    describe("all brokers", BROKER, "", "log.cleaner.backoff.ms", **values)
    describe("the broker that is asked", BROKER, "1", "log.cleaner.backoff.ms", **values)
    describe(
        "a broker's static settings", BROKER, "1", "group.max.size", "num.partitions", **values
    )
    describe("another broker", BROKER, "2")
    describe("a broker by a word", BROKER, "one")
    describe("an unknown kind of resource", 99, "x")
