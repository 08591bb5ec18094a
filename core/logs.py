"""How every process writes its log: as text or JSON, with no secrets, and each fault only once."""

import json
import logging
import re
import sys
import threading
import traceback
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from core.redaction import redact, without_quotations

SECONDS_BETWEEN_SUMMARIES = 60
SHORTEST_ID = 3

FRAME = re.compile(r'[ |]+File "')
# What these errors quote is the name of some code or a file, which is what a reader needs.
QUOTES_NAMES = re.compile(
    r"[ |]*(Attribute|FileNotFound|Import|ModuleNotFound|Name|Permission|Type|UnboundLocal)Error: "
)


def message_of(record: logging.LogRecord) -> str:
    try:
        message = record.getMessage()
    except Exception:  # or `logging` would print the arguments as they are
        message = str(record.msg)
    # Celery and asyncio repeat the error in the message.
    return redact(without_quotations(message) if record.exc_info else message, _sent(record))


def traceback_of(record: logging.LogRecord) -> str:
    if not (record.exc_info and record.exc_info[1]):
        return ""
    sent, parts = _sent(record), []
    for part in traceback.format_exception(*record.exc_info):
        if not FRAME.match(part):  # a frame shows source code, and no values
            part = part if QUOTES_NAMES.match(part) else without_quotations(part)
            part = redact(part.removesuffix("\n"), sent) + "\n"
        parts.append(part)
    return "".join(parts).rstrip()


def _sent(record: logging.LogRecord) -> list[str]:
    """The values in the request's query, and in its form if that has been read."""
    request = getattr(record, "request", None)
    values: list[str] = []
    for part in ("GET", "_post"):
        with suppress(Exception):  # there is no such part, or it is what was wrong
            values += [each.strip() for _, all_ in getattr(request, part).lists() for each in all_]
    return [value for value in values if len(value) >= SHORTEST_ID]


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        safe = {"message": message_of(record), "asctime": self.formatTime(record)}
        line = self.formatMessage(logging.makeLogRecord(vars(record) | safe))
        return f"{line}\n{traceback_of(record)}".rstrip()


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info and record.exc_info[1]
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": message_of(record),
            "status": getattr(record, "status_code", None),
            "repeats": getattr(record, "repeats", None),
            "error": type(error).__name__ if error else None,
            "traceback": traceback_of(record) or None,
        }
        return json.dumps({name: value for name, value in fields.items() if value is not None})


@dataclass
class Repeats:
    logger: str
    level: int
    message: str
    count: int = 0


class CollapsingHandler(logging.StreamHandler[TextIO]):
    """Writes a warning or an error once, and then a count each minute for as long as it recurs."""

    def __init__(self, stream: TextIO | None = None) -> None:
        super().__init__(stream)
        self._recent: dict[Hashable, Repeats] = {}
        self._timer: threading.Timer | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            super().emit(record)
            return
        kind = _kind_of(record)
        if kind in self._recent:
            self._recent[kind].count += 1
        else:
            self._recent[kind] = Repeats(record.name, record.levelno, message_of(record))
            super().emit(record)
        if not (self._timer and self._timer.is_alive()):  # none outlives a fork
            self._start_timer()

    def summarise(self) -> None:
        """Write the counts, and forget whatever has stopped recurring."""
        with self.lock:  # type: ignore[union-attr]
            self._recent = {kind: each for kind, each in self._recent.items() if each.count}
            for each in self._recent.values():
                times = "once more" if each.count == 1 else f"{each.count:,} more times"
                message = f"{each.message} ({times})"
                record = logging.LogRecord(each.logger, each.level, "", 0, message, None, None)
                record.repeats, each.count = each.count, 0
                super().emit(record)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.summarise()
        super().close()

    def _start_timer(self) -> None:
        self._timer = threading.Timer(SECONDS_BETWEEN_SUMMARIES, self._on_timer)
        self._timer.daemon = True
        with suppress(RuntimeError):  # Python is shutting down, and will call `close`
            self._timer.start()

    def _on_timer(self) -> None:
        with self.lock:  # type: ignore[union-attr]
            self.summarise()
            self._timer = None
            if self._recent:
                self._start_timer()


def _kind_of(record: logging.LogRecord) -> Hashable:
    """Errors are the same if they took the same way through the code, for whichever request."""
    if record.exc_info and (trace := record.exc_info[2]):
        way = tuple((frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(trace))
        return record.name, str(record.exc_info[0]), way
    return record.name, message_of(record)


def write_to(file: Path) -> None:
    """In place of standard error."""
    for handler in logging.root.handlers:
        if isinstance(handler, CollapsingHandler):
            handler.setStream(file.open("a", encoding="utf-8"))


def catch_everything() -> None:
    """Log what Python would print by itself. For servers, workers and jobs, not for commands."""
    logger = logging.getLogger("relylab")

    def log(error: Any) -> None:
        if not isinstance(error, SystemExit):
            logger.error("An error went uncaught", exc_info=error)

    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, trace: log(error)
    sys.unraisablehook = lambda caught: log(caught.exc_value)
    threading.excepthook = lambda caught: log(caught.exc_value)
