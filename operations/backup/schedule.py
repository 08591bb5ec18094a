"""Make backups regularly, and keep the list of withdrawals beside them."""

import logging
import shutil
from datetime import datetime
from pathlib import Path

from django.conf import settings

from experiments.models import Questionnaire, Study
from operations.backup import folder
from operations.backup.saving import Progress, save
from participants.rights import lists
from participants.rights.models import Withdrawal
from relylab.errors import UserError
from relylab.files import whole_or_absent
from stimuli.models import Bank

WITHDRAWN = "relylab-withdrawn.csv"
LEAVE_FREE = 200_000_000

logger = logging.getLogger(__name__)


def is_on() -> bool:
    """Not on an empty site, which may be waiting to be restored from this very folder."""
    held = (Study.objects, Bank.objects, Questionnaire.objects)
    return bool(settings.BACKUP_DIR) and any(each.exists() for each in held)


def is_due(now: datetime) -> bool:
    last = folder.latest()
    return is_on() and (last is None or last + settings.BACKUP_EVERY <= now)


def back_up(now: datetime, progress: Progress) -> Path:
    path = _folder() / now.strftime(folder.NAME)

    def watch(share: float) -> None:
        # The database may be on the same disk, and responses come first.
        if shutil.disk_usage(path.parent).free < LEAVE_FREE:
            raise UserError(
                f"The backup was given up, since the disk of {path.parent} is nearly full. "
                "Make room, or lower RELYLAB_BACKUP_KEEP_DAYS."
            )
        progress(share)

    for note in save(path, progress=watch).notes:
        logger.warning("%s", note)
    return path


def note_withdrawals() -> None:
    """Lines are only ever added, so a site restored from an old backup drops none."""
    if not is_on():
        return
    path = _folder() / WITHDRAWN
    kept = dict.fromkeys(_lines_in(path))
    lines = kept | dict.fromkeys(lists.as_csv(Withdrawal.objects.all()).encode().splitlines())
    if lines != kept:
        with whole_or_absent(path, private=True) as file:
            file.write(b"\r\n".join([*lines, b""]))


def lists_for(backup: Path) -> list[Path]:
    """The lists of withdrawals that lie beside it, or in this site's folder of backups."""
    folders = dict.fromkeys(filter(None, [backup.resolve().parent, settings.BACKUP_DIR]))
    return [each / WITHDRAWN for each in folders if _lines_in(each / WITHDRAWN)]


def _lines_in(path: Path) -> list[bytes]:
    try:
        return path.read_bytes().splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise UserError(
            f"Cannot read the list of withdrawals, {path}: {error.strerror}. Check who owns it."
        ) from error


def _folder() -> Path:
    path = Path(settings.BACKUP_DIR or "")
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot keep backups in {path}: {error.strerror}. "
            "Set RELYLAB_BACKUP_DIR to a folder that relylab can write to."
        ) from error
    return path
