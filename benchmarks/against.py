"""One scenario, as this checkout runs it and as an earlier commit did. The two take turns."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.figures import FOLDER, Failed, Figure, apart, medians, rounded


def figures(runs: int, path: Path, commit: str) -> Iterator[Figure]:
    from benchmarks.measure import Measured

    with TemporaryDirectory() as folder:
        _unpack(commit, folder)
        sources = (str(FOLDER.parent), folder)
        turns = [[apart(_measure, source, path) for source in sources] for _ in range(runs)]
    ours, theirs = (Measured(*medians(side)) for side in zip(*turns, strict=True))
    beside = (
        f"{rounded(ours.simulated / ours.wall)}x real time,"
        f" and {rounded(theirs.simulated / theirs.wall)}x;"
        f" {rounded(theirs.cpu / ours.cpu)}x by CPU time;"
        f" {ours.megabytes:,.0f} MB, and {theirs.megabytes:,.0f} MB"
    )
    yield Figure(f"{path.stem}, against {commit}", theirs.wall / ours.wall, "x", beside)


def _unpack(commit: str, folder: str) -> None:
    command = ["git", "archive", "--end-of-options", commit, "kafkasim", "actors", "protocol"]
    archive = subprocess.run(command, cwd=FOLDER.parent, capture_output=True)
    if archive.returncode:
        raise Failed(f"--against: {archive.stderr.decode(errors='replace').strip()}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)


def _measure(source: str, path: Path) -> Any:
    """Runs in a new process, which must not have imported kafkasim yet."""
    sys.path[:0] = [source, f"{source}/actors", f"{source}/protocol"]
    import kafkasim
    from benchmarks.measure import measure

    assert Path(kafkasim.__file__).is_relative_to(source)
    return measure(path)
