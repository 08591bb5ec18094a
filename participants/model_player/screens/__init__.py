"""Screens in words: the counterpart, for a model, of each paradigm's script."""

from collections.abc import Callable
from random import Random

from experiments import registry
from experiments.in_words import Gettext, Telling
from experiments.paradigms.advice import AdviceTrials
from experiments.paradigms.base import AnyParadigm, Json
from experiments.paradigms.certainty import CertaintyRatings
from experiments.paradigms.comprehension import Comprehension
from experiments.paradigms.consent import Consent
from experiments.paradigms.draw import Banks, Draw
from experiments.paradigms.expert_labels import ExpertLabels
from experiments.paradigms.games.paradigm import GameParadigm
from experiments.paradigms.handover import Handover
from experiments.paradigms.puzzles import Puzzles
from experiments.paradigms.reading import Page
from experiments.paradigms.rest import Break
from experiments.paradigms.screening import Screening
from experiments.paradigms.survey import Survey
from experiments.paradigms.waiting_room import WaitingRoom
from experiments.studyfile.design import Design
from participants.model_player.screens import advice, certainty, pages, puzzles
from relylab.errors import UserError

Teller = Callable[[Json, Gettext], Telling]

BUILT_IN: dict[type, Teller] = {
    AdviceTrials: advice.tell,
    Break: pages.rest,
    CertaintyRatings: certainty.tell,
    Comprehension: pages.comprehension,
    Consent: pages.consent,
    Page: pages.reading,
    Puzzles: puzzles.tell,
    Screening: pages.survey,
    Survey: pages.survey,
}


def teller_of(step_type: str) -> Teller | None:
    """A lab's paradigm has an `in_words` of its own, or is told as the one that it extends."""
    paradigm = registry.paradigms()[step_type]
    inherited = next((BUILT_IN[base] for base in paradigm.__mro__ if base in BUILT_IN), None)
    return getattr(paradigm, "in_words", inherited)


def refuse_unless_text(design: Design, banks: Banks) -> None:
    problems = [
        f"The step '{step.name}' {obstacle}."
        for step in design.steps
        for paradigm in step.paradigms
        if (obstacle := _obstacle(step.type, paradigm, banks))
    ]
    if problems:
        raise UserError(
            "A language model can play only what can be put in words. To pilot the rest, let it "
            "play a copy of the study without these steps.",
            list(dict.fromkeys(problems)),
        )


def _obstacle(step_type: str, paradigm: AnyParadigm, banks: Banks) -> str | None:
    if isinstance(paradigm, Handover):
        return "leads to a survey on another site"
    if isinstance(paradigm, GameParadigm | WaitingRoom):
        return "is part of a live game"
    if isinstance(paradigm, ExpertLabels):
        return "is a panel of named experts, where a model can only be the bank's classifier"
    if teller_of(step_type) is None:
        return f"is of the type '{step_type}', whose paradigm has no `in_words`"
    if not isinstance(paradigm, AdviceTrials):
        return None
    if paradigm.settings.dots:
        return "shows dots"
    items = paradigm.settings.candidates(Draw(Random(0), banks, {}))
    if any(item.clip for item in items):
        return "plays recordings"
    return "shows pictures" if any(item.image for item in items) else None
