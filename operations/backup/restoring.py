"""Restore a backup: all of it, or nothing."""

from collections.abc import Collection
from contextlib import ExitStack

from django.db import Error

from operations.backup import aftercare, files, loading, manifest, target
from operations.backup.opening import Backup
from operations.backup.saving import Progress
from participants.rights.lists import Listed
from relylab.errors import UserError
from relylab.files import whole_or_absent


def restore(
    backup: Backup,
    withdrawn: Collection[Listed] = (),
    progress: Progress = lambda share: None,
) -> aftercare.Outcome:
    """`withdrawn` are erased again before anyone can see them."""
    try:
        target.refuse_if_in_use()  # before any lock, which would hold up a live site
        target.refuse_other_files(backup)
        target.refuse_if_no_room(backup)
        backup.verify(lambda share: progress(0.1 * share))
        with ExitStack() as undo:
            with loading.all_or_nothing():
                target.refuse_if_in_use()
                loading.load(backup, lambda share: progress(0.1 + 0.8 * share))
                outcome = aftercare.make_safe(backup.manifest, withdrawn)
                _unpack_files(backup, undo)
            undo.pop_all()
    except (Error, OSError) as error:
        why = str(error).strip().partition("\n")[0]
        remedy = "Mend that"
        if "permission denied for" in why:
            why, remedy = "permission denied", "Make DATABASE_URL's user the database's owner"
        raise UserError(f"Nothing was restored: {why}. {remedy}, and try again.") from error
    progress(1)
    return outcome


def _unpack_files(backup: Backup, undo: ExitStack) -> None:
    for name in backup.manifest.files:
        if (path := files.place_of(name)) and not path.is_file():
            with whole_or_absent(path, private=True) as file:
                file.writelines(backup.chunks(manifest.file_path(name)))
            undo.callback(path.unlink)
