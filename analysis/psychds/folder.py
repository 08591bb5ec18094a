"""Write a folder whole or not at all, and never over somebody's work."""

import secrets
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from analysis.exports import File
from analysis.psychds.checksums import CHECKSUMS, LITTER, changes_in
from relylab.errors import UserError


def write_folder(
    files: Iterable[File], folder: Path, on_file: Callable[[str], object] = lambda name: None
) -> None:
    """`folder` may be new, empty, or an earlier export that is as it was written."""
    target = folder.resolve()
    partial = target.parent / f".{secrets.token_hex(4)}.partial"
    try:
        _check_replaceable(folder)
        for name, chunks in files:
            on_file(name)
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            with (partial / name).open("wb") as file:
                file.writelines(chunks)
        _check_replaceable(folder)  # writing takes a while
        _replace(target, partial)
    except OSError as error:
        raise UserError(f"Cannot write {folder}: {error.strerror}. Nothing was written.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise UserError(f"{folder} is a file, and a Psych-DS data set is a folder. Name a new one.")
    if Path.cwd().is_relative_to(folder.resolve()):
        raise UserError(
            f"The export would replace {folder.resolve()}, which you are working in. "
            "Name a new folder, as in --out dataset."
        )
    if all(path.name in LITTER for path in folder.iterdir()):
        return
    if not (folder / CHECKSUMS).is_file():
        raise UserError(
            f"{folder} holds files, and isn't an earlier export. Name a new folder: "
            "not even --force replaces this one."
        )
    if changes := changes_in(folder):
        raise UserError(
            f"{folder} is an earlier export, but replacing it would lose this work. Name a new "
            "folder, or move these files away first.",
            changes,
        )


def _replace(target: Path, new: Path) -> None:
    if not target.exists():
        new.rename(target)
        return
    old = target.rename(new.with_suffix(".replaced"))
    try:
        new.rename(target)
    except BaseException:
        old.rename(target)
        raise
    shutil.rmtree(old, ignore_errors=True)
