"""What a finished trial's offer leaves behind: in its row, and for its policy."""

from experiments.paradigms.advice.answers import exported, is_right
from experiments.paradigms.advice.offering.deciding import Track
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import Standing
from experiments.paradigms.base import Json
from experiments.timing_policies.base import PastTrial


def offer_cells(course: Course, standing: Standing) -> Json:
    """`course` is the trial before its last action, and `standing` after."""
    settings, trial = course.settings, course.trial
    cells: Json = {"item_kind": trial.kind} if trial.kind else {}
    if trial.attention or not settings.has_offers:
        return cells
    if (settings.dismiss or settings.switch_off) and course.shows_help:
        cells["dismissed"] = standing.dismissed if standing.closed != "fault" else None
    if settings.switch_off:
        cells["ai_off"] = course.offer.blocked or course.turn.state.ai_off
    return course.offer.cells | cells


def track_after(course: Course, standing: Standing) -> Track:
    """`course` is the trial before its last action, and `standing` after."""
    settings, trial = course.settings, course.trial

    def label(answer: str | float) -> str:
        if not settings.estimates:
            return exported(trial, answer)
        return "close" if is_right(trial, answer, settings.tolerance) else "far"

    could_take = course.may_request or course.may_delegate
    offered = (course.shows_help or could_take or standing.dismissed) and standing.closed != "fault"
    passed_up = could_take and not standing.delegated
    is_optional = settings.flow in ("on_request", "delegation")
    is_advised = settings.flow != "never" and standing.has_advice_in(trial)
    last = PastTrial(
        kind=trial.kind,
        options=len(trial.stimulus.options),
        offered=offered,
        declined=offered and (standing.dismissed or passed_up),
        declinable=settings.dismiss or settings.switch_off or is_optional,
        truth=label(trial.truth),
        initial=label(standing.initial.answer) if standing.initial else None,
        advice=label(standing.advice_in(trial).answer) if is_advised else None,
        final=label(standing.final.answer) if standing.final else None,
    )
    return Track(memory=course.offer.memory, last=last)
