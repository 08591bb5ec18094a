"""The files that belong to a site besides its database."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from django.conf import settings

# Whatever the system, such a name leads neither up nor to another drive.
SAFE_PART = re.compile(r"(?![. ])[^\x00-\x1f\\/:*?\"<>|\ud800-\udfff]{1,200}(?<![. ])")


def folders() -> dict[str, Path]:
    return {
        "media": Path(settings.MEDIA_ROOT),
        "locale": Path(settings.LOCALE_PATHS[0]),
        "replaced": settings.HOME / "replaced",
    }


def site_files() -> Iterator[tuple[str, Path]]:
    """Each one's name in a backup, and its path. Hidden and half-written ones are passed over."""
    for top, folder in folders().items():
        if not folder.is_dir():
            continue
        for parent, within, names in os.walk(folder, onerror=_raise, followlinks=True):
            within[:] = sorted(name for name in within if not name.startswith("."))
            for path in (Path(parent, name) for name in sorted(names)):
                if not path.name.startswith(".") and path.suffix != ".part" and path.is_file():
                    yield f"{top}/{path.relative_to(folder).as_posix()}", path


def place_of(name: str) -> Path | None:
    """Where a backup's file goes. None if that wouldn't be in one of the folders."""
    top, *parts = name.split("/")
    safe = all(
        SAFE_PART.fullmatch(part) and not PureWindowsPath(part).is_reserved() for part in parts
    )
    return folders()[top].joinpath(*parts) if top in folders() and parts and safe else None


def _raise(error: OSError) -> None:
    raise error
