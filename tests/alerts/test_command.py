import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from tests.serving import kafkasim

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "alerts.md").read_text(encoding="utf-8")
DOWN = '- {alert: Down, expr: up == 0, annotations: {summary: "[red]\\e[2J{{ $labels.job }}"}}'


@pytest.fixture
def alerts(path_with_promtool):
    def run(*arguments, **options):
        return kafkasim("alerts", *arguments, env={"PATH": path_with_promtool}, **options)

    return run


@pytest.mark.slow
def test_the_manuals_example_finds_a_rule_too_patient_and_one_misspelt(alerts, tmp_path):
    for name, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(text)
    before, after = re.findall(r"```console\n\$ kafkasim alerts (.*?)\n(.*?)```", PAGE, re.DOTALL)
    assert alerts(*shlex.split(before[0]), cwd=tmp_path).stdout == before[1]
    said = " ".join(before[1].split())
    assert "UnderReplicated: It waits for 15m" in said and "Did you mean" in said
    rules = tmp_path / "rules.yaml"
    rules.write_text(rules.read_text().replace("15m", "5m").replace("nscount", "ncount"))
    assert alerts(*shlex.split(after[0]), cwd=tmp_path).stdout == after[1]
    assert "2 of 2 alerts fired" in after[1] and "nothing fired" not in after[1]


@pytest.mark.slow
def test_text_from_a_rule_stays_text(alerts):
    result = alerts("leader-crash", "--rules=-", "--target-label=nodes:job=kafka", input=DOWN)
    assert result.returncode == 0
    assert "fires  Down: [red]\\x1b[2Jkafka\n" in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "alert", "harm"),
    [
        ("leader-crash", "KafkaBrokerDown", "unwritable"),
        ("not-enough-replicas", "KafkaUnderMinIsr", "failed"),
        ("wiped-disk", "KafkaOfflinePartitions", "lost"),
        ("rebalance-loop", "KafkaConsumerGroupBehind", "stalled"),
        ("slow-consumer", "KafkaConsumerGroupBehind", "lagging"),
    ],
)
def test_the_shipped_rules_catch_the_bundled_incidents(alerts, scenario, alert, harm):
    rules = ROOT / "deploy" / "prometheus" / "alerts.yaml"
    found = json.loads(alerts(scenario, "--rules", rules, "--json", "--scrape-interval=1s").stdout)
    assert all(rule["can_fire"] and not rule["missing_metrics"] for rule in found["alerts"])
    assert alert in {rule["name"] for rule in found["alerts"] if rule["fired"]}
    assert any(each["alerts"] for each in found["harm"] if each["kind"] == harm)


@pytest.mark.slow
def test_without_promtool_it_says_how_to_get_it(tmp_path):
    result = kafkasim("alerts", "demo", "--rules=-", input=DOWN, env={"PATH": str(tmp_path)})
    assert (result.returncode, result.stdout) == (2, "")
    assert "promtool is not on PATH" in result.stderr and "prometheus.io/download" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--scrape-interval=0", "--scrape-interval: must be a whole number of milliseconds"),
        ("--evaluation-interval=soon", "--evaluation-interval: must be a duration"),
        ("--target-label=job", "--target-label: must be NAME=VALUE"),
        ("--rules=absent.yaml", "absent.yaml: cannot be read: No such file"),
        ("--set=duration=30d", "past the limit of 100,000 scrapes"),
    ],
)
def test_bad_flags_are_refused(alerts, flag, message):
    result = alerts("leader-crash", "--rules=-", flag, input=DOWN)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_image_has_the_promtool_of_the_stack():
    image = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["prometheus"]["image"]
    assert f"COPY --from={image} /bin/promtool" in (ROOT / "deploy" / "Dockerfile").read_text()
