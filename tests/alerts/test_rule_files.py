import json

import pytest
import yaml

from kafkasim.alerts.rule_files import read_rules
from kafkasim.errors import InputError
from kafkasim_actors.kernel.time import SECOND

PLAIN = """\
groups:
  - name: kafka
    interval: 1m30s
    labels: {team: data, severity: info}
    rules:
      - alert: Down
        expr: up == 0
        for: 15m
        labels: {severity: page, priority: 1, wake: yes}
"""
GROUPS = yaml.load(PLAIN, yaml.BaseLoader)
RESOURCE = {"apiVersion": "monitoring.coreos.com/v1", "kind": "PrometheusRule", "spec": GROUPS}
SERVICE = "kind: Service\nspec: {ports: [{port: 9092}]}\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content):
        (tmp_path / "r.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rules(["r.yaml"])

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.encode("utf-16"),
        json.dumps(GROUPS, indent="\t"),
        f"---\n{SERVICE}---\n# Nothing.\n---\n{yaml.dump(RESOURCE)}---\n{SERVICE}---\n",
        yaml.dump({"kind": "List", "items": [yaml.safe_load(SERVICE), RESOURCE]}),
        yaml.dump({"kind": "PrometheusRuleList", "items": [{"spec": GROUPS}]}),
        yaml.dump({"kind": "ConfigMap", "data": {"a.conf": "{[", "kafka.rules": PLAIN}}),
        PLAIN.replace("    rules", "    partial_response_strategy: warn\n    rules"),
        yaml.dump(GROUPS["groups"]),
    ],
)
def test_every_way_to_keep_a_rule_gives_the_same_one(read, content):
    (rule,) = read(content)
    assert (rule.name, rule.expr, rule.wait) == ("Down", "up == 0", 900 * SECOND)
    assert rule.labels == {"team": "data", "severity": "page", "priority": "1", "wake": "yes"}
    assert rule.group.interval == 90 * SECOND


def test_files_and_folders_add_up(tmp_path):
    (tmp_path / "README.md").write_text("{[")
    (tmp_path / "a.yml").write_text("- {alert: A, expr: 1, for: 0m}")
    (tmp_path / "b.txt").write_text(f"{SERVICE}---\n{PLAIN}")
    (tmp_path / "c.yml").write_text("groups: [{name: later, rules: []}]")
    warnings = []
    paths = [str(tmp_path / name) for name in ("", "b.txt", "a.yml", "c.yml")]
    rules = read_rules(paths, warnings.append)
    assert [text.partition(";")[0] for text in warnings] == [f"{paths[-1]}: has no rules"]
    assert [(rule.name, rule.line) for rule in rules] == [("A", 1), ("Down", 9)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("for:", "fro:", "r.yaml, line 6: Down: fro: unknown field; did you mean for?"),
        ("15m", "15 min", "r.yaml, line 6: Down: for: must be a duration such as 30s, 15m or"),
        ("15m", "900", "r.yaml, line 6: Down: for: must be a duration"),
        ("up == 0", "", "r.yaml, line 6: Down: expr: is required"),
        ("up == 0", '{job="a"}', "r.yaml, line 6: Down: expr: must be text; quote it"),
        ("page", "[page]", "r.yaml, line 6: Down: labels.severity: must be text; quote it"),
        ("alert: Down", "alert:", "r.yaml, line 6: a rule: needs either alert or record"),
        ("alert:", "record:", "--rules: there are only recording rules"),
        ("interval", "intervall", "r.yaml, line 2: group kafka: intervall: unknown field; did"),
        ("groups:", "groups:\n  - name: kafka", "line 3: group kafka: its name is used twice"),
        ("groups:", "Groups:", "r.yaml, line 1: has no groups at its top level, only Groups"),
        ("groups:", "kind: PrometheusRule\ngroups:", "line 1: a PrometheusRule needs spec.groups"),
        ("        for", "\tfor", "r.yaml, line 8: is not valid YAML"),
        (PLAIN, SERVICE, "r.yaml: has no rules; expected Prometheus's `groups`, or a Kubernetes"),
        (PLAIN, "", "r.yaml: has no rules"),
    ],
)
def test_a_mistake_is_named_with_its_place(read, old, new, message):
    with pytest.raises(InputError) as refusal:
        read(PLAIN.replace(old, new))
    assert message in str(refusal.value)
