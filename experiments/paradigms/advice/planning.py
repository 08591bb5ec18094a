"""Deal one participant's trials."""

from collections.abc import Mapping, Sequence
from random import Random
from string import ascii_uppercase

from experiments.advisers.base import Advice
from experiments.paradigms.advice.clips import clip_of
from experiments.paradigms.advice.columns import kept_columns
from experiments.paradigms.advice.explaining import pick_explanations
from experiments.paradigms.advice.offering.planning import kind_of, with_occasions
from experiments.paradigms.advice.profile import profile_of
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import AnswerType, Persona, Stimulus, Trial, image_address
from experiments.paradigms.draw import Draw
from stimuli.figures import Figures
from stimuli.items import Item

CHECK_OPTIONS = {"A": "17", "B": "42", "C": "68", "D": "93"}  # digits need no translation


def plan_trials(settings: AdviceSettings, draw: Draw) -> list[Trial]:
    if settings.dots:
        items = [settings.dots.item(draw.rng) for _ in range(settings.trials or 0)]
    else:
        items = settings.deal(draw)
    variants = draw.deal_variants(len(items))
    own: list[AdviceSettings] = [draw.variants[variant] for variant in variants]
    advice = _advise(items, own, draw)
    figures = Figures(draw.banks.get(settings.bank or "", []))
    trials = [
        _trial(item, its_settings, its_advice, variant, draw, figures)
        for item, its_settings, its_advice, variant in zip(
            items, own, advice, variants, strict=True
        )
    ]
    trials = [
        trial.model_copy(update={"asks": _asks(its_settings, number)})
        if its_settings.ask
        else trial
        for number, (trial, its_settings) in enumerate(zip(trials, own, strict=True), start=1)
    ]
    trials = list(with_occasions(trials, draw))
    for place in reversed(_spread(settings.attention_checks, len(trials), draw.rng)):
        trials.insert(place, draw.rng.choice(attention_checks(settings)))
    return trials


def _asks(settings: AdviceSettings, number: int) -> list[int]:
    return [place for place, ask in enumerate(settings.ask) if number % ask.every == 0]


def _advise(
    items: Sequence[Item], own: Sequence[AdviceSettings], draw: Draw
) -> list[dict[str, Advice]]:
    """Each adviser gets all of its trials at once, so that it can place its errors."""
    advice: list[dict[str, Advice]] = [{} for _ in items]
    for key in dict.fromkeys(key for settings in own for key in settings.adviser):
        places = [place for place, settings in enumerate(own) if key in settings.adviser]
        given = draw.adviser(key).advise([items[place] for place in places], draw.rng)
        for place, its_advice in zip(places, given, strict=True):
            advice[place][key] = its_advice
    return advice


def _trial(
    item: Item,
    settings: AdviceSettings,
    advice: dict[str, Advice],
    variant: int,
    draw: Draw,
    figures: Figures,
) -> Trial:
    order = list(item.options)
    if settings.shuffle_options:
        draw.rng.shuffle(order)
    relettered = bool(settings.shuffle_options or settings.dots)
    shown = dict(zip(order, ascii_uppercase if relettered else order, strict=False))

    # Advisers keep their places for one participant, and take turns between participants.
    listed = list(dict.fromkeys(settings.adviser))
    keys = [listed[(place + draw.counterbalance) % len(listed)] for place in range(len(listed))]
    advisers = [draw.adviser(key) for key in keys]
    explanations = [
        pick_explanations(settings, adviser.version_of(item), advice[key], shown)
        for key, adviser in zip(keys, advisers, strict=True)
    ]
    return Trial(
        stimulus=stimulus_of(settings, item, shown, figures),
        truth=shown.get(item.answer, item.answer),
        accepted=item.accepted,
        item=item.id,
        topic=item.topic,
        item_columns=kept_columns(settings, item),
        bank_keys={letter: key for key, letter in shown.items()} if relettered else {},
        rated_option=shown.get(settings.confidence_class or ""),
        personas=[
            Persona(name=each.name, stated_accuracy=each.stated_accuracy) for each in advisers
        ],
        adviser_keys=keys,
        advice=[_as_shown(advice[key], shown) for key in keys],
        explanations=explanations if any(explanations) else [],
        kind=kind_of(settings, item),
        variant=variant,
    )


def stimulus_of(
    settings: AdviceSettings, item: Item, shown: Mapping[str, str], figures: Figures
) -> Stimulus:
    """`shown` has the item's keys in the order shown, each with the key that it is shown under."""
    colours = settings.dots.colours if settings.dots else {}
    return Stimulus(
        question=item.question,
        options={letter: item.options[key] for key, letter in shown.items()},
        answer_type=answer_type(settings, item),
        unit=item.column("unit") if settings.estimates else "",
        image=image_address(item),
        image_alt=item.image_alt,
        swatches={shown[name]: colour for name, colour in colours.items()},
        profile=profile_of(settings, item, figures),
        clip=clip_of(settings, item),
    )


def _as_shown(advice: Advice, shown: dict[str, str]) -> Advice:
    shares = advice.distribution and {shown[key]: p for key, p in advice.distribution.items()}
    answer = shown.get(advice.answer, advice.answer)
    replies = {shown[first]: shown[reply] for first, reply in advice.replies.items()}
    return advice.model_copy(update={"answer": answer, "distribution": shares, "replies": replies})


def answer_type(settings: AdviceSettings, item: Item) -> AnswerType:
    return "number" if settings.estimates else "choice" if item.options else "text"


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
