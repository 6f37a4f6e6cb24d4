"""Finds the outside programs that some tests run."""

import os
import shutil
from pathlib import Path

import pytest

# Where .ci/install puts the programs that it does not install system-wide.
TOOLS = Path(__file__).resolve().parents[1] / ".tools" / "bin"


def require(program: str) -> Path:
    """Return the program's path. If it is missing, skip the test, or fail it when CI=true."""
    found = shutil.which(program, path=TOOLS) or shutil.which(program)
    if found:
        return Path(found)
    reason = f"{program} is not installed (.ci/install installs it on Debian)"
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
