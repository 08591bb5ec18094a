"""Scheduled backups, which are off until RELYLAB_BACKUP_DIR names a folder."""

import os
from datetime import timedelta
from pathlib import Path

from relylab.errors import UserError


def _whole_number(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 5 and int(text) > 0):
        raise UserError(f"{name} is '{text}'. Set it to a whole number from 1 to 9999.")
    return int(text)


_folder = os.environ.get("RELYLAB_BACKUP_DIR")
BACKUP_DIR = Path(_folder).expanduser().resolve() if _folder else None
BACKUP_EVERY = timedelta(hours=_whole_number("RELYLAB_BACKUP_EVERY_HOURS", 24))
BACKUP_KEEP = timedelta(days=_whole_number("RELYLAB_BACKUP_KEEP_DAYS", 14))

if BACKUP_DIR and BACKUP_KEEP < BACKUP_EVERY:
    raise UserError(
        "Each backup would be deleted before the next is made. "
        "Raise RELYLAB_BACKUP_KEEP_DAYS, or lower RELYLAB_BACKUP_EVERY_HOURS."
    )
