"""Pieces of PromQL that several panels share."""

TOPICS = 'topic=~"$topic"'
GROUPS = 'consumergroup=~"$group"'


def per_second(counter: str, by: str = "") -> str:
    """A counter's rate for each simulated second, with a gap while the clock is paused."""
    total = f"sum by ({by}) " if by else "sum"
    return (
        f"{total}(rate({counter}[$__rate_interval])) / on() group_left() "
        "(sum(rate(kafkasim_clock_seconds_total[$__rate_interval])) > 0)"
    )


def percentiles(buckets: str, by: str) -> dict[str, str]:
    """The median and the 99th percentile of a histogram, by legend."""
    rates = f"sum by (le, {by}) (rate({buckets}[$__rate_interval]))"
    return {f"{{{{{by}}}}} p{p}": f"histogram_quantile({p / 100}, {rates})" for p in (50, 99)}


def node_state(roles: str) -> str:
    """1 if the node is up, plus 2 if frozen, plus 4 if fenced."""
    process = (
        f'sum by (node) (kafkasim_node_up{{role=~"{roles}"}})'
        " + 2 * sum by (node) (kafkasim_node_frozen)"
    )
    # Only brokers can be fenced; `or` keeps the other nodes.
    return f"{process} + 4 * sum by (node) (kafkasim_broker_fenced) or {process}"


def group_state(states: list[str]) -> str:
    """The position in `states`, from 1, of each group's current state."""
    return " or ".join(
        f'{n} * max by (consumergroup) (kafkasim_group_state{{{GROUPS},state="{state}"}} == 1)'
        for n, state in enumerate(states, 1)
    )
