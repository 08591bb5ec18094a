"""What a researcher should settle before a board sees the packet."""

from collections.abc import Callable, Iterable, Iterator

from analysis.documents.ethics.audience import Seat, audience
from analysis.documents.ethics.deception import Disclosures
from analysis.documents.ethics.overview import Time
from analysis.documents.ethics.pay import is_below_minimum
from analysis.rehearsal.costs import Pay
from experiments.paradigms.reading import Debrief
from experiments.studyfile.design import Condition, Design
from experiments.studyfile.panels import panel_of
from participants import launch_ethics as ethics
from participants.assistant.launching import consent_tells_of_messages
from participants.launch_promises import terms


def to_settle(design: Design, found: Disclosures, pay: Pay, time: Time) -> Iterator[str]:
    def say(
        text: str, test: Callable[[Condition], object], among: Iterable[Condition]
    ) -> list[str]:
        if not (seats := {Seat(each.name) for each in among if test(each)}):
            return []
        who = audience(design, seats)
        return [text.format(where=f" ({who})" if who else "")]

    everyone, misled = design.conditions, found.misled
    yield from say(
        "Nobody is asked for consent{where}. Make it the first step.",
        lambda each: not ethics.asks_consent(each),
        everyone,
    )
    yield from say(
        "The consent is still a preset's sample wording{where}. Write your own.",
        ethics.has_preset_consent,
        everyone,
    )
    yield from say(
        "The consent doesn't seem to say that messages go to a language model{where}.",
        lambda each: each.providers and not consent_tells_of_messages(each),
        everyone,
    )
    if not design.contact:
        yield "Participants have nobody to write to. Fill in Contact, in the study's settings."
    yield from say(
        "People may be misled, and there is no debrief{where}. Add one as the last step.",
        lambda each: not _has_debrief(each),
        misled,
    )
    yield from say(
        "People may be misled, and some answers skip the debrief{where}. Remove its “when”.",
        lambda each: _has_debrief(each) and not ethics.debriefs_everyone(each),
        misled,
    )
    yield from say(
        "People may be misled, and the debrief is still a preset's, which doesn't say so{where}.",
        lambda each: ethics.deceptions(each) and ethics.has_honest_presets_debrief(each),
        misled,
    )
    for fact, who in found.untrue:
        where = f" ({who})" if who else ""
        yield f"An accuracy is untrue{where}. {fact} Correct it, or own up to it in the debrief."
    if pay.base is None and design.recruiter != "sona":
        yield (
            "No base pay is set. Set it on the Pay tab of the admin (relylab serve), or tell the "
            "board how people are paid."
        )
    if is_below_minimum(pay, time):
        yield "At the expected time, the base pay is below Prolific's hourly minimum."
    if terms(design).doubtful:
        yield (
            "A text names an amount that no rule of pay has. The Launch tab of the admin "
            "(relylab serve) marks it."
        )
    if panel_of(design):
        yield "An expert's time depends on the bank's size. Tell the board how long all would take."
    elif time.is_simulated:
        yield (
            "The expected time is only simulated. Time a whole run, from the Preview tab of the "
            "admin (relylab serve)."
        )


def _has_debrief(condition: Condition) -> bool:
    return any(isinstance(step.paradigm, Debrief) for step in condition.steps)
