import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_benchmark_measures_both_clusters():
    """It checks for itself that all three brokers hold every record. Speed is not asserted."""
    command = [sys.executable, "-m", "benchmarks.gateway", "--runs=1", "--records=50000"]
    table = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert re.search(r"\| kafkasim's share \| \| [1-9]\d*% \| [1-9]\d*% \|", table)
