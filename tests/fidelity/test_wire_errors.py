"""kafkasim answers the script of requests as real Kafka was recorded to."""

import pytest

from fidelity import HarnessError
from fidelity.probes import requests
from fidelity.probes.session import Session
from kafkasim.gateway.exchange import APIS


def test_every_api_gives_kafkas_answers_unless_a_cause_is_stated():
    findings = requests.compare()
    assert [finding.label for finding in findings if not finding.as_stated] == []
    asked = {finding.label.partition(":")[0] for finding in findings}
    assert asked == {api.name for api in APIS.values()}


def test_a_recording_of_another_script_is_refused(monkeypatch):
    monkeypatch.setattr(requests, "_on_kafkasim", lambda: Session({}, print))
    with pytest.raises(HarnessError, match="the script has changed; run python -m fidelity"):
        requests.compare()
