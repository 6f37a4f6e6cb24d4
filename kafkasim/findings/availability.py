"""Why a partition had no leader, or could take no writes."""

from collections.abc import Iterator

from kafkasim.errors import listing
from kafkasim.findings.wording import Finding, at, explanation, seconds, told
from kafkasim.observe.cases import Outage
from kafkasim.observe.recorder import Recorder
from kafkasim.observe.writability import Blocker, Stretch
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import broker_name, split_partition

_MOST_REASONS = 3


def leaderless(recorder: Recorder, now: int) -> Iterator[Finding]:
    """Partitions that last went offline together make one finding, which counts them."""
    together: dict[int, list[Outage]] = {}
    for outage in recorder.evidence.outages.values():
        if not recorder.is_idle(outage.state.name):
            together.setdefault(outage.at, []).append(outage)
    for outages in together.values():
        names = [outage.state.name for outage in outages]
        ledgers = [recorder.ledger.partitions[name] for name in names]
        leader, longest = "leader", max(ledger.leaderless.total(now) for ledger in ledgers)
        if longest < SECOND:  # The outage was nearly all before the controller noticed it.
            leader = "working leader"
            longest = max(ledger.unavailable.total(now) for ledger in ledgers)
        up_to = "up to " if len(names) > 1 else ""
        harm = f"{listing(names)} had no {leader} for {up_to}{seconds(longest)} in all"
        text = explanation(harm, [*_why_leaderless(outages[0]), *_groups_hit(recorder, names)])
        partition = names[0] if len(names) == 1 else None
        yield Finding("leaderless", len(names), text, partition, at=outages[0].at / SECOND)


def _groups_hit(recorder: Recorder, names: list[str]) -> list[str]:
    groups = [group for name in names for group in recorder.offsets_topic.groups_of(name)]
    who = f"group{'s' if len(groups) > 1 else ''} {listing(groups)}"
    return [f"meanwhile {who} could neither commit nor rebalance"] if groups else []


def _why_leaderless(case: Outage) -> list[str]:
    chain = told(case.causes)
    if case.fenced_alive:
        healthy = listing(map(broker_name, case.fenced_alive))
        they = "it was" if len(case.fenced_alive) == 1 else "they were"
        chain.append(f"the control plane lost touch with {healthy}, so {they} fenced while healthy")
    if len(case.state.replicas) == 1:
        chain.append(f"with the only replica out, it went offline {at(case.at)}")
    else:
        chain.append(f"the controller had no safe replica to elect {at(case.at)}")
    if removed := [broker for broker in case.state.elr if broker not in case.state.replicas]:
        chain.append(
            f"a move had left {listing(map(broker_name, removed))} listed as eligible, "
            "which keeps Kafka from falling back on the last known leader"
        )
    if case.passed_over is not None:
        chain.append(
            f"{broker_name(case.passed_over)} was unfenced before it had reported its new log "
            "directory, so the next election had to wait for another broker to be unfenced, or for "
            "leaders to be rebalanced"
        )
    if case.stale_replicas:
        behind = listing(map(broker_name, case.stale_replicas))
        chain.append(
            f"{behind} {'was' if len(case.stale_replicas) == 1 else 'were'} up, but not in sync"
        )
    if case.ended_at is not None and case.next_leader is not None:
        chain.append(f"{broker_name(case.next_leader)} became leader {at(case.ended_at)}")
    return chain


def unwritable(recorder: Recorder, now: int) -> Iterator[Finding]:
    """Partitions that were blocked alike make one finding, which counts the longest one's time."""
    together: dict[tuple[int, Blocker], list[tuple[int, str, Stretch]]] = {}
    for name, partition in recorder.writability.partitions.items():
        if partition.latest and (harm := partition.harm(now)):
            if recorder.is_idle(name):
                continue
            time, worst = harm
            key = (worst.start // SECOND, worst.reason.blocker)
            together.setdefault(key, []).append((time, name, worst))
    for cases in together.values():
        time, name, worst = max(cases, key=lambda case: case[0])
        names = sorted((name for _, name, _ in cases), key=split_partition)
        up_to = "up to " if len(names) > 1 else ""
        harm_done = (
            f"{listing(names)} could acknowledge no acks=all write for {up_to}{seconds(time)}"
        )
        writers = recorder.writability.writers_of(name)
        causes = recorder.evidence.causes_around(name, *writers, times=(worst.start, worst.end))
        chain = [*told(causes), *_why_unwritable(name, worst, now), *_groups_hit(recorder, names)]
        text = explanation(harm_done, chain)
        only = name if len(names) == 1 else None
        yield Finding("unwritable", round(time / SECOND), text, only, at=worst.start / SECOND)


def _why_unwritable(name: str, stretch: Stretch, now: int) -> list[str]:
    until = "on" if stretch.end == now else f"to {seconds(stretch.end)}"
    when = f"from {seconds(stretch.start)} {until}"
    longest = dict(stretch.reasons.most_common(_MOST_REASONS))
    main = [reason for reason in stretch.reasons if longest.get(reason, 0) >= SECOND]
    if len(main) < 2:
        return [f"{when}, {stretch.reason.text.replace('{}', name)}"]
    each = (f"for {seconds(longest[r])}, {r.text.replace('{}', name)}" for r in main)
    return [f"writes were held up {when}", *each]
