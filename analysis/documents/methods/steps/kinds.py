"""Which functions describe each paradigm."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from analysis.documents.methods.document import Blank
from analysis.documents.methods.facts import Fact
from analysis.documents.methods.steps import (
    advice,
    certainty,
    expert_labels,
    interception,
    pages,
    puzzles,
    token_game,
)
from analysis.documents.methods.steps.waiting_room import wait
from analysis.documents.methods.timeline import Scene
from analysis.documents.methods.words import quoted
from experiments.paradigms.advice import AdviceTrials
from experiments.paradigms.base import AnyParadigm
from experiments.paradigms.certainty import CertaintyRatings
from experiments.paradigms.comprehension import Comprehension
from experiments.paradigms.consent import Consent
from experiments.paradigms.expert_labels import ExpertLabels
from experiments.paradigms.handover import Handover
from experiments.paradigms.interception import Interception
from experiments.paradigms.puzzles import Puzzles
from experiments.paradigms.reading import Debrief, Instructions
from experiments.paradigms.rest import Break
from experiments.paradigms.screening import Screening
from experiments.paradigms.survey import Survey
from experiments.paradigms.token_game.paradigm import TokenRounds
from experiments.paradigms.waiting_room import WaitingRoom

Describe = Callable[[Scene], Iterable[Fact]]


def _nothing(scene: Scene) -> Iterable[Fact]:
    return ()


class Kind(NamedTuple):
    whole: Describe
    """The step as a whole, beginning with its `opening`."""
    trial: Describe | None = None
    """One of its trials. Of these facts, only those are told that set it apart from a like step."""
    ending: Describe = _nothing


SHIPPED: dict[type[AnyParadigm], Kind] = {
    AdviceTrials: Kind(advice.block, advice.trial, advice.ending),
    Puzzles: Kind(puzzles.block, puzzles.trial),
    CertaintyRatings: Kind(certainty.block, certainty.trial),
    ExpertLabels: Kind(expert_labels.panel),
    Interception: Kind(interception.block),
    TokenRounds: Kind(token_game.block),
    Consent: Kind(pages.consent),
    Instructions: Kind(pages.instructions),
    Debrief: Kind(pages.debrief),
    Break: Kind(pages.rest),
    Comprehension: Kind(pages.comprehension),
    Survey: Kind(pages.survey),
    Screening: Kind(pages.screening),
    Handover: Kind(pages.handover),
    WaitingRoom: Kind(wait),
}


def kind_of(scene: Scene) -> Kind:
    """A subclass of a shipped paradigm may do anything, so it counts as a lab's own."""
    return SHIPPED.get(type(scene.paradigm), Kind(_a_labs_own))


def _a_labs_own(scene: Scene) -> Iterator[Fact]:
    if described := scene.paradigm.described():
        yield pages.opening(described)
        return
    kind = quoted(scene.step.type)
    wanted = Blank(f"what participants did in the step of type {kind}")
    yield Fact(pages.OPENING, "participants", (f"completed a custom task of type {kind} ", wanted))
