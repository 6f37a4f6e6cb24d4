"""The service's log on standard error: readable on a terminal, JSON otherwise."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Full, Queue
from threading import Thread

from kafkasim.errors import escape
from kafkasim.imports import without
from kafkasim.observe.journal import Entry

with without("rich"):  # For its own kind of traceback, which is not used here.
    import structlog
    from structlog.typing import EventDict, FilteringBoundLogger, Processor

LINES_QUEUED = 2000
EVENTS_A_SECOND = 100  # For each level, so that elections cannot crowd out a fault.
FLUSH_SECONDS = 1

_LEVELS = {
    **dict.fromkeys(("segments_deleted", "log_compacted"), logging.DEBUG),
    **dict.fromkeys(
        ("fault_started", "action_failed", "partition_offline", "records_failed", "log_dir_failed"),
        logging.WARNING,
    ),
    "disk_full": logging.WARNING,
    "guarantee_broken": logging.ERROR,
}

log: FilteringBoundLogger = structlog.get_logger()


class EventLogger:
    """A journal listener. It counts the events that come too fast to log."""

    def __init__(self) -> None:
        self._second_ends = 0.0
        self._logged: dict[int, int] = {}
        self._left_out = 0

    def __call__(self, entry: Entry) -> None:
        level = _LEVELS.get(entry["type"], logging.INFO)
        if not log.is_enabled_for(level):
            return
        if (now := time.monotonic()) >= self._second_ends:
            self.flush()
            self._second_ends = now + 1
            self._logged.clear()
        self._logged[level] = self._logged.get(level, 0) + 1
        if self._logged[level] > EVENTS_A_SECOND:
            self._left_out += 1
            return
        fields = {k: v for k, v in entry.items() if k not in ("message", "level", "event")}
        log.log(level, entry["message"], **fields)

    def flush(self) -> None:
        if self._left_out:
            text = f"{self._left_out:,} events came too fast to log; see /api/events."
            log.warning(text, left_out=self._left_out)
            self._left_out = 0


class _Writer:
    """Writes from a thread, so that a stalled reader loses lines and never stops the clock."""

    def __init__(self) -> None:
        self._lines: Queue[str | None] = Queue(LINES_QUEUED)
        self._thread = Thread(target=self._drain, daemon=True)
        self._thread.start()

    def write(self, line: str) -> None:
        with suppress(Full):
            self._lines.put_nowait(line)

    debug = info = warning = error = critical = write

    def close(self) -> None:
        with suppress(Full):
            self._lines.put(None, timeout=FLUSH_SECONDS)
            self._thread.join(FLUSH_SECONDS)

    def _drain(self) -> None:
        while (line := self._lines.get()) is not None:
            # Not sys.stderr: a thread blocked there holds a lock that Python needs to exit.
            data = f"{line}\n".encode(sys.stderr.encoding, "backslashreplace")
            with suppress(OSError):
                while data:
                    data = data[os.write(sys.stderr.fileno(), data) :]


class _Libraries(logging.Handler):
    """Passes on what uvicorn and asyncio log."""

    def emit(self, record: logging.LogRecord) -> None:
        log.log(record.levelno, record.getMessage().strip(), exc_info=record.exc_info)


def _for_terminal(logger: object, method: str, fields: EventDict) -> EventDict:
    """An event's sentence says what its other fields do, so a person needs only these."""
    when = f"{fields['at']:9.3f}s" if "at" in fields else ""
    line = f"{when:10} {fields.get('node', ''):12} {fields['event']}"
    kept = {"level": fields["level"], "event": escape(line)}
    if "exception" in fields:
        kept["exception"] = "\n".join(map(escape, fields["exception"].split("\n")))
    return kept


@contextmanager
def logging_to_stderr(level: str) -> Iterator[None]:
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.format_exc_info,
    ]
    if sys.stderr.isatty():
        colors = not os.environ.get("NO_COLOR")
        plain = structlog.dev.plain_traceback
        processors += [
            _for_terminal,
            structlog.dev.ConsoleRenderer(0, colors=colors, exception_formatter=plain),
        ]
    else:
        processors += [structlog.processors.TimeStamper("iso"), structlog.processors.JSONRenderer()]
    writer = _Writer()
    structlog.configure(
        processors,
        structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[level.upper()]),
        logger_factory=lambda: writer,
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Libraries()], force=True)
    try:
        yield
    finally:
        writer.close()
