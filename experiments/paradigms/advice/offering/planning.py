"""What a policy is told of its block and its trials, and whether the bank can tell it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import fsum
from random import Random
from statistics import fmean

from experiments.advisers.base import Adviser
from experiments.declare import BadSetting
from experiments.paradigms.advice.incentives import is_within
from experiments.paradigms.advice.offering.deciding import Occasion
from experiments.paradigms.advice.offering.settings import USUAL_COLUMN
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import Trial
from experiments.paradigms.draw import Draw
from experiments.timing_policies.base import BlockOutline, spelled
from relylab.errors import suggest
from relylab.naming import kind_key
from relylab.tables import plain_name
from stimuli.items import Item
from stimuli.matching import match

MOST_KINDS = 50
MOST_TRIED = 400
"""The advice's accuracy is worked out for each run, so a large bank is sampled."""

Pool = Sequence[tuple[Item, float]]


def kind_of(settings: AdviceSettings, item: Item) -> str:
    if not settings.has_kinds:
        return ""
    column = settings.kind_column or USUAL_COLUMN
    return (item.topic if plain_name(column) == "topic" else item.column(column)).strip()


def with_occasions(trials: Sequence[Trial], draw: Draw) -> Iterator[Trial]:
    """The trials, each with what its policy will be told."""
    variants: Sequence[AdviceSettings] = draw.variants
    policies = [each.timing for each in variants]
    tracks = [policies.index(policies[trial.variant or 0]) for trial in trials]
    totals, numbers = Counter(tracks), Counter[int]()
    blocks: dict[int, BlockOutline] = {}
    for trial, track in zip(trials, tracks, strict=True):
        if (policy := policies[track]) is None:
            yield trial
            continue
        numbers[track] += 1
        memory = None
        if numbers[track] == 1:
            own = [each for each in variants if each.timing == policy]
            blocks[track] = outline(own, totals[track], draw)
            memory = policy.begin(blocks[track]).model_dump(mode="json")
        confidences = [each.confidence for each in trial.advice if each.confidence is not None]
        occasion = Occasion(
            track=track,
            number=numbers[track],
            total=totals[track],
            confidence=max(confidences, default=None),
            seed=draw.rng.getrandbits(48),
            memory=memory,
        )
        kind = spelled(trial.kind, blocks[track].kinds)
        yield trial.model_copy(update={"occasion": occasion, "kind": kind})


def outline(variants: Sequence[AdviceSettings], trials: int, draw: Draw) -> BlockOutline:
    """It rests on the bank and not on what was dealt, so that one solution serves everyone."""
    settings = variants[0]
    if settings.dots:
        rng = Random(0)
        pool: Pool = [(settings.dots.item(rng), 1 / MOST_TRIED) for _ in range(MOST_TRIED)]
    else:
        pool = list(settings.shares(draw))
    kinds: dict[str, list[float]] = {}
    spellings: dict[str, str] = {}  # ways of typing a kind are one, under the bank's first
    for item, share in pool:
        kind = kind_of(settings, item)
        kinds.setdefault(spellings.setdefault(kind_key(kind), kind), []).append(share)
    if len(kinds) > MOST_KINDS:
        raise BadSetting(
            "kind_column",
            f"the column '{settings.kind_column or USUAL_COLUMN}' gives {len(kinds):,} kinds of "
            f"item, and the limit is {MOST_KINDS}. Set `kind_column` to one that groups the items.",
        )

    @cache
    def advice_accuracy() -> float | None:
        advising = [(each, draw.adviser(key)) for each in variants for key in each.adviser]
        return round(fmean(_accuracy(*each, pool) for each in advising), 4) if advising else None

    shares = {kind: round(fsum(kinds[kind]), 12) for kind in sorted(kinds)}
    return BlockOutline(trials, shares, advice_accuracy)


def _accuracy(settings: AdviceSettings, adviser: Adviser, pool: Pool) -> float:
    if (stated := adviser.chance_right(0, 1)) is not None:
        return stated
    rng = Random(0)
    items, shares = zip(*rng.sample(pool, min(len(pool), MOST_TRIED)), strict=True)
    advised = zip(items, adviser.advise(items, rng), strict=True)
    return fmean([_is_right(settings, item, advice.answer) for item, advice in advised], shares)


def _is_right(settings: AdviceSettings, item: Item, answer: str) -> bool:
    if settings.estimates:
        truth = float(item.answer)
        return is_within(float(answer), truth, settings.tolerance * abs(truth))
    if item.options:
        return answer == item.answer
    return match(answer, [item.answer, *item.accepted]) == "right"


def check_offers(settings: AdviceSettings, items: Sequence[Item], draw: Draw) -> None:
    if settings.kind_column and items:
        _check_kind_column(settings.kind_column, draw.banks[settings.bank or ""])
    if not (settings.timing and items):
        return
    for key in settings.adviser if "confidence" in settings.timing.needs else []:
        for item, advice in zip(items, draw.adviser(key).advise(items, Random(0)), strict=True):
            if advice.confidence is None:
                raise BadSetting(
                    "timing",
                    f"this policy goes by the adviser's confidence, and it has none for item "
                    f"'{item.id}'. Add ai_confidence to the bank, or choose another policy.",
                )
    settings.timing.begin(outline([settings], settings.trial_count, draw))


def offer_cautions(settings: AdviceSettings, draw: Draw) -> Iterator[BadSetting]:
    if settings.timing:
        yield from settings.timing.cautions(outline([settings], settings.trial_count, draw))


def _check_kind_column(column: str, bank: Sequence[Item]) -> None:
    known = list(dict.fromkeys(["topic", *(name for item in bank for name in item.extra)]))
    if plain_name(column) not in map(plain_name, known):
        raise BadSetting(
            "kind_column",
            f"the bank has no column '{column}' to give an item's kind. {suggest(column, known)}",
        )
    if plain_name(column) != USUAL_COLUMN and USUAL_COLUMN in map(plain_name, known):
        raise BadSetting(
            "kind_column",
            f"the bank also has a column '{USUAL_COLUMN}', and both would be exported as "
            "item_kind. Rename that column, or remove this setting to use it.",
        )
