"""Remedies for clients that a quota holds back."""

from collections.abc import Iterator

from kafkasim.lab.draft import Draft, Path
from kafkasim.lab.remedies.case import Case, remedy
from kafkasim.spec.actions.client_changes import UpdateClient
from kafkasim.spec.actions.set_quota import SetQuota
from kafkasim.spec.clients import ClientSpec, ProducerSpec, record_period
from kafkasim.spec.quotas import QuotaSpec
from kafkasim.spec.reading.units import format_bandwidth, round_up
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.quotas import CONSUMER_BYTE_RATE, PRODUCER_BYTE_RATE, candidates

_AROUND_A_RECORD = 150  # Bytes, if it has a request to itself.
_SIDES = {PRODUCER_BYTE_RATE: "producers", CONSUMER_BYTE_RATE: "consumers"}


@remedy("raise the quota to what its clients need", "The brokers carry that much more.")
def higher_quota(draft: Draft, case: Case) -> None:
    for key in _SIDES:
        held = [(case.name(path), spec) for path, spec in _throttled(case, key)]
        entities = [e for name, spec in held for who in spec.callers(name) for e in candidates(who)]
        readers = len(held) if key == CONSUMER_BYTE_RATE else 1
        enough = round_up(readers * _written(case))
        for path, quota in _quotas(case):
            if quota.entity in entities and (rate := quota.rates.get(key, 0)) > 0:
                draft.set((*path, key), format_bandwidth(max(enough, round_up(2 * rate))))


@remedy("give each instance a client id of its own", "Each then gets the whole quota.")
def own_client_ids(draft: Draft, case: Case) -> None:
    for key in _SIDES:
        for path, spec in _throttled(case, key):
            if spec.instances:
                draft.client(path).remove("client.id")


def _throttled(case: Case, key: str) -> Iterator[tuple[Path, ClientSpec]]:
    accounts = case.base.report[_SIDES[key]]
    for path, (family, spec) in case.layout.clients.items():
        involved = path in (case.producers if key == PRODUCER_BYTE_RATE else case.consumers)
        if involved and any(
            accounts.get(n, {}).get("throttled_seconds") for n in spec.names(family)
        ):
            yield path, spec


def _quotas(case: Case) -> Iterator[tuple[Path, QuotaSpec]]:
    scenario = case.layout.scenario
    yield from ((("quotas", place), quota) for place, quota in enumerate(scenario.quotas))
    for place, step in enumerate(scenario.timeline):
        if isinstance(step.action, SetQuota):
            yield ("timeline", place), step.action


def _written(case: Case) -> float:
    """Bytes a second from all the producers, if each were at its fastest."""
    layout, total = case.layout, 0.0
    for family, spec in layout.clients.values():
        if isinstance(spec, ProducerSpec):
            steps = (
                layout.scenario.timeline[int(p[1])] for p in layout.steps_on(spec.names(family))
            )
            updates = [step.action for step in steps if isinstance(step.action, UpdateClient)]
            periods = [spec.period, *(record_period(u.rate, u.interval) for u in updates)]
            rate = max((SECOND / period for period in periods if period), default=0)
            copies = (spec.instances or 1) * len(spec.topics)
            total += float(rate) * copies * (spec.record_size + _AROUND_A_RECORD)
    return total
