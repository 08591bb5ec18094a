"""A withdrawal or an edit, in the middle of a panel."""

from django.utils import timezone

from experiments.models import Study, Version
from experiments.paradigms.draw import Banks
from experiments.studyfile.design import Design
from experiments.studyfile.panels import is_panel
from experiments.versions import banks_of, design_of
from participants.models import Run, Source
from participants.panel import fitting, jobs
from participants.panel.brief import brief_of
from participants.panel.models import Case, Panel, Question, Seat
from participants.panel.roster import members_of
from relylab.errors import UserError

FIXED = {"experts": "the list of experts", "bank": "the bank", "warm_up": "the warm-up"}


def erase_expert(run: Run) -> None:
    """Through the fit, their labels are in every estimate. So all go, and are made again."""
    if run.source == Source.LIVE:
        panel_id = Panel.objects.live(run.study).pk
    else:
        panel_id = Seat.objects.get(run=run).panel_id
    panel, now = Panel.objects.locked().get(pk=panel_id), timezone.now()
    for member in members_of(panel, now):
        if member.seat.run_id == run.pk:
            # The seat keeps the bare run, which is about to lose the name that ties the two.
            seat = Seat(pk=member.seat.pk, panel=panel, place=member.place, run=run)
            seat.save()
            seat.questions.all().delete()
    Question.objects.filter(seat__panel=panel).update(certainty=None)
    panel.cases.update(
        state=Case.State.BEST_AVAILABLE,
        stale=True,
        fit=None,
        certainty=None,
        consensus=[],
        unasked={},
    )

    panel.fit, panel.fit_digest, panel.fit_items, panel.fit_experts = {}, "", 0, 0
    panel.fit_number = panel.fits_asked  # so that one which is under way is never stored
    jobs.refit_panel.enqueue(run.study, panel=panel.pk, number=panel.ask_for_a_fit(now))
    panel.save()


def change_version(study: Study, version: Version) -> None:
    """For a study that an expert has begun."""
    if (old := study.version) is None or old == version:
        return
    refuse_what_spoils(study, design_of(version.pk), banks_of(version.pk))
    panel = Panel.objects.locked().get(pk=Panel.objects.live(study).pk)
    panel.version = version
    panel.save()
    if brief_of(old.pk).settings.error_rate != brief_of(version.pk).settings.error_rate:
        fitting.doubt_estimates(panel)
        jobs.tend_panel.enqueue(study, panel=panel.pk)


def refuse_what_spoils(study: Study, design: Design, banks: Banks) -> None:
    """For a study that an expert has begun. Items are compared only if `banks` has them."""
    if changed := _changes(str(study.version_id), design, banks):
        raise UserError(
            f"Experts have begun, so this can't change now: {', '.join(changed)}. Their labels, "
            "and what the model has learned, rest on it. Undo that, or copy the study to start a "
            "new panel. The error rate and the time until absence can change at any point."
        )


def _changes(version: str, design: Design, banks: Banks) -> list[str]:
    if (step := next(filter(is_panel, design.steps), None)) is None:
        return ["the panel's step"]
    before, after = brief_of(version), step.paradigm.settings
    changed = [
        words
        for name, words in FIXED.items()
        if getattr(before.settings, name) != getattr(after, name)
    ]
    bank = before.settings.bank
    if bank == after.bank and bank in banks and list(banks[bank]) != list(banks_of(version)[bank]):
        changed.append(f"the items of the bank '{bank}'")
    return changed + (["the name of the panel's step"] if before.step != step.name else [])
