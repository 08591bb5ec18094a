"""What previews and bots leave behind, and its removal. Live runs are never touched here."""

from django.db import transaction

from experiments.models import Study, Version
from experiments.studies import check_study, lock, study_file
from experiments.versions import SCRATCH, as_scratch, unsaved_version
from participants.models import Answers, Event, Run, RunQuerySet, Source, Tally, Trial


def scratch_version(study: Study) -> Version:
    """The study as it now stands, for the Preview tab. The caller holds the study's lock.

    A study has one. After an edit it is replaced, and the runs that played it go with it.
    """
    if study.status == Study.Status.OPEN and study.version:
        scratch = as_scratch(study.version)
    else:
        file = study_file(study)
        banks, problems = check_study(file)
        problems.refuse_if_any()
        scratch = as_scratch(unsaved_version(study, file, banks))
    if not study.versions.filter(pk=scratch.pk).exists():
        _delete(rehearsals(study).filter(version__number=SCRATCH))
        study.versions.filter(number=SCRATCH).delete()
        scratch.save(force_insert=True)
    return scratch


def rehearsals(study: Study) -> RunQuerySet:
    return Run.objects.filter(study=study, source__in=[Source.PREVIEW, Source.SIMULATED])


@transaction.atomic
def clear_rehearsals(study: Study) -> int:
    """Delete the preview and simulated runs, and say how many there were.

    A study that was never opened loses its versions too, so it can be deleted, or open as v1.
    """
    study = lock(study)
    count = _delete(rehearsals(study))
    Tally.objects.filter(study=study).exclude(source=Source.LIVE).delete()
    unused = study.versions.filter(number=SCRATCH) if study.version_id else study.versions.all()
    unused.delete()
    return count


def _delete(runs: RunQuerySet) -> int:
    # Locked first, so that one which is still being played can't add to its log meanwhile.
    count = len(runs.select_for_update(of=["self"]).values_list("pk"))
    for log in (Event, Trial, Answers):
        log.objects.filter(run__in=runs).delete()
    runs.only("pk").delete()
    return count
