"""Pieces of PromQL that several panels share.

Every metric is read through `series` or `rate`. Two targets can give the same series, as `/metrics`
and a node's own target do, so both keep one series for each set of the metric's own labels.
"""

JOBS = 'job=~"$job"'
TOPICS = 'topic=~"$topic"'
GROUPS = 'consumergroup=~"$group"'

PARTITIONS = "topic, partition"


def series(metric: str, labels: str = "", *matchers: str) -> str:
    """The metric's value, once for each set of `labels`."""
    return _aggregate("max", labels, _selector(metric, *matchers))


def rate(counter: str, labels: str = "", *matchers: str) -> str:
    """The counter's rate for each real second, once for each set of `labels`."""
    return _aggregate("max", labels, f"rate({_selector(counter, *matchers)}[$__rate_interval])")


def total(values: str, by: str = "") -> str:
    return _aggregate("sum", by, values)


def or_zero(value: str) -> str:
    """0 for a value that has no series, but only while the simulator is there to say so."""
    return f"({value} or 0 * {series('kafkasim_clock_seconds_total')})"


def per_second(rates: str) -> str:
    """Turns rates into those for each simulated second, with a gap while the clock is paused."""
    return f"{rates} / on() group_left() ({rate('kafkasim_clock_seconds_total')} > 0)"


def percentiles(buckets: str, by: str, *matchers: str) -> dict[str, str]:
    """The median and the 99th percentile of a histogram, by legend."""
    rates = rate(buckets, f"le, {by}", *matchers)
    return {f"{{{{{by}}}}} p{p}": f"histogram_quantile({p / 100}, {rates})" for p in (50, 99)}


def leaders(*matchers: str) -> str:
    """Each partition's leader, or -1. With Strimzi's labels an offline one has no leader series."""
    leader = series("kafka_topic_partition_leader", PARTITIONS, *matchers)
    every_partition = series("kafkasim_partition_leader_epoch", PARTITIONS, *matchers)
    return f"({leader} or 0 * {every_partition} - 1)"


def by_topic(partitions: str) -> str:
    """Puts each topic's partitions together. Prometheus orders series by their labels' names."""
    return f'label_join({partitions}, "band", "/", "topic", "partition")'


def node_state(role: str) -> str:
    """1 if the node is up, plus 2 if frozen, plus 4 if fenced."""
    up = series("kafkasim_node_up", "node", role)
    process = f"{up} + 2 * {series('kafkasim_node_frozen', 'node')}"
    # Only brokers can be fenced; `or` keeps the other nodes.
    return f"{process} + 4 * {series('kafkasim_broker_fenced', 'node')} or {process}"


def group_state(states: list[str]) -> str:
    """The position in `states`, from 1, of each group's current state. Any other state is 0."""

    def current(*matchers: str) -> str:
        return f"({series('kafkasim_group_state', 'consumergroup', GROUPS, *matchers)} == 1)"

    known = [f"{n} * " + current(f'state="{state}"') for n, state in enumerate(states, 1)]
    return " or ".join([*known, f"0 * {current()}"])


def _selector(metric: str, *matchers: str) -> str:
    return f"{metric}{{{','.join([JOBS, *matchers])}}}"


def _aggregate(operator: str, labels: str, values: str) -> str:
    return f"{operator} by ({labels}) ({values})" if labels else f"{operator}({values})"
