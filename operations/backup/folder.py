"""The folder of scheduled backups. A file's name says that it is one, and when it was made."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings

NAME = "relylab-scheduled-%Y%m%dT%H%M%SZ.zip"
PARTIAL = re.compile(r"\.(.+)\.[0-9a-f]{8}\.partial")
ABANDONED_AFTER = timedelta(hours=1)
CLOCKS_DIFFER_BY = timedelta(minutes=10)


def latest() -> datetime | None:
    """When the newest scheduled backup was made. None if there is none, or they are off."""
    # One that a wrong clock dated ahead must not put off all the others.
    horizon = datetime.now(UTC) + CLOCKS_DIFFER_BY
    times = (_made_at(path.name) for path in _listing())
    return max((time for time in times if time and time < horizon), default=None)


def expire(now: datetime) -> None:
    """Delete the backups whose time is up, and what a killed one left. Nothing else is touched."""
    for path in _listing():
        with suppress(FileNotFoundError):  # another server was first
            if _is_expired(path, now) or _is_abandoned(path, now):
                path.unlink()


def _is_expired(path: Path, now: datetime) -> bool:
    made_at = _made_at(path.name)
    return made_at is not None and made_at <= now - settings.BACKUP_KEEP


def _is_abandoned(path: Path, now: datetime) -> bool:
    found = PARTIAL.fullmatch(path.name)
    if not (found and _made_at(found[1])):
        return False
    return path.stat().st_mtime < (now - ABANDONED_AFTER).timestamp()


def _listing() -> Iterator[Path]:
    if settings.BACKUP_DIR:
        yield from filter(Path.is_file, settings.BACKUP_DIR.glob("*relylab-scheduled-*"))


def _made_at(name: str) -> datetime | None:
    try:
        return datetime.strptime(name, NAME).replace(tzinfo=UTC)
    except ValueError:
        return None
