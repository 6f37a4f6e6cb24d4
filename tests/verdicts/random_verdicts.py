"""Holds the findings and their cures to account on random clusters.

`python -m tests.verdicts.random_verdicts FIRST LAST [JOBS]` checks that range of seeds.
"""

import sys
from contextlib import closing
from random import Random

import kafkasim
from kafkasim.engine import Engine
from kafkasim.lab.cures import Search
from kafkasim.lab.draft import Layout
from kafkasim.lab.harm import Harm
from kafkasim.lab.local import LocalPool, cores
from kafkasim.lab.reruns import Reruns
from kafkasim.lab.storm import Storm
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import topic_of
from tests.explain.explaining import count
from tests.search.random_clusters import random_scenario
from tests.search.searching import in_turn

CONTROL_PLANES = [{}, {}, {"controllers": 3}, {"metadata": "zookeeper"}]
LOOK_EVERY = 2 * SECOND
A_MINUTE = 60 * SECOND + 2 * LOOK_EVERY
UNSOUND = (
    "retention.",
    "log.retention.",
    "cleanup.policy",
    "max.poll.interval.ms",
    "group.initial.rebalance.delay.ms",  # With none, a second rebalance repeats uncommitted work.
)


def base(seed):
    scenario = random_scenario(seed, CONTROL_PLANES[seed % len(CONTROL_PLANES)])
    for producer in scenario["producers"].values():
        producer["rate"] = 1
    return scenario | {"expect": {}}


def with_faults(seed):
    """Its consumers are quick, so none is just slow. Half the faults outlast a minute."""
    scenario, random = base(seed), Random(f"faults/{seed}")
    for fault in Storm(max_faults=3, overlap=3).draw(load_scenario(scenario), random):
        scenario["timeline"].append(fault | random.choice([{}, {"duration": "80s"}]))
    return scenario | {"duration": 150}


def sound(seed):
    """No faults or changes, and nothing deletes records or lets a consumer pass them over."""
    scenario, random = base(seed), Random(f"sound/{seed}")
    parts = (scenario["cluster"], *scenario["topics"].values(), *scenario["consumers"].values())
    for spec in parts:
        spec["config"] = {k: v for k, v in spec["config"].items() if not k.startswith(UNSOUND)}
    for consumer in scenario["consumers"].values():
        consumer["config"] |= {"auto.offset.reset": "earliest", "max.poll.records": 2}
        consumer |= {"start": 0, "interval": random.choice(["0s", "20ms", "3s", "70s"])}
    return scenario | {"timeline": [], "duration": 100}


def left_waiting(engine):
    """Runs it, and returns the partitions where records waited a minute for the group.

    It goes by the consumers' own positions, and by nothing that the findings are made from.
    """
    ids, reached, since, found, topics = {}, {}, {}, set(), set()
    while engine.now < engine.scenario.duration:
        engine.advance_to(engine.now + LOOK_EVERY)
        consumers = engine.snapshot().consumers.values()
        topics |= {topic for node in consumers if node.wanted for topic in node.setup.topics}
        report = engine.report()
        for name, partition in report["partitions"].items():
            topic_id = engine.recorder.image.metadata.partitions[name].topic_id
            if ids.setdefault(name, topic_id) != topic_id:  # It has been deleted and made again.
                ids[name] = topic_id
                del reached[name]
            end = partition["high_watermark"]
            places = [n.state.positions.get(name) for n in consumers if n.state]
            commit = report["groups"].get("readers", {}).get("committed", {}).get(name, 0)
            furthest = max([reached.get(name, (0, 0))[0], *(p.offset for p in places if p)])
            mark = min(max(furthest, partition["log_start_offset"]), end), commit
            if topic_of(name) not in topics or mark[0] == end or mark != reached.get(name):
                since[name] = engine.now
            reached[name] = mark
            if engine.now - since[name] >= A_MINUTE:
                found.add(name)
    return found


def silences(seed):
    """What went unreported, and how much harm there was to report."""
    with closing(Engine(load_scenario(with_faults(seed)))) as engine:
        waiting = left_waiting(engine)
        report = engine.finish()
    findings = report["findings"]
    problems = [f"violation: {found['detail']}" for found in report["violations"]]
    told = sum(finding["count"] for finding in findings if finding["kind"] == "failed")
    if told != report["records"]["failed"]:
        problems.append(f"{report['records']['failed']} sends failed, and findings tell of {told}")
    stalls = [finding for finding in findings if finding["kind"] == "stalled"]
    for name in sorted(waiting):
        if not any(stall["partition"] in (name, None) for stall in stalls):
            problems.append(f"records waited a minute in {name}, with no finding")
    return problems, {"with failed sends": told > 0, "with records left waiting": bool(waiting)}


def false_alarms(seed):
    """A consumer that needs seconds for a record does fall behind a producer of one a second."""
    report = kafkasim.run(scenario := sound(seed))
    slow = any(spec["interval"] in ("3s", "70s") for spec in scenario["consumers"].values())

    def is_true(finding):
        lags = slow and finding["kind"] == "lagging"
        return lags and finding["count"] <= report["groups"][finding["group"]]["peak_lag"]

    return [f"false alarm: {f['explanation']}" for f in report["findings"] if not is_true(f)]


def briefly_struck(seed):
    """A search takes many runs, so only every tenth seed is long enough for a stall."""
    if seed % 10 == 0:
        return with_faults(seed)
    scenario, random = base(seed), Random(f"cures/{seed}")
    storm = Storm(max_faults=3, overlap=3)
    scenario["timeline"] += storm.draw(load_scenario(scenario | {"duration": 15}), random)
    return scenario | {"duration": 45}


def broken_promises(seed):
    """Finds the cures of one finding, and applies each to the scenario as `--set` would."""
    scenario, reruns = briefly_struck(seed), Reruns(in_turn, lambda *_: None)
    layout = Layout(load_scenario(scenario))
    (run,) = reruns.of([layout.data])
    if not (findings := run.report["findings"]):
        return [], {}
    finding = Random(f"finding/{seed}").choice(findings)
    every_step = list(range(len(scenario["timeline"])))
    search = Search(
        Harm(finding, run),
        every_step,
        layout,
        lambda overrides: load_scenario(scenario, overrides=overrides),
        reruns,
    )
    cures, kind = search.cures(other_seeds=0), finding["kind"]
    problems = [f"violation in a rerun: {bug['detail']}" for bug in reruns.bugs()]
    for cure in cures:
        left = count(kafkasim.run(scenario, overrides=cure["set"]), kind)
        if not left == cure["count"] < count(run.report, kind):
            problems.append(f"{cure['set']} promised {cure['count']} {kind}, and gave {left}")
    return problems, {"findings searched": 1, "cured": bool(cures), "cures applied": len(cures)}


def check(seed):
    problems, seen = silences(seed)
    broken, applied = broken_promises(seed)
    return [*problems, *false_alarms(seed), *broken], seen | applied


if __name__ == "__main__":
    first, last, *jobs = map(int, sys.argv[1:])
    seeds, totals, wrong = range(first, last + 1), {}, 0
    with closing(LocalPool(jobs[0] if jobs else cores())) as pool:
        for place, (problems, seen) in pool.map(check, seeds):
            wrong += bool(problems)
            for name, number in seen.items():
                totals[name] = totals.get(name, 0) + number
            for problem in problems:
                print(f"seed {seeds[place]}: {problem}", flush=True)
    print(
        f"{len(seeds)} seeds, {wrong} wrong",
        *(f"{n} {name}" for name, n in totals.items()),
        sep="; ",
    )
    sys.exit(bool(wrong))
