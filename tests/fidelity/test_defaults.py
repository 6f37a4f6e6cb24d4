"""Every modelled setting has the default that was read from real Kafka."""

from fidelity.probes import defaults, recordings


def test_each_modelled_setting_has_kafkas_default():
    findings = defaults.compare()
    assert [str(finding) for finding in findings if not finding.equal] == []
    assert {finding.label.split()[0] for finding in findings} == {
        "broker",
        "topic",
        "producer",
        "consumer",
    }


def test_a_setting_that_is_missing_or_has_another_default_is_a_difference(monkeypatch):
    load = recordings.load

    def altered(probe, kafka):
        answers = load(probe, kafka) | {"producer linger.ms": "0"}
        del answers["broker broker.rack"]
        return answers

    monkeypatch.setattr(recordings, "load", altered)
    differing = [finding.label for finding in defaults.compare() if not finding.equal]
    assert differing == ["broker broker.rack", "producer linger.ms"]
