"""A study with an expert panel has one step that labels, which all its experts meet alike."""

from collections.abc import Iterator, Mapping

from experiments.paradigms.expert_labels.asking import STAND_IN_ITEMS
from experiments.paradigms.expert_labels.settings import PanelSettings
from experiments.studyfile.design import Condition, Design, Step

MINUTES_IN_A_DAY = 24 * 60


def is_panel(step: Step) -> bool:
    return isinstance(step.paradigm.settings, PanelSettings)


def panel_of(design: Design) -> PanelSettings | None:
    return next((step.paradigm.settings for step in design.steps if is_panel(step)), None)


def is_only_a_panel(design: Design) -> bool:
    """Whether its trials are all labels, which no metric of advice or accuracy applies to."""
    return bool(panel_of(design)) and all(is_panel(s) for s in design.steps if s.has_trials)


def role_in(design: Design) -> str:
    """What to call someone who takes part."""
    return "expert" if panel_of(design) else "participant"


def with_panel_settings(design: Design, settings: Mapping[str, float]) -> Design:
    if not settings:
        return design
    data = design.model_dump(mode="json")
    for step, written in zip(design.steps, data["conditions"][0]["steps"], strict=True):
        for variant in written["variants"] if is_panel(step) else ():
            variant["settings"] |= settings
    return Design.model_validate(data)


def about_workload(panel: PanelSettings) -> str:
    """Why a simulated expert's time is no guide to a real one's."""
    return (
        f"A simulated expert labels the whole bank, up to {STAND_IN_ITEMS} items. A real one "
        f"labels the {panel.warm_up:,} of the warm-up and then as many as the panel needs, which "
        "may be few or all."
    )


def panel_problems(design: Design, condition: Condition) -> Iterator[tuple[Step, str]]:
    for number, step in enumerate(filter(is_panel, condition.steps)):
        if len(design.conditions) > 1:
            yield (
                step,
                "a panel's experts all label under the same terms, so the study can have only one "
                "condition. Remove `factors` and `conditions`, or make a study for each panel.",
            )
        if number or step.within:
            yield step, "a study can have only one panel. Keep one such step, in no loop."
        if step.when:
            yield step, "every expert must reach this step, or the panel waits. Remove `when`."


def panel_cautions(design: Design, participants_as_written: int) -> Iterator[str]:
    if not (panel := panel_of(design)):
        return
    if participants_as_written != (count := len(panel.experts)):
        yield (
            f"`participants` is {participants_as_written:,}, and the panel has {count} experts, "
            f"who are the only ones to take part. So it counts as {count}."
        )
    if design.recruiter:
        yield "A panel's experts come by links of their own, and nobody else. Remove `recruiter`."
    if design.idle_minutes < MINUTES_IN_A_DAY:
        yield (
            f"`idle_minutes` is {design.idle_minutes}, so an expert who stops for longer is shown "
            "as expired until they come back. Raise it, such as to 20160 for two weeks."
        )
