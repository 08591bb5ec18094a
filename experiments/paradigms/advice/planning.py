"""Deal one participant's trials, and find what would stop that."""

from collections.abc import Sequence
from random import Random

from experiments.advisers.base import Advice
from experiments.declare import BadSetting
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import Stimulus, Trial
from experiments.paradigms.draw import Draw
from stimuli.items import Item

CHECK_OPTIONS = {"A": "17", "B": "42", "C": "68", "D": "93"}  # digits need no translation


def plan_trials(settings: AdviceSettings, draw: Draw) -> list[Trial]:
    items = draw.take(settings.bank, settings.trials, settings.sampling)
    adviser = draw.adviser(settings.adviser) if settings.adviser else None
    advice: Sequence[Advice | None] = (
        adviser.advise(items, draw.rng) if adviser else [None] * len(items)
    )
    trials = [
        Trial(
            stimulus=Stimulus.of(item),
            truth=item.answer,
            item=item.id,
            topic=item.topic,
            item_columns=item.extra,
            adviser_name=adviser.name if adviser else "",
            advice=its_advice,
        )
        for item, its_advice in zip(items, advice, strict=True)
    ]
    for place in reversed(_spread(settings.attention_checks, len(trials), draw.rng)):
        trials.insert(place, draw.rng.choice(attention_checks(settings)))
    return trials


def _spread(count: int, trials: int, rng: Random) -> list[int]:
    """One place in each equal stretch of the block, and none before the first trial."""
    return [1 + int((stretch + rng.random()) * trials / count) for stretch in range(count)]


def attention_checks(settings: AdviceSettings) -> list[Trial]:
    return [
        Trial(
            stimulus=Stimulus(
                question=settings.attention_question.replace("{answer}", text),
                options=CHECK_OPTIONS,
            ),
            truth=key,
            item="attention-check",
            attention=True,
        )
        for key, text in CHECK_OPTIONS.items()
    ]


def check_bank(settings: AdviceSettings, draw: Draw) -> None:
    """Any item may be dealt to somebody, so every item must fit the settings."""
    items = draw.banks[settings.bank]
    for item in items:
        _check_options(settings, item)
    if settings.adviser is None:
        return

    advice = draw.adviser(settings.adviser).advise(items, draw.rng)
    if settings.flow == "never":
        return
    for item, given in zip(items, advice, strict=True):
        if settings.show_confidence != "none" and given.confidence is None:
            raise BadSetting(
                "show_confidence",
                f"the adviser has no confidence for item '{item.id}'. Add ai_confidence to the "
                f"bank '{settings.bank}', or set `show_confidence: none`.",
            )
    if settings.show_explanation and not any(given.explanation for given in advice):
        raise BadSetting(
            "show_explanation",
            "the adviser has no explanations. Use a recorded adviser on a bank with an "
            "explanation column, or remove this setting.",
        )


def _check_options(settings: AdviceSettings, item: Item) -> None:
    if len(item.options) < 2:
        raise BadSetting(
            "bank",
            f"item '{item.id}' has no options to choose from. Give the bank '{settings.bank}' "
            "option columns A, B and so on.",
        )
    rated = settings.scale.option
    if rated and not (len(item.options) == 2 and rated in item.options):
        raise BadSetting(
            "confidence_class",
            f"every item needs two options, one of them '{rated}', but item '{item.id}' has "
            f"{', '.join(item.options)}. Name one of two keys, or use another `confidence`.",
        )
