"""What keeps transactions from committing, or undoes what they are for."""

from collections.abc import Iterator

from kafkasim.spec.in_force.clients import AnyClient, Consumer, Processor, Producer, writes
from kafkasim.spec.in_force.timeline import InForce
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.warnings.problems import Problem, Routes, beside
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol.names import TRANSACTIONS_TOPIC
from kafkasim_protocol.settings import (
    ProducerConfig,
    broker_config,
)
from kafkasim_protocol.settings.values import attribute


class Transactions:
    def __init__(self, scenario: InForce) -> None:
        self._scenario = scenario
        self._by_id: dict[str, AnyClient] = {}

    def admit(self, client: AnyClient, now: int) -> Iterator[Problem]:
        config = _writing(client)
        if config is None or config.transactional_id is None:
            return
        timeout = config.transaction_timeout_ms
        if timeout > (most := self._on_coordinator("transaction.max.timeout.ms")):
            yield Problem(
                "producers whose transaction.timeout.ms is refused",
                f"the transaction.timeout.ms of {client.label} ({timeout:,}) is above"
                f" transaction.max.timeout.ms ({most:,}), so it cannot start",
            )
        if isinstance(client, Producer) and (lasts := client.transaction_lasts(now)) > timeout * MS:
            yield Problem(
                "producers whose transactions time out",
                f"{client.label} takes {format_duration(lasts // MS * MS)} to fill a transaction,"
                f" which is above its transaction.timeout.ms ({timeout:,}), so the coordinator"
                " may abort each one",
            )
        key = config.transactional_id + ("-1" if client.instances else "")
        other, self._by_id[key] = self._by_id.get(key, client), client
        theirs = _writing(other)
        same = theirs and theirs.transactional_id == config.transactional_id
        if same and other.family != client.family and beside(client, other, now):
            yield Problem(
                "producers that share a transactional.id",
                f"{other.label} and {client.label} have the same transactional.id"
                f" ({config.transactional_id}), so one fences the other",
            )

    def undone(self, routes: Routes) -> Iterator[tuple[str, Problem]]:
        scenario = self._scenario
        factor = min(scenario.brokers.values("transaction.state.log.replication.factor"))
        on_first_use = (
            scenario.cluster.coordinator == "brokers"
            and TRANSACTIONS_TOPIC not in scenario.declared
        )
        if self._by_id and on_first_use and factor > scenario.brokers.most:
            cause = (
                f"transaction.state.log.replication.factor ({factor}) is above the number of"
                f" brokers ({scenario.brokers.most}), so {TRANSACTIONS_TOPIC} is never created and"
                " no transactional producer can start"
            )
            yield "cluster", Problem("clusters with no transaction coordinator", cause)
        writers = {
            name: client
            for client, name in routes
            if writes(client, name) and (config := _writing(client)) and config.transactional_id
        }
        for (client, name), place in routes.items():
            reads = name in writers and not writes(client, name)
            if reads and isinstance(client, Consumer) and not client.config.read_committed:
                cause = (
                    f"{client.label} has isolation.level=read_uncommitted, so it is also given the"
                    f" records that {writers[name].label} writes to {name} and aborts"
                )
                yield place, Problem("consumers that read aborted records", cause)

    def _on_coordinator(self, setting: str) -> int:
        cluster = self._scenario.cluster
        if cluster.metadata == "kraft" and cluster.coordinator == "controller":
            return int(getattr(broker_config(cluster.config), attribute(setting)))
        return int(max(self._scenario.brokers.values(setting)))


def _writing(client: AnyClient) -> ProducerConfig | None:
    if isinstance(client, Processor):
        return client.writing
    return client.config if isinstance(client, Producer) else None
