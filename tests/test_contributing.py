"""Follows the guide's three changes in a copy of the source, so that the guide stays true."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
STEP = re.compile(r"^In `([^`]+)`:\n\n```(diff|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def follow(path, kind, text):
    if kind == "python":
        assert not path.exists()
        path.write_text(text)
        return
    anchor, *added = (line[1:] for line in text.splitlines(keepends=True))
    lines = path.read_text().splitlines(keepends=True)
    assert lines.count(anchor) == 1, f"{path.name} must have this line once: {anchor}"
    place = lines.index(anchor) + 1
    path.write_text("".join([*lines[:place], *added, *lines[place:]]))


@pytest.mark.slow
def test_the_worked_changes_apply_and_pass_their_tests(tmp_path):
    for folder in ("kafkasim", "actors", "protocol", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    steps = STEP.findall((ROOT / "docs/contributing.md").read_text(encoding="utf-8"))
    for name, kind, text in steps:
        follow(tmp_path / name, kind, text)
    tests = [name for name, _, _ in steps if name.startswith("tests/")]
    source = os.pathsep.join(str(tmp_path / folder) for folder in (".", "actors", "protocol"))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *tests],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": source},
        capture_output=True,
        text=True,
    )
    assert "3 passed" in done.stdout, done.stdout
