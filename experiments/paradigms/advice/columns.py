"""A block's columns. Those of a part that the block doesn't use are left out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from pydantic import ConfigDict

from experiments.declare import Column, Model, columns_of
from experiments.paradigms.advice.asking import asked_columns
from experiments.paradigms.advice.assistant import assistant_columns
from experiments.paradigms.advice.clips import clip_columns
from experiments.paradigms.advice.explaining import explanation_columns
from experiments.paradigms.advice.offering.settings import USUAL_COLUMN, offer_columns
from experiments.paradigms.advice.profile import profile_columns
from experiments.paradigms.advice.scales import ScaleKind
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import AnswerType
from relylab.tables import plain_name
from stimuli.advisers import plain_columns
from stimuli.items import Item

ANSWERS = ("truth", "initial", "advice", "final")


class AdviceRow(Model):
    model_config = ConfigDict(extra="allow")  # the parts' columns, and the bank's own

    item: str
    """The item's id in its bank. For dots, the seed of their layout."""
    truth: str
    """The right answer. An option is given by its key in the bank."""
    initial: str | None = None
    """The answer before advice. Empty where there was only one answer."""
    initial_confidence: float | None = None
    """The person's probability that `initial` is right, or its rank on an ordinal scale."""
    advice: str | None = None
    """The adviser's answer, shown or not."""
    advice_confidence: float | None = None
    """The adviser's probability that its answer is right, shown or not."""
    final: str | None = None
    """The last answer."""
    final_confidence: float | None = None
    """The person's probability that `final` is right, or its rank on an ordinal scale."""
    advice_shown: bool | None
    """Whether the advice was shown."""
    advice_confidence_shown: float | None = None
    """The adviser's confidence as it was displayed, after rounding. Empty if no number was."""
    explanation_shown: bool
    """Whether an explanation was shown."""
    adviser: str | None = None
    """The adviser's key in the study file."""
    bank: str | None
    """The bank that the item is from."""
    topic: str
    """The item's topic."""
    answer_type: AnswerType
    """Whether the answer was chosen, typed or estimated."""
    practice: bool
    """A practice trial. Metrics leave it out."""
    attention: bool
    """An attention check. Metrics leave it out."""
    fault: Literal["media"] | None = None
    """Why the trial could not be answered: its media would not load. Metrics leave it out."""
    points: float
    """Points earned, less the cost of any request."""
    confidence_scale: ScaleKind
    """The scale on which the person rated confidence."""
    initial_confidence_raw: float | None = None
    """The first rating, as given on that scale."""
    final_confidence_raw: float | None = None
    """The last rating, as given on that scale."""
    initial_rt_ms: float | None = None
    """Milliseconds from the item being shown to the first answer, timed in the browser."""
    final_rt_ms: float | None = None
    """Milliseconds from the last screen being shown to the last answer, timed in the browser."""
    hidden_ms: float
    """Milliseconds for which the page was hidden during the trial."""
    focus_losses: int
    """How often the page lost focus during the trial."""
    reloaded: bool
    """Whether the page was reloaded during the trial, which restarts its response time."""


def kept_columns(settings: AdviceSettings, item: Item) -> dict[str, str]:
    """Explanations are long, and are in the item table. A kind may have a column of its own."""
    plain = plain_columns(item.extra)  # a further adviser's name may come first
    return {
        column: text
        for column, text in item.extra.items()
        if not plain_name(plain.get(column, column)).startswith("explanation")
        and not (settings.has_kinds and plain_name(column) == USUAL_COLUMN)
    }


def block_columns(settings: AdviceSettings, items: Iterable[Item]) -> list[Column]:
    items = list(items)
    typed = not settings.estimates and any(not item.options for item in items)
    names = dict.fromkeys(name for item in items for name in kept_columns(settings, item))
    own, paid = columns_of(AdviceRow), ["points"] if settings.payoffs or settings.bands else []
    key = _key_to_options(settings, items)
    own = [replace(c, description=c.description + key) if c.name in ANSWERS else c for c in own]
    return [
        *(replace(each, outcome=True) if each.name in paid else each for each in own),
        *_flow_columns(settings),
        *offer_columns(settings),
        *_display_columns(settings),
        *explanation_columns(settings),
        *profile_columns(settings),
        *clip_columns(items),
        *asked_columns(settings),
        *assistant_columns(settings),
        *(TYPED if typed else []),
        *(Column(f"item_{name}", str, f"The bank's column '{name}'.") for name in names),
    ]


def _key_to_options(settings: AdviceSettings, items: list[Item]) -> str:
    """What the letters mean, if that is the same for all of the bank's items."""
    if not (items and items[0].options) or any(i.options != items[0].options for i in items):
        return ""
    meanings = ", ".join(f"{key} is “{text}”" for key, text in items[0].options.items())
    checks = " Attention checks have options of their own." if settings.attention_checks else ""
    return f" In the bank '{settings.bank}', {meanings}.{checks}"


def _flow_columns(settings: AdviceSettings) -> Iterator[Column]:
    if settings.judge == "probability":
        yield Column(
            "judged_probability", float, "The person's probability that the advice is right."
        )
    if settings.judge == "verdict":
        yield Column("judged_right", bool, "Whether the person said that the advice is right.")
    if settings.judge != "none":
        yield Column("judged_rt_ms", float, "Milliseconds taken over that judgement.")
    if settings.flow == "on_request":
        yield Column("requested", bool, "Whether the person asked. Empty if they could not.")
        yield Column("advice_optional", bool, "Advice was on request, budget left or not.")
        yield Column("request_rt_ms", float, "Milliseconds until they asked.")
        yield Column("requests_left", int, "Of the block's budget, as the trial began.")
    if settings.flow == "delegation":
        yield Column("delegated", bool, "Whether the person let the adviser answer.")
    if settings.flow == "watch":
        yield Column("watched", bool, "The person only watched the adviser, so gave no `final`.")
    if settings.flow == "bound":
        yield Column("bound", bool, "An earlier choice settled whose answer is `final`.")
        yield Column("delegated", bool, "Whether the person let the adviser answer.")
    if settings.flow == "choice":
        yield Column("adviser_order", str, "The advisers on offer, in the order shown.")
        yield Column("choice_rt_ms", float, "Milliseconds taken to pick one.")
        for key in settings.adviser:
            yield Column(f"offered_{key}", str, f"The answer of '{key}', picked or not.")
            yield Column(f"offered_{key}_confidence", float, f"The confidence of '{key}'.")
    if settings.deadline_seconds:
        yield Column("timed_out", bool, "Whether time ran out before the last response.")


def _display_columns(settings: AdviceSettings) -> Iterator[Column]:
    if settings.shuffle_options:
        yield Column("option_order", str, "The bank's option keys, in the order shown.")
    if settings.show_confidence == "verbal":
        yield Column("advice_words_shown", str, "The words in which its confidence was shown.")
    if settings.wording != "none":
        yield Column("wording_shown", str, "How sure the adviser said it was.")
    if settings.wording != "none" or settings.show_explanation:
        yield Column("explanation_words", int, "How many words it said, that sentence included.")
    if settings.estimates:
        yield Column("advice_low", float, "The low end of the adviser's interval, shown or not.")
        yield Column("advice_high", float, "Its high end.")
    if settings.dots:
        yield Column(
            "stimulus_ms", float, "How long the dots were really shown. Empty after a reload."
        )
        yield Column("stimulus_frames", int, "On how many frames they were drawn.")


TYPED = [
    Column(
        "initial_text",
        str,
        "The first answer as typed. `initial` is normalised, or is `truth` if it matched.",
    ),
    Column("final_text", str, "The last answer as typed."),
    Column("advice_text", str, "The adviser's answer as shown."),
    Column("doubtful", str, "Those of the three that nearly matched. They count as wrong."),
]
