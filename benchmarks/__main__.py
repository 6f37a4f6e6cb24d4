"""Runs each benchmark several times, each in a new process, and prints the medians."""

# This does not import kafkasim: on Linux a child's peak memory starts at its parent's.
import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median

FOLDER = Path(__file__).resolve().parent
BUNDLED = {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}
COLUMNS = ("Simulated", "Speed, wall", "Speed, CPU", "Records a second", "Peak memory")


def scenario(name: str) -> Path:
    path = BUNDLED.get(name, Path(name))
    if not path.is_file():
        raise argparse.ArgumentTypeError(f"{name} is not a file, or one of {', '.join(BUNDLED)}")
    return path.resolve()


def run_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)


def measure(path: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.measure", str(path)]
    result = subprocess.run(command, cwd=FOLDER.parent, capture_output=True, text=True, check=True)
    measured: dict[str, float] = json.loads(result.stdout)
    return measured


def figures(runs: list[dict[str, float]]) -> list[str]:
    middle = {key: median(run[key] for run in runs) for key in runs[0]}
    return [
        f"{middle['simulated']:,g} s",
        f"{middle['simulated'] / middle['wall']:,.1f}x",
        f"{middle['simulated'] / middle['cpu']:,.1f}x",
        f"{middle['records'] / middle['wall']:,.0f}",
        f"{middle['memory'] / 1e6:,.0f} MB",
    ]


def print_row(name: str, cells: list[str]) -> None:
    padded = (cell.rjust(len(title)) for cell, title in zip(cells, COLUMNS, strict=True))
    print(f"| {name:<8} | {' | '.join(padded)} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = f"{', '.join(BUNDLED)}, or a scenario file (default: all of those named)"
    parser.add_argument("scenarios", nargs="*", type=scenario, metavar="NAME", help=names)
    parser.add_argument("--runs", type=run_count, default=5, help="of each (default: 5)")
    arguments = parser.parse_args()

    print_row("Scenario", list(COLUMNS))
    print_row("-" * 8, ["-" * (len(title) - 1) + ":" for title in COLUMNS])
    status = 0
    for path in arguments.scenarios or BUNDLED.values():
        try:
            print_row(path.stem, figures([measure(path) for _ in range(arguments.runs)]))
        except subprocess.CalledProcessError as error:
            reason = error.stderr.strip() or f"exit status {error.returncode}"
            print(f"{path.stem} failed: {reason}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
