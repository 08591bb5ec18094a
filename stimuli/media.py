"""The store of images. A file is named by its content, so it never changes.

Nothing is ever deleted from it, since frozen versions of studies point to these files.
"""

import os
import re
import tempfile
from pathlib import Path

from django.conf import settings

from relylab.errors import UserError
from stimuli.images import CONTENT_TYPES, Image, stored_name

STORED_NAME = re.compile(r"[0-9a-f]{64}\.[a-z]+")


def store_image(image: Image) -> None:
    if find_media(image.name):
        return
    data = image.source.read_bytes()
    if stored_name(data, Path(image.name).suffix) != image.name:
        raise UserError(f"{image.source.name} changed while it was being read. Import it again.")
    store_media(image.name, data)


def store_media(name: str, data: bytes) -> None:
    folder = Path(settings.MEDIA_ROOT)
    folder.mkdir(parents=True, exist_ok=True)
    # Written aside and then renamed, so that a crash never leaves half a file under this name.
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".part", delete=False) as part:
        part.write(data)
        part.flush()
        os.fsync(part.fileno())
    Path(part.name).replace(folder / name)


def find_media(name: str) -> Path | None:
    path = Path(settings.MEDIA_ROOT, name)
    is_ours = STORED_NAME.fullmatch(name) and path.suffix in CONTENT_TYPES
    return path if is_ours and path.is_file() else None
