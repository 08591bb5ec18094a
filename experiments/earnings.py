"""What a study's steps pay, and what its texts say that they pay."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from typing import Any, NamedTuple

from experiments.declare import Model, is_markdown
from experiments.paradigms.advice.incentives import Payoff, Result
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.base import AnyParadigm
from experiments.paradigms.games.paradigm import GameParadigm
from experiments.paradigms.puzzles.settings import PuzzleSettings
from experiments.studyfile.check import written_name
from experiments.studyfile.design import Condition, Design, Step

ABOUT_PAY = re.compile(
    r"[$£€¥₹]|奖金|奖励|积分|得分|\b(points?|(?<!per )cents?|pence|penny|\d+p|dollars?|pounds?"
    r"|euros?|money|bonus\w*|earn\w*|rewards?|paid|pays?(?! (\w+ )?attention)|payments?|costs?"
    r"|USD|GBP|EUR|punkte?n?|puntos?|c[eé]ntimos?|centavos?|centimes?|bono|bonificación"
    r"|(?<=\.)bands)\b",
    re.IGNORECASE,
)
SENTENCE_BREAK = re.compile(r"\n\s*(?:\n|[-*+|#]+ |\d+\. )|(?<=[.!?])\s+|(?<=[。\uff01\uff1f])")
HOLDING_QUESTIONS = ("questions", "ask", "ask_at_end")


class Earning(NamedTuple):
    points: Decimal
    when: str
    """Words that follow the amount."""


def earnings(settings: Model) -> tuple[Earning, ...]:
    if getattr(settings, "practice", False):
        return ()
    if isinstance(settings, AdviceSettings):
        return tuple(_of_trials(settings))
    if isinstance(settings, PuzzleSettings):
        return tuple(_of_puzzles(settings))
    # A lab's own paradigm, whose rules only its code knows.
    points = getattr(settings, "points", None)
    known = isinstance(points, Decimal | int | float)
    return (Earning(Decimal(str(points)), "by the step's own rules"),) if known else ()


def earnings_in(paradigm: AnyParadigm) -> tuple[Earning, ...]:
    """`earnings`, also for a game, which states its own."""
    if not isinstance(paradigm, GameParadigm):
        return earnings(paradigm.settings)
    rule = paradigm.earning()
    return (Earning(*rule),) if rule else ()


def pay_differs(old: Design, new: Design) -> bool:
    """Renaming, moving or copying a step changes nothing, and nor does one more like condition."""
    before, after = ({c.name: _rules(c) for c in each.conditions} for each in (old, new))
    return (
        old.bonus != new.bonus
        or set(before.values()) != set(after.values())
        or any(before[name] != after[name] for name in before.keys() & after.keys())
    )


def promises(design: Design) -> dict[str, list[str]]:
    """By step, the sentences that mention points or money, in any condition."""
    found: dict[str, dict[str, None]] = {}
    for step in design.steps:
        for sentence in filter(ABOUT_PAY.search, sentences_of(step)):
            found.setdefault(written_name(step), {})[sentence] = None
    return {name: list(sentences) for name, sentences in found.items()}


def sentences_of(step: Step) -> Iterator[str]:
    """Those of its texts and questions."""
    return (sentence for text in _texts(step) for sentence in _sentences(text))


def paragraphs_of(step: Step) -> Iterator[str]:
    """The same texts. A list is one paragraph."""
    paragraphs = (each for text in _texts(step) for each in re.split(r"\n\s*\n", text))
    return (" ".join(each.replace("**", "").split()) for each in paragraphs)


def _of_trials(settings: AdviceSettings) -> Iterator[Earning]:
    if settings.flow == "watch":
        return
    for place, payoff in enumerate(settings.payoffs):
        yield Earning(payoff.points, f"{'otherwise, ' if place else ''}{_case(payoff)}")
    if not _only_payoffs_count(settings):
        for points, when in _usual(settings):
            yield Earning(points, f"{'otherwise, ' if settings.payoffs else ''}{when}")
    if settings.flow == "on_request" and settings.request_cost:
        yield Earning(-settings.request_cost, "for each request for advice")
    if settings.assistant and settings.assistant.cost:
        yield Earning(-settings.assistant.cost, "for each message that the assistant replies to")


def _usual(settings: AdviceSettings) -> Iterator[Earning]:
    points = settings.points
    if settings.bands:
        unit = "%" if settings.bands_in == "percent" else ""
        for distance, worth in sorted(settings.bands.items()):
            yield Earning(worth, f"for an estimate within {distance:.15g}{unit} of the truth")
    elif not settings.scores_answer:
        graded = "at most, for the stated chance that the advice is right, by the quadratic rule"
        yield Earning(points, "for a right verdict" if settings.judge == "verdict" else graded)
    else:
        right = "a right answer"
        if settings.estimates:
            right = f"an estimate within {settings.tolerance * 100:g}% of the truth"
        if settings.scoring == "quadratic":
            yield Earning(points, f"at most: half for {right}, and half for apt confidence")
        else:
            yield Earning(points, f"for {right}")


def _only_payoffs_count(settings: AdviceSettings) -> bool:
    """Without bands, the usual scoring pays only for right answers."""
    either = (True, False)
    facts = product(either if settings.bands else [True], either, either)
    return all(settings.payoff(Result(set(), set(), *each)) is not None for each in facts)


def _case(payoff: Payoff) -> str:
    def either(value: bool | None, yes: str, no: str) -> str | None:
        return None if value is None else yes if value else no

    tests = [
        payoff.truth and f"the right answer is “{payoff.truth}”",
        payoff.answer and f"they answer “{payoff.answer}”",
        either(payoff.right, "they are right", "they are not right"),
        either(payoff.followed, "they agree with the adviser", "they differ from the adviser"),
        either(payoff.delegated, "the adviser answers for them", "they answer for themselves"),
    ]
    return f"if {' and '.join(filter(None, tests))}" if any(tests) else "for any trial"


def _of_puzzles(settings: PuzzleSettings) -> Iterator[Earning]:
    yield Earning(settings.points, "for a solved puzzle")
    if settings.ai and settings.request_cost:
        only = ", if the puzzle is then solved" if settings.charge == "if_solved" else ""
        yield Earning(-settings.request_cost, f"for each request to the AI{only}")


def _rules(condition: Condition) -> frozenset[tuple[Earning, ...]]:
    paradigms = (paradigm for step in condition.steps for paradigm in step.paradigms)
    return frozenset(filter(None, map(earnings_in, paradigms)))


def _texts(step: Step) -> Iterator[str]:
    for key, field in step.paradigm.Settings.model_fields.items():
        if is_markdown(field) or key in HOLDING_QUESTIONS:
            yield from _strings([variant.settings.get(key) for variant in step.variants])


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _strings(each)
    elif isinstance(value, dict):
        yield from _strings([each for key, each in value.items() if key != "name"])


def _sentences(markdown: str) -> Iterator[str]:
    for sentence in SENTENCE_BREAK.split(f"\n{markdown}".replace("**", "")):
        yield " ".join(sentence.split()).removeprefix("- ")
