import json
import re
import subprocess
from pathlib import Path

import yaml

from dashboards.queries import dashboard_queries
from tests.programs import require

ROOT = Path(__file__).parents[2]
PROMETHEUS = ROOT / "deploy" / "prometheus"
GROUPS = yaml.safe_load((PROMETHEUS / "alerts.yaml").read_text())["groups"]
ALERTS = {rule["alert"]: rule["expr"] for group in GROUPS for rule in group["rules"]}


def promtool(*arguments):
    return subprocess.check_output([require("promtool"), *arguments], text=True)


def test_the_configuration_is_valid_and_loads_the_alerts():
    output = promtool("check", "config", PROMETHEUS / "prometheus.yaml")
    assert f"{len(ALERTS)} rules found" in output


def test_the_alerts_pass_their_unit_tests():
    promtool("test", "rules", PROMETHEUS / "alerts.test.yaml")


def test_every_alert_is_tested_both_firing_and_quiet():
    tests = yaml.safe_load((PROMETHEUS / "alerts.test.yaml").read_text())["tests"]
    cases = {(c["alertname"], "exp_alerts" in c) for t in tests for c in t["alert_rule_test"]}
    assert cases == {(name, firing) for name in ALERTS for firing in (True, False)}


def test_every_alert_is_documented():
    page = (ROOT / "docs" / "stack.md").read_text()
    assert set(re.findall(r"^\| `(Kafka\w+)`", page, re.MULTILINE)) == set(ALERTS)


def test_every_dashboard_query_parses(tmp_path):
    rules = [{"record": f"query{n}", "expr": q.expr} for n, q in enumerate(dashboard_queries())]
    path = tmp_path / "rules.yaml"
    path.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(rules)} rules found" in promtool("check", "rules", path)


def test_queries_and_alerts_use_only_documented_metrics():
    page = (ROOT / "docs" / "metrics.md").read_text()
    documented = set(re.findall(r"^\| `(kafka\w+)`", page, re.MULTILINE))
    expressions = " ".join([*ALERTS.values(), *(query.expr for query in dashboard_queries())])
    used = {name.removesuffix("_bucket") for name in re.findall(r"kafka\w*_\w+", expressions)}
    assert "kafkasim_produce_latency_seconds" in used
    assert used - documented == set()
