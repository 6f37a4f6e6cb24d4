"""What runs on a Dask worker. Other versions call `build` and `work`, so keep their signatures."""

import hashlib
import pickle
import sys
import threading
from functools import cache
from importlib import import_module
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

_PACKAGES = ("kafkasim", "kafkasim_actors", "kafkasim_protocol")
_LIBRARIES = ("anyio", "msgpack")  # They order a run's tasks and encode its frames.
# Runs in one process share encoders, and threads would make them no faster.
_one_at_a_time = threading.Lock()


@cache
def build() -> str:
    """Everything that a run's result depends on, other than its scenario."""
    # Loaded now, so that this still describes what runs after the files are upgraded.
    for module in ("compare", "drills.play", "explain", "explore"):
        import_module(f"kafkasim.lab.{module}")
    digest = hashlib.sha256()
    for package in _PACKAGES:
        root = Path(str(files(package)))
        paths = [*root.rglob("[!.]*.py"), *root.rglob("[!.]*.txt")]
        for name in sorted(path.relative_to(root).as_posix() for path in paths):
            source = (root / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{package}/{name} {len(source)}\n".encode() + source)
    python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    libraries = (f"{name} {version(name)}" for name in _LIBRARIES)
    return ", ".join([f"kafkasim source {digest.hexdigest()[:12]}", python, *libraries])


def work(expected: str, job: bytes) -> bytes:
    """The job stays pickled until it is known to mean the same here."""
    with _one_at_a_time:
        if build() != expected:
            raise ImportError(f"a Dask worker has {build()}, not {expected}")
        function, task = pickle.loads(job)
        return pickle.dumps(function(task))
