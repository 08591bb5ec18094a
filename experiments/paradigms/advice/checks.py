"""Any item may be dealt to somebody, so every item and its advice must fit the settings."""

from collections.abc import Iterator
from math import isfinite

from experiments.advisers.base import Advice
from experiments.advisers.recorded import Recorded, adviser_cautions
from experiments.declare import BadSetting, Hazard
from experiments.paradigms.advice.clips import check_clips
from experiments.paradigms.advice.display import own_text, reasons
from experiments.paradigms.advice.explaining import check_explanations, explanation_cautions
from experiments.paradigms.advice.incentives import check_payoffs
from experiments.paradigms.advice.offering.planning import check_offers, offer_cautions
from experiments.paradigms.advice.profile import check_profile, profile_cautions
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.draw import Draw
from experiments.rules import as_number
from relylab.errors import suggest
from relylab.tables import plain_name
from stimuli.items import Item


def check_block(settings: AdviceSettings, draw: Draw) -> None:
    items = [settings.dots.item(draw.rng)] if settings.dots else settings.candidates(draw)
    for item in items:
        _check_item(settings, item)
    check_profile(settings, items)
    check_clips(settings, items)
    check_payoffs(settings, items, timed=settings.deadline_seconds is not None)
    for key in settings.adviser if items else []:
        _check_named_items(key, draw)
        advice = draw.adviser(key).advise(items, draw.rng)
        for item, given in zip(items, advice, strict=True):
            _check_advice(settings, item, given)
        if settings.may_show_advice:
            check_explanations(settings, list(map(draw.adviser(key).version_of, items)), advice)
        explains = settings.show_explanation and settings.may_show_advice
        if (
            explains
            and settings.wording == "none"
            and not any(reasons(settings, a) for a in advice)
        ):
            raise BadSetting(
                "show_explanation",
                "the adviser has no explanations. Use a recorded adviser on a bank with an "
                "explanation column, set a `wording`, or remove this setting.",
            )
    check_offers(settings, items, draw)


def cautions_for(settings: AdviceSettings, draw: Draw) -> Iterator[BadSetting]:
    for name in ("request_cost", "request_budget"):
        if getattr(settings, name) and settings.flow != "on_request":
            yield BadSetting(name, f"`{name}` does nothing without `flow: on_request`.")
    if not settings.single_out_answer and settings.wording == "none":
        yield BadSetting("single_out_answer", "with no `wording`, the answer is still singled out.")
    if settings.bound_by and settings.flow != "bound":
        yield BadSetting("bound_by", "`bound_by` does nothing without `flow: bound`.")
    if settings.flow == "watch" and not settings.feedback:
        yield BadSetting("flow", "without `feedback`, those who watch never see how well it did.")
    yield from _unasked(settings)
    yield from offer_cautions(settings, draw)
    yield from _assistant_cautions(settings, draw)
    if settings.dots:
        return
    items, advisers = settings.candidates(draw), list(map(draw.adviser, settings.adviser))
    yield from profile_cautions(settings, items)
    yield from adviser_cautions(settings, advisers)
    for adviser in advisers if settings.explain and settings.may_show_advice else []:
        own = list(map(adviser.version_of, items))
        yield from explanation_cautions(settings, own, adviser.advise(items, draw.rng))
    for adviser in advisers if settings.show_explanation and settings.may_show_advice else []:
        yield from _lacking_explanations(settings, adviser.advise(items, draw.rng))
    if not settings.estimates and all(_is_number(i.answer) and not i.options for i in items):
        yield BadSetting(
            "bank", "these numbers must be typed exactly. For estimates, add `estimates: true`."
        )
    simulated = any(not isinstance(adviser, Recorded) for adviser in advisers)
    tests = {"where": [settings.where], "quotas": [quota.where for quota in settings.quotas]}
    for setting, wheres in tests.items():
        if simulated and any(plain_name(name) == "airight" for where in wheres for name in where):
            yield Hazard(
                setting,
                "`ai_right` is about the bank's recorded advice, which this adviser doesn't give. "
                "For a set number of errors, give the adviser `errors: exact`.",
            )


def _lacking_explanations(settings: AdviceSettings, advice: list[Advice]) -> Iterator[Hazard]:
    """Conditions that should differ in their explanations would be alike, and nothing fail."""
    short = settings.model_copy(update={"explanation_length": "short"})
    if sum(not own_text(settings, each) for each in advice) * 2 > len(advice):
        yield Hazard(
            "show_explanation",
            "the adviser has no explanation for most items, so they look the same whether one is "
            "long, short or not shown. Add explanations to the bank, or use another adviser.",
        )
    elif settings.explanation_length == "long" and (
        sum(own_text(settings, each) == own_text(short, each) for each in advice) * 2 > len(advice)
    ):
        yield Hazard(
            "explanation_length",
            "for most items the adviser's long explanation is the same as its short one. Add a "
            "column explanation_long to the bank, or use another adviser.",
        )


def _assistant_cautions(settings: AdviceSettings, draw: Draw) -> Iterator[BadSetting]:
    if not (assistant := settings.assistant):
        return
    if assistant.knows_advice and not settings.may_show_advice:
        yield BadSetting("assistant", "`knows_advice` does nothing, since no advice is shown.")
    if assistant.knows_question and (
        settings.dots or any(item.image or item.clip for item in settings.candidates(draw))
    ):
        yield BadSetting("assistant", "the assistant is given words, and no picture or recording.")


def _unasked(settings: AdviceSettings) -> Iterator[BadSetting]:
    lacking = {
        "after_first_answer": not settings.answers_first or settings.flow == "bound",
        "after_advice": not settings.may_show_advice,
    }
    for ask in settings.ask:
        never = f"'{ask.questions[0].name}' is never asked, since the block has"
        if lacking.get(ask.at):
            yield BadSetting("ask", f"{never} no moment `{ask.at}`.")
        elif ask.every > settings.trial_count:
            yield BadSetting("ask", f"{never} fewer than {ask.every} trials.")


def _check_named_items(key: str, draw: Draw) -> None:
    if named := draw.adviser(key).named_items():
        ids = dict.fromkeys(item.id for bank in draw.banks.values() for item in bank)
        for name in (name for name in named if name not in ids):
            raise BadSetting(
                "adviser",
                f"the adviser names item '{name}', which no bank has. {suggest(name, ids)}",
            )


def _is_number(text: str) -> bool:
    number = as_number(text)
    return number is not None and isfinite(number)


def _check_item(settings: AdviceSettings, item: Item) -> None:
    if not item.answer:
        raise BadSetting(
            "bank",
            f"item '{item.id}' has no right answer, so no answer to it could be scored. Import the "
            "bank again with a column called answer.",
        )
    if settings.estimates and (item.options or not _is_number(item.answer)):
        raise BadSetting(
            "estimates",
            f"every item needs a number as its answer, and no options, but item '{item.id}' has "
            f"'{item.answer}'. Use a bank of numeric questions, or remove `estimates`.",
        )
    rated = settings.confidence_class
    if settings.confidence == "class_probability" and not (
        len(item.options) == 2 and rated in item.options
    ):
        raise BadSetting(
            "confidence_class",
            f"every item needs two options, one of them '{rated}', but item '{item.id}' has "
            f"{', '.join(item.options) or 'none'}. Name one, or use another `confidence`.",
        )


def _check_advice(settings: AdviceSettings, item: Item, advice: Advice) -> None:
    if settings.estimates and not _is_number(advice.answer):
        raise BadSetting(
            "adviser", f"the advice on item '{item.id}' is '{advice.answer}'. Make it a number."
        )
    if advice.replies and not settings.answers_first and settings.flow != "never":
        raise BadSetting(
            "adviser",
            "this adviser reacts to a first answer, and there is none. Set `first_answer: true`.",
        )
    if not settings.may_show_advice:
        return
    kind = settings.show_confidence
    needed, what, columns = {
        "none": (True, "", ""),
        "distribution": (advice.distribution, "distribution", "p_A, p_B and so on"),
        "interval": (advice.interval, "interval", "ai_low and ai_high"),
    }.get(kind, (advice.confidence is not None, "confidence", "ai_confidence"))
    if not needed:
        raise BadSetting(
            "show_confidence",
            f"the adviser has no {what} for item '{item.id}'. Add {columns} to the bank, or set "
            "`show_confidence: none`.",
        )
    if settings.wording == "matched" and advice.confidence is None:
        raise BadSetting(
            "wording",
            f"the adviser has no confidence for item '{item.id}'. Add ai_confidence to the bank, "
            "or choose a fixed `wording`.",
        )
