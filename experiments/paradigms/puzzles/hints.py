"""The AI: what it reveals, and what that costs."""

from decimal import Decimal
from random import Random

from experiments.paradigms.base import InvalidAction, Json
from experiments.paradigms.puzzles.settings import PuzzleSettings
from experiments.paradigms.puzzles.trial import Work
from stimuli.puzzles.clues import OBJECTS


def can_ask(settings: PuzzleSettings, work: Work) -> bool:
    within_limit = settings.request_limit is None or work.requests < settings.request_limit
    return within_limit and not work.done and bool(_unrevealed(work))


def ask(settings: PuzzleSettings, work: Work, solution: str, rng: Random, seconds: float) -> Work:
    if not can_ask(settings, work):
        raise InvalidAction("The AI can't help any more with this puzzle.")
    pool = list(OBJECTS) if settings.repeat_hints else _unrevealed(work)
    revealed = rng.sample(pool, min(settings.objects_per_request, len(pool)))
    hints = [(each, solution.index(each) + 1) for each in revealed]
    if settings.hints_move_objects:
        for each, position in hints:
            work = work.with_object_at(each, position)
    return work.changed(
        requests=work.requests + 1,
        hints=work.hints + hints,
        just_asked=True,
        first_request_seconds=work.first_request_seconds if work.requests else seconds,
    )


def price(settings: PuzzleSettings) -> Decimal:
    return Decimal(0) if settings.practice else settings.request_cost


def charged(settings: PuzzleSettings, work: Work, *, solved: bool) -> Decimal:
    is_due = solved or settings.charge == "always"
    return work.requests * price(settings) if is_due else Decimal(0)


def view(settings: PuzzleSettings, work: Work) -> Json:
    return {
        "can_ask": can_ask(settings, work),
        "objects": settings.objects_per_request,
        "cost": float(price(settings)),
        "charge": settings.charge,
        "requests": work.requests,
        "just_asked": work.just_asked,
        "total_cost": float(work.requests * price(settings)),
        "hints": [{"object": each, "position": position} for each, position in work.hints],
    }


def _unrevealed(work: Work) -> list[str]:
    return [each for each in OBJECTS if each not in dict(work.hints)]
