import os
from contextlib import closing

import pytest

from kafkasim.alerts.bench import Bench
from kafkasim.alerts.rule_files import read_rules
from kafkasim.alerts.scraper import Targets
from kafkasim.engine import Engine
from kafkasim.metrics.labels import Labels
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND
from tests.programs import require


@pytest.fixture(scope="package")
def path_with_promtool():
    """PROMTOOL_DIR chooses another version."""
    folder = os.environ.get("PROMTOOL_DIR") or require("promtool").parent
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="package")
def try_rules(path_with_promtool, tmp_path_factory):
    def run(scenario, rules, labels=Labels.PLAIN, **nodes):
        path = tmp_path_factory.mktemp("rules") / "rules.yaml"
        path.write_text(rules, encoding="utf-8")
        with pytest.MonkeyPatch.context() as patch, closing(Engine(load_scenario(scenario))) as run:
            patch.setenv("PATH", path_with_promtool)
            targets = Targets(labels, nodes, {})
            return Bench(run, read_rules([str(path)]), targets, 5 * SECOND, 5 * SECOND).finish()

    return run
