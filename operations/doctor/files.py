"""The data folder, its disk, and the images and clips in it."""

import os
import shutil
import stat
import sys
from collections import defaultdict
from pathlib import Path

from django.conf import settings

from experiments.models import Study, Version
from operations.doctor.findings import Findings, advice, counted, fault, fault_if_public, ok, size
from operations.needed_files import files_of_frozen, noun_for
from stimuli.media import find_media

TOO_LITTLE_DISK, LITTLE_DISK = 200e6, 2e9
ENOUGH_OPEN_FILES = 4096
WRITTEN_TO = ("media", ".lock", "relylab.sqlite3", "relylab.sqlite3-wal", "relylab.sqlite3-shm")
PRIVATE_FILES = ("secret-key", "relylab.sqlite3")


def nearest_existing(path: Path) -> Path:
    # Unlike the method, this takes a folder that we may not enter for one that isn't there.
    return next(each for each in (path, *path.parents) if os.path.exists(each))  # noqa: PTH110


def can_write_in(folder: Path) -> bool:
    """Whether files can be made there, once the folder has been."""
    nearest = nearest_existing(folder)
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def data_folder() -> Findings:
    home: Path = settings.HOME
    if not can_write_in(home):
        yield fault(
            f"{home} isn't a folder that this account can write to, so nothing can be stored.",
            "Use the account that owns it, or set RELYLAB_HOME to another folder.",
        )
        return
    if not home.exists():
        yield advice(
            f"{home} doesn't exist yet.",
            "`relylab serve` makes it. If you expected data, set RELYLAB_HOME to its folder.",
        )
        return
    yield ok(f"{home} can be written to.")

    for path in (home / name for name in WRITTEN_TO):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            yield fault(
                f"This account can't change {path}. Another, such as root, may have made it.",
                f"Give all of {home} to the account that runs relylab, with `chown -R`.",
            )
    if exposed := [name for name in PRIVATE_FILES if _anyone_can_read(home / name)]:
        yield fault_if_public(
            f"Other accounts on this computer can read {' and '.join(exposed)}.",
            f"Close the folder to them with `chmod 700 {home}`.",
        )


def _anyone_can_read(file: Path) -> bool:
    if sys.platform == "win32" or not file.exists():  # Windows keeps its rights elsewhere
        return False
    return bool(file.stat().st_mode & stat.S_IROTH and file.parent.stat().st_mode & stat.S_IXOTH)


def free_disk(folder: Path) -> int:
    return shutil.disk_usage(nearest_existing(folder)).free


def disk() -> Findings:
    free = free_disk(settings.HOME)
    said = f"{size(free)} is free on the data folder's disk."
    remedy = "Delete old exports and backups, or enlarge the disk."
    if free < TOO_LITTLE_DISK:
        yield fault(f"Only {said} Once it is full, nothing more can be stored there.", remedy)
    elif free < LITTLE_DISK:
        yield advice(f"Only {said}", remedy)
    else:
        yield ok(said)


def open_files() -> Findings:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)  # the server raises the soft limit
        if 0 <= most < ENOUGH_OPEN_FILES:
            yield advice(
                f"A process may open only {most:,} files, and each browser's connection takes one.",
                "For a large launch, raise the hard limit, as with LimitNOFILE=65536 in systemd.",
            )


def images() -> Findings:
    """Frozen versions name their images and clips, and each that is lost spoils a trial."""
    needed_by: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for slug, status, banks in Version.objects.values_list("study__slug", "study__status", "banks"):
        for digest in banks.values():
            needed_by[digest].add((slug, status))

    needed: set[str] = set()
    missing: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for digest, studies in needed_by.items():  # one at a time, since a bank can be large
        names = files_of_frozen(digest)
        needed |= names
        if lost := {name for name in names if not find_media(name)}:
            for study in studies:
                missing[study] |= lost

    for (slug, status), lost in sorted(missing.items()):
        in_use = status in (Study.Status.OPEN, Study.Status.PAUSED)
        yield (fault if in_use else advice)(
            f"The study '{slug}' ({status}) lacks {counted(len(lost), noun_for(lost))}, so some of "
            "its trials can't be shown.",
            f"Copy them into {settings.MEDIA_ROOT} from a backup, or import the bank again with "
            "the same files.",
        )
    if not missing:
        found = f"Every {noun_for(needed)} that a study needs is here."
        yield ok(found if needed else "No study uses images, audio or video.")
