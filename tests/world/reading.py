"""Short ways to move a simulation on and to read its report."""


def at(simulation, seconds):
    simulation.advance(f"{round((seconds - simulation.time) * 1000)}ms")
    return simulation.report()


def partition(report, *fields, name="t/0"):
    return pick(report["partitions"][name], *fields)


def pick(data, *fields):
    return tuple(data[field] for field in fields) if fields[1:] else data[fields[0]]


def records(report, *fields):
    return pick(report["records"], *fields)


def group(report, *fields):
    return pick(report["groups"]["g"], *fields)


def events(report, kind, *fields):
    return [pick(event, *fields) for event in report["events"] if event["type"] == kind]


def brokers(report, flag):
    return [int(broker_id) for broker_id, broker in report["brokers"].items() if broker[flag]]


def settled(report):
    """Every partition has all its replicas in sync."""
    return all(p["isr"] == sorted(p["replicas"]) for p in report["partitions"].values())
