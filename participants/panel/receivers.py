"""What a panel does when a run ends or is erased, and when its study is edited."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import receiver

from experiments.models import Study, Version
from experiments.paradigms.draw import Banks
from experiments.signals import editing, going_live
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from experiments.versions import design_of
from participants.models import Run, Source
from participants.panel.models import Expert, Panel, Seat, new_secret
from participants.panel.recruiter import ByInvitation
from participants.signals import erasing, forgetting_ids, run_ended

# The rest is imported when it is needed, since it brings in SciPy, which most commands do without.


@receiver(run_ended)
def pass_on_questions(run_id: int, recruiter: str, **_: Any) -> None:
    if recruiter == ByInvitation.name:
        from participants.panel import jobs

        study = Study.objects.get(runs=run_id)
        if panel := Panel.objects.latest_of(study, Source.LIVE):
            jobs.tend_panel.enqueue(study, panel=panel.pk)


@receiver(erasing)
def erase_labels(run: Run, **_: Any) -> None:
    if run.recruiter == ByInvitation.name or Seat.objects.filter(run=run).exists():
        from participants.panel.changes import erase_expert

        erase_expert(run)


@receiver(forgetting_ids)
def forget_links(runs: QuerySet[Run], **_: Any) -> None:
    theirs = runs.filter(
        recruiter=ByInvitation.name, study=OuterRef("study"), recruiter_id=OuterRef("name")
    )
    Expert.objects.filter(Exists(theirs)).update(key="")


@receiver(editing)
def check_edit(study: Study, design: Design, banks: Banks, **_: Any) -> None:
    if _has_begun(study):
        from participants.panel.changes import refuse_what_spoils

        refuse_what_spoils(study, design, banks)


@receiver(going_live)
def follow_edit(study: Study, version: Version, **_: Any) -> None:
    if _has_begun(study):
        from participants.panel.changes import change_version

        change_version(study, version)
    if panel := panel_of(design_of(version.pk)):
        # A name that is dropped loses its link, so that it can't come back to life with the name.
        Expert.objects.filter(study=study).exclude(name__in=panel.experts).delete()
        named = (Expert(study=study, name=name, key=new_secret()) for name in panel.experts)
        Expert.objects.bulk_create(named, ignore_conflicts=True)


def _has_begun(study: Study) -> bool:
    if not (study.version_id and panel_of(design_of(study.version_id))):
        return False
    return study.runs.filter(source=Source.LIVE, recruiter=ByInvitation.name).exists()
