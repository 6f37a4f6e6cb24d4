"""The probes' figures, for docs/fidelity.md."""

from typing import NamedTuple

from fidelity.probes import defaults, requests
from fidelity.probes.recordings import Finding
from fidelity.release import KRAFT


class Summary(NamedTuple):
    settings_compared: int
    settings_equal: int
    requests_compared: int
    requests_equal: int
    differences: list[Finding]


def summary(kafka: str = KRAFT) -> Summary:
    """Runs the script on kafkasim, which takes some seconds and no Java."""
    settings, answers = defaults.compare(kafka), requests.compare(kafka)
    return Summary(
        len(settings),
        sum(finding.equal for finding in settings),
        len(answers),
        sum(finding.equal for finding in answers),
        [finding for finding in (*settings, *answers) if not finding.equal],
    )
