"""Pictures of what advisers will say, for `admin/experiments/portraits.html`.

Each is drawn from the adviser's own `advise`, so a lab's own kind has one too.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from experiments.advisers.base import Adviser
from experiments.advisers.estimator import Estimator
from experiments.advisers.recorded import Recorded
from experiments.declare import BadSetting
from experiments.portraits.choices import Choices, draw_choices
from experiments.portraits.draws import DRAWS, EvenRandom, choice_questions, number_questions
from experiments.portraits.estimates import Estimates, draw_estimates
from experiments.portraits.reactions import describe_reactions

MOST_PICTURES = 6


@dataclass(frozen=True)
class Portrait:
    """One of two kinds of picture, or else the reason for having none."""

    conditions: tuple[str, ...] = ()
    """Those that it stands for. Empty if that is all of them."""
    choices: Choices | None = None
    estimates: Estimates | None = None
    recorded: bool = False
    columns: str | None = None
    """Whose a recorded adviser reads, where its bank holds several."""
    note: str = ""
    draws: int = DRAWS


@dataclass(frozen=True)
class _Behaviour:
    """Equal for advisers that differ only in what participants are told about them."""

    kind: type[Adviser]
    settings: str
    adviser: Adviser = field(compare=False)


def portraits(advisers: Mapping[str, Adviser]) -> list[Portrait]:
    """Takes one adviser as each condition has it, by the condition's name."""
    alike = defaultdict(list)
    for condition, adviser in advisers.items():
        settings = adviser.model_dump_json(exclude={"name", "stated_accuracy"})
        alike[_Behaviour(type(adviser), settings, adviser)].append(condition)
    groups = list(alike.items())
    drawn = [
        replace(_portrait(behaviour), conditions=tuple(names) if len(groups) > 1 else ())
        for behaviour, names in groups[:MOST_PICTURES]
    ]
    if rest := tuple(name for _, names in groups[MOST_PICTURES:] for name in names):
        drawn.append(Portrait(rest, note=f"Only the first {MOST_PICTURES} are drawn."))
    return drawn


@lru_cache(maxsize=256)
def _portrait(behaviour: _Behaviour) -> Portrait:
    adviser = behaviour.adviser
    if isinstance(adviser, Recorded):
        return Portrait(recorded=True, columns=adviser.columns)
    if adviser.named_items():
        return Portrait(
            note="There is no picture, since its advice depends on which of the items that you "
            "named a participant meets."
        )
    try:
        return _draw(adviser)
    except BadSetting as refusal:
        return Portrait(note=f"It can't advise on the made-up questions for a picture: {refusal}")
    except (ArithmeticError, LookupError, ValueError):
        return Portrait(note="Its advice can't be drawn with these settings.")


def _draw(adviser: Adviser) -> Portrait:
    """On questions with options or, if it refuses those, on numbers."""
    try:
        items = choice_questions()
        advice = adviser.advise(items, EvenRandom())
        if any(given.replies for given in advice):
            return Portrait(note=describe_reactions(items, advice))
        return Portrait(choices=draw_choices(items, advice))
    except BadSetting:
        items = number_questions()
        advice = adviser.advise(items, EvenRandom())
    absolute = isinstance(adviser, Estimator) and adviser.scale == "absolute"
    return Portrait(estimates=draw_estimates(items, advice, relative=not absolute))
