"""Subscriptions by regular expression. Kafka's coordinator reads them as RE2 does (KIP-848)."""

from collections.abc import Iterable


def matching(pattern: str, topics: Iterable[str]) -> list[str]:
    """The topics whose whole name matches. Raises ValueError if the pattern is not valid."""
    import re2  # Few runs need it, and every command would wait for it to load.

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None
    return [topic for topic in topics if compiled.fullmatch(topic)]
