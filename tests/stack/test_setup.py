import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.programs import require

ROOT = Path(__file__).parents[2]
OLD_PYTHON = """#!/bin/sh
case $1 in
  --version) echo Python 3.10.4 ;;
  -m) mkdir .venv ;;
  *) exit 1 ;;
esac
"""


def package(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_constraints_pin_every_dependency_by_name_and_version_only():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["dev"]
    assert [pin for pin in pins if not re.fullmatch(r"[\w.-]+==[\w.]+", pin)] == []
    assert set(map(package, wanted)) - set(map(package, pins)) == set()


def test_make_refuses_an_old_python_before_making_anything(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old = tmp_path / "old-python"
    old.write_text(OLD_PYTHON)
    old.chmod(0o755)
    command = [require("make"), "run", f"PYTHON={old}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert re.search(r"needs Python 3\.11 or later.*Python 3\.10\.4", result.stderr)
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("ci", "expected"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_a_missing_program_fails_in_ci_and_skips_elsewhere(monkeypatch, ci, expected):
    monkeypatch.setenv("CI", ci)
    # Catch both: a skip that escaped would skip this test instead of failing it.
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as outcome:
        require("no-such-program")
    assert outcome.type is expected
    outcome.match("no-such-program is not installed")
