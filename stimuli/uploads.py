"""Files that wait for their uploader to confirm how they were read.

Each lies alone in `uploads/<user>/<key>/`, where every web process finds it, nobody else's
address leads to it, and its table can't name another of the server's files as an image.
"""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID, uuid4

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

KEPT_SECONDS = 24 * 60 * 60
MOST_WAITING = 10


@dataclass(frozen=True)
class Upload:
    path: Path

    @property
    def key(self) -> str:
        return self.path.parent.name

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


def keep_upload(file: "UploadedFile[bytes]", *, user_id: int) -> Upload:
    """It may take the place of this user's oldest."""
    with suppress(FileNotFoundError):  # another process is discarding one
        waiting = sorted(_root().glob(f"{user_id}/*/*"), key=lambda path: -path.stat().st_mtime)
        for path in waiting[MOST_WAITING - 1 :]:
            Upload(path).discard()
    folder = _root() / str(user_id) / str(uuid4())
    folder.mkdir(parents=True, mode=0o700)
    path = folder / str(file.name)[-60:]
    with path.open("wb") as copy:
        copy.writelines(file.chunks())
    return Upload(path)


def find_upload(key: UUID, *, user_id: int) -> Upload | None:
    return next(map(Upload, _root().glob(f"{user_id}/{key}/*")), None)


def tidy_uploads() -> None:
    """Delete everyone's abandoned uploads."""
    for folder in list(_root().glob("*/*")):
        with suppress(FileNotFoundError):  # another process got there first
            if time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _root() -> Path:
    return Path(settings.HOME, "uploads")
