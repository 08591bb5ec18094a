"""What previews and bots leave behind, and its removal. Live runs are never touched here."""

from django.db import transaction
from django.db.models import F

from core import audit
from core.access import Actor
from experiments.checking import Snapshot
from experiments.models import Study, Version
from experiments.studies import lock, study_file
from experiments.studyfile.design import Design
from experiments.versions import SCRATCH, as_scratch, design_of, scratch_digest, unsaved_version
from participants.lobby.models import Group
from participants.models import Answers, Event, Run, RunQuerySet, Source, Tally, Trial
from participants.panel.models import Panel
from participants.rooms.models import Room


def previewed_design(study: Study) -> Design:
    """An open study's own version, or else the latest edit. Raises if that has problems."""
    return design_of(digest) if (digest := _live(study)) else _checked(study).file.design


def scratch_version(study: Study) -> str:
    """The digest of the copy that the Preview tab plays. The caller holds the study's lock.

    A study has one. After an edit it is replaced, and the runs that played it go with it.
    """
    digest = scratch_digest(_live(study) or _checked(study).digest())
    if study.versions.filter(pk=digest).exists():
        return digest
    _delete(rehearsals(study).filter(version__number=SCRATCH))
    study.versions.filter(number=SCRATCH).delete()
    scratch = as_scratch(_original(study))
    scratch.save(force_insert=True)
    return scratch.digest


def rehearsals(study: Study) -> RunQuerySet:
    return Run.objects.filter(study=study, source__in=[Source.PREVIEW, Source.SIMULATED])


@transaction.atomic
def clear_rehearsals(study: Study, *, by: Actor = None) -> int:
    """Delete the preview and simulated runs, and say how many there were.

    A study that was never opened loses its versions too, so it can be deleted, or open as v1.
    """
    study = lock(study)
    count = _delete(rehearsals(study))
    Tally.objects.filter(study=study).exclude(source=Source.LIVE).delete()
    unused = study.versions.filter(number=SCRATCH) if study.version_id else study.versions.all()
    unused.delete()
    audit.record(by, audit.DELETION, study, f"Cleared previews and bots: {count:,} in all.")
    return count


def _live(study: Study) -> str | None:
    return study.version_id if study.status == Study.Status.OPEN else None


def _checked(study: Study) -> Snapshot:
    snapshot = Snapshot.of(study_file(study))
    snapshot.problems().refuse_if_any()
    return snapshot


def _original(study: Study) -> Version:
    if digest := _live(study):
        return study.versions.get(pk=digest)
    snapshot = _checked(study)
    return unsaved_version(study, snapshot.file, snapshot.banks)


def _delete(runs: RunQuerySet) -> int:
    # Locked first, so that one which is still being played can't add to its log meanwhile.
    count = len(runs.select_for_update(of=["self"]).values_list("pk"))
    Room.objects.filter(opened_by__in=runs).update(fence=F("fence") + 1)  # nor can its rooms
    for log in (Event, Trial, Answers):
        log.objects.filter(run__in=runs).delete()
    Panel.objects.filter(seats__run__in=runs).only("pk").delete()
    Group.objects.filter(seats__run__in=runs).delete()
    runs.only("pk").delete()
    return count
