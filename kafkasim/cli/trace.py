"""Writes every bus frame to a file, as a stream of msgpack maps."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import msgpack

from kafkasim.errors import InputError


class Trace:
    """Holds the boot's frames until `open`: a scenario that is refused must touch no file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._boot = BytesIO()
        self._file: BinaryIO = self._boot
        self._pack = msgpack.Packer().pack

    def tap(self, now: int, source: str, destination: str, frame: bytes) -> None:
        entry = {"time_ns": now, "source": source, "destination": destination, "frame": frame}
        self._write(self._pack(entry))

    def open(self) -> None:
        try:
            self._file = self._path.open("wb")
        except OSError as error:
            raise self._refusal(error) from None
        self._write(self._boot.getvalue())

    def close(self) -> None:
        try:
            self._file.close()
        except OSError as error:
            raise self._refusal(error) from None

    def _write(self, data: bytes) -> None:
        try:
            self._file.write(data)
        except OSError as error:
            raise self._refusal(error) from None

    def _refusal(self, error: OSError) -> InputError:
        return InputError(f"--trace: {self._path} cannot be written: {error.strerror}")
