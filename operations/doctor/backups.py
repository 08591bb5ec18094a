"""Whether backups are being made."""

from django.conf import settings
from django.utils import timezone
from django.utils.timesince import timesince

from experiments.models import Study
from operations import backup
from operations.doctor.files import can_write_in
from operations.doctor.findings import Findings, advice, fault, fault_if_public, ok

SEE_WHY = "Keep `relylab serve` running. If it is, its log says why they fail."


def schedule() -> Findings:
    if settings.BACKUP_DIR is None:
        yield advice(
            "No backups are scheduled, so a failed disk would lose every response.",
            "Set RELYLAB_BACKUP_DIR to a folder on another disk, or use `relylab backup FILE`.",
        )
    elif not can_write_in(settings.BACKUP_DIR):
        yield fault(
            f"{settings.BACKUP_DIR} isn't a folder that this account can write to, so no backup "
            "can be made.",
            "Give it to the account that runs relylab, or change RELYLAB_BACKUP_DIR.",
        )
    else:
        yield ok(f"Backups go to {settings.BACKUP_DIR}.")


def latest() -> Findings:
    if settings.BACKUP_DIR is None:
        return
    if made := backup.latest():
        said = f"The last backup was made {timesince(made, depth=1)} ago".replace("\xa0", " ")
        if timezone.now() - made > 2 * settings.BACKUP_EVERY:
            yield fault_if_public(f"{said}, so at least one has been missed.", SEE_WHY)
        else:
            yield ok(f"{said}.")
    elif first := Study.objects.order_by("created_at").first():
        overdue = timezone.now() - first.created_at > 2 * settings.BACKUP_EVERY
        yield (fault_if_public if overdue else advice)("No backup has been made yet.", SEE_WHY)
    else:
        yield ok("There is no study to back up yet.")
