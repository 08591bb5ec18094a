"""A block's settings, in the groups that its parts read."""

from decimal import Decimal
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from experiments.declare import Labels, Markdown, Model, Names, Probability, Rows, Text, is_empty
from experiments.paradigms.advice.asking import AskSettings
from experiments.paradigms.advice.assistant import AssistantSettings
from experiments.paradigms.advice.clips import ClipSettings
from experiments.paradigms.advice.explaining import ExplanationSettings
from experiments.paradigms.advice.incentives import PaySettings, Points
from experiments.paradigms.advice.offering.settings import OfferSettings
from experiments.paradigms.advice.profile import ProfileSettings
from experiments.paradigms.advice.scales import ScaleKind
from experiments.paradigms.selection import Selection
from experiments.rules import Values
from stimuli.dots import Dots


def _divides_100(step: int) -> int:
    if step not in (1, 2, 5, 10, 20, 25):
        raise ValueError(f"a step of {step} doesn't divide 100. Use 1, 2, 5, 10, 20 or 25.")
    return step


Flow = Literal[
    "after_answer",
    "with_question",
    "on_request",
    "after_wait",
    "never",
    "delegation",
    "choice",
    "watch",
    "bound",
]
FLOW_LABELS = Labels(
    after_answer="After a first answer",
    with_question="With the question",
    after_wait="After a wait",
    delegation="As a chance to delegate",
    choice="From a chosen adviser",
    watch="Only to watch",
    bound="By an earlier choice of self or AI",
)
SCALE_LABELS = Labels(
    probability="Chance of being right",
    guess_to_certain="From a guess to certain",
    class_probability="Chance of one option",
    ordinal="Labelled points",
    none="Not asked",
)
DISPLAY_LABELS = Labels(
    none="Not shown",
    percent="As a percentage",
    frequency="As a frequency",
    verbal="In words",
    bar="As a bar",
    distribution="A bar for each option",
    interval="As an interval",
)
Display = Literal["none", "percent", "frequency", "verbal", "bar", "distribution", "interval"]
Wording = Literal["plain", "not_sure", "somewhat_sure", "sure"]
Seconds = Annotated[float, Field(ge=0, le=3600)]
Percentage = Annotated[int, AfterValidator(_divides_100)]

USUAL_TEMPLATES: dict[Wording, str] = {
    "plain": "The answer is {answer}.",
    "not_sure": "I am not sure that the answer is {answer}.",
    "somewhat_sure": "I am somewhat sure that the answer is {answer}.",
    "sure": "I am sure that the answer is {answer}.",
}


class BlockSettings(Selection):
    """What is the same on every trial of a block."""

    form_section: ClassVar = "Breaks, and other kinds of item"

    dots: Dots | None = None
    """In place of a bank: a new field of coloured dots on each trial."""
    estimates: bool = False
    """Whether the answers are numbers to estimate. If not, an item with no options takes typed
    text."""
    shuffle_options: bool = False
    """Whether each trial's options are shuffled and lettered anew. Exports use the bank's keys."""
    practice: bool = False
    """Practice trials earn and cost no points, are marked in the export, and count in no metric."""
    attention_checks: int = Field(0, ge=0, le=100)
    """Extra trials, spread through the block, that say which option to choose. Failures are
    counted in `step.failed_checks`, and end nobody's run."""
    attention_question: Text = Field(
        "This is an attention check. Please choose {answer}.", pattern=r"\{answer\}"
    )
    """Their wording. `{answer}` stands for the option to choose."""
    break_every: int | None = Field(None, ge=1)
    """Offers a break after this many trials."""
    break_seconds: Seconds = 0
    """The shortest that such a break can be."""
    request_budget: int | None = Field(None, ge=0)
    """For `on_request`: how many requests the whole block allows."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.bank is None) == (self.dots is None):
            raise ValueError("give either a `bank` or `dots`.")
        if self.dots and (self.items or self.quotas or self.where or self.spread or self.estimates):
            raise ValueError("`dots` makes its own items, so it takes only a number of `trials`.")
        return self


class FlowSettings(Model):
    form_section: ClassVar = "Flow, deadline and cost of advice"

    adviser: Annotated[Values, Names("advisers")] = []
    """One of the study's `advisers`, or several for `choice`. Needed unless `flow` is `never`."""
    flow: Annotated[Flow, FLOW_LABELS] = Field("after_answer", title="When advice comes")
    """How advice comes: after a first answer; with the question; if asked for; after a forced
    wait; not at all; as a chance to hand the answer over, unseen; from an adviser that the
    participant picks; only to watch, for no points; or in place of their own answers, if they chose
    so earlier. Advice that isn't shown is still recorded."""
    first_answer: bool | None = None
    """Whether an answer comes before the advice. Unset, only in `after_answer` and `bound`."""
    bound_by: Annotated[Text | None, Names("self or AI")] = Field(
        None, title="Bound by the question", exclude_if=is_empty
    )
    """For `bound`: an earlier `self_or_ai` question, as `step.question`. It decides whose answers
    count on every trial."""
    request_cost: Points = Decimal(0)
    """For `on_request`: the points that a request costs."""
    wait_seconds: Seconds = 30
    """For `after_wait`: how long the server holds the advice back."""
    deadline_seconds: float | None = Field(None, gt=0, le=3600)
    """The time allowed on each screen. A trial that runs out of it has no final answer."""

    @property
    def answers_first(self) -> bool:
        usual = self.flow in ("after_answer", "bound")
        return usual if self.first_answer is None else self.first_answer

    @model_validator(mode="after")
    def _has_its_advisers(self) -> Self:
        if not self.adviser and self.flow != "never":
            raise ValueError(
                "`adviser` is missing. Name one of the study's `advisers`, or set `flow: never`."
            )
        if (self.flow == "choice") != (len(set(self.adviser)) > 1):
            raise ValueError(
                "`flow: choice` goes with a list of advisers, and other flows with one."
            )
        if self.flow == "bound" and not self.bound_by:
            raise ValueError("`bound_by` is missing. Name an earlier `self_or_ai` question.")
        return self


class Pace(Model):
    """Seconds from the advice's screen opening. Response times start with the last."""

    advice: Seconds = 0
    """Until the adviser's answer appears."""
    confidence: Seconds = 0
    """Until its confidence does."""
    response: Seconds = 0
    """Until the participant can respond."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.advice <= self.confidence <= self.response:
            raise ValueError("give `advice`, `confidence` and `response` times, in that order.")
        return self


class DisplaySettings(Model):
    form_section: ClassVar = "How advice looks"

    show_confidence: Annotated[Display, DISPLAY_LABELS] = Field(
        "percent", title="Adviser's confidence"
    )
    """How the adviser's confidence is shown. `distribution` draws its probability for every option,
    and `interval` is for estimates."""
    round_confidence_to: Percentage = 1
    """In percentage points."""
    verbal_bands: Annotated[
        dict[Probability, Text], Rows("band", headings=("Confidence up to", "Words"))
    ] = Field({0.5: "Low", 0.75: "Medium", 1: "High"})
    """For `verbal`: each band's top, and its words."""
    show_explanation: bool = False
    """Whether the adviser's plain explanation comes with all its advice. For bars, highlights and
    other kinds, or to show one only at times, use `explain`."""
    explanation_length: Literal["short", "long"] = "short"
    """Takes the bank's `explanation_short` or `explanation_long`, or else its `explanation`."""
    wording: Literal["none", "plain", "not_sure", "somewhat_sure", "sure", "matched"] = "none"
    """A sentence in which the adviser says how sure it is. `matched` picks it by its confidence."""
    wording_thresholds: list[Probability] = Field([0.5, 0.75], min_length=2, max_length=2)
    """For `matched`: up to the first it is `not_sure`, and up to the second `somewhat_sure`."""
    wording_templates: dict[Wording, Text] = USUAL_TEMPLATES
    """Those sentences. `{answer}` stands for the advice, which for an option is its letter, and
    `{option}` for an option's text."""
    single_out_answer: bool = Field(True, title="Single out its answer", exclude_if=bool)
    """Whether the adviser's answer heads its card in bold, and tags its option. If not, it is only
    in the `wording`, so that nothing firmer stands beside a hedge."""
    pace: Pace | None = None
    """Reveals the advice bit by bit."""

    @model_validator(mode="after")
    def _bands_cover_everything(self) -> Self:
        if 1 not in self.verbal_bands:
            raise ValueError("the last of the `verbal_bands` must end at 1.")
        if self.wording_thresholds != sorted(self.wording_thresholds):
            raise ValueError("put the lower of the `wording_thresholds` first.")
        return self


class ResponseSettings(Model):
    form_section: ClassVar = "Responses"

    text: Markdown = Field("", title="Text with every item", exclude_if=is_empty)
    """Shown under each item, such as what to decide about it. It can quote the score so far, as
    in {{main.right}} of {{main.trials}}."""
    confidence: Annotated[ScaleKind, SCALE_LABELS] = Field(
        "probability", title="Participant's confidence"
    )
    """How participants rate each answer: the chance that it is right; from a guess to certain;
    the chance of the option `confidence_class`; on `confidence_labels`; or not at all."""
    confidence_step: Percentage = 1
    """The slider's step, in percentage points."""
    confidence_class: Text | None = None
    """For `class_probability`: the key of one of the two options."""
    confidence_labels: list[Text] = Field(
        ["Guessing", "Unsure", "Fairly sure", "Very sure"], min_length=2, max_length=11
    )
    """For `ordinal`: the label of each point, least sure first."""
    judge: Literal["none", "probability", "verdict"] = Field("none", title="Judging the advice")
    """Whether participants first judge the advice: the chance that it is right, in fives from a
    guess's chance, or just right or wrong."""
    final_answer: bool = True
    """Whether they then give an answer of their own."""
    feedback: bool = False
    """Whether they are told how they did after each trial."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.confidence == "class_probability" and self.confidence_class is None:
            raise ValueError("`confidence_class` is missing. Give the key of the option to rate.")
        if self.judge == "none" and not self.final_answer:
            raise ValueError("with no `final_answer`, set `judge`, or nothing is asked.")
        return self


class AdviceSettings(
    PaySettings,
    AssistantSettings,
    AskSettings,
    ResponseSettings,
    ExplanationSettings,
    DisplaySettings,
    OfferSettings,
    FlowSettings,
    ClipSettings,
    ProfileSettings,
    BlockSettings,
):
    shown_first: ClassVar = (
        *("bank", "trials", "adviser", "flow", "show_confidence", "show_explanation", "explain"),
        *("confidence", "feedback", "attention_checks", "practice"),
    )

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.judge != "none" and self.flow in ("on_request", "never", "delegation"):
            raise ValueError(f"with `flow: {self.flow}` there may be no advice to `judge`.")
        if self.judge != "none" and self.flow in ("watch", "bound"):
            raise ValueError(f"`flow: {self.flow}` takes no `judge`. Use `ask` for a rating.")
        if self.assistant and self.flow in ("watch", "bound"):
            raise ValueError(
                f"`flow: {self.flow}` leaves no answer for an `assistant` to help with."
            )
        if (self.payoffs or self.bands) and not self.scores_answer:
            raise ValueError("`payoffs` and `bands` are for answers, and a judgement is scored.")
        if self.bands and not self.estimates:
            raise ValueError("`bands` are for `estimates: true`. For options, use `payoffs`.")
        if self.scored == "judgement" and self.judge == "none":
            raise ValueError("`scored: judgement` needs a `judge`.")
        if (
            self.scoring == "quadratic"
            and self.scores_answer
            and self.confidence in ("ordinal", "none")
        ):
            raise ValueError("`scoring: quadratic` needs a `confidence` that is a probability.")
        if self.show_confidence == "interval" and not self.estimates:
            raise ValueError("`show_confidence: interval` is for `estimates: true`.")
        return self

    @model_validator(mode="after")
    def _offers_fit(self) -> Self:
        for name in ("timing", "dismiss", "switch_off"):
            if getattr(self, name) and (misfit := self._misfit(name)):
                raise ValueError(f"{misfit}, so it takes no `{name}`. Remove one of the two.")
        needs = self.timing.needs if self.timing else frozenset()
        if "confidence" in needs and not self.adviser:
            raise ValueError("this `timing` goes by an adviser's confidence. Name an `adviser`.")
        if "final" in needs and self.flow == "watch":
            raise ValueError(
                "this `timing` learns from final answers, and `flow: watch` takes none. Choose "
                "another policy."
            )
        if self.kind_column and self.dots:
            raise ValueError("`dots` have no bank, and so no `kind_column`. Remove it.")
        return self

    def _misfit(self, setting: str) -> str | None:
        """Why `timing`, `dismiss` or `switch_off` would have no meaning here."""
        if self.flow == "bound":
            return "`flow: bound` has settled whose answers count"
        if self.flow == "never" and not self.assistant:
            return "`flow: never` gives no advice"
        if self.flow == "watch" and setting != "timing":
            return "`flow: watch` takes no answer after the advice"
        if self.flow == "delegation" and setting == "dismiss" and not self.assistant:
            return "`flow: delegation` shows no advice"
        if not self.final_answer:
            return "`final_answer: false` asks nothing but a judgement of the advice"
        if self.scored == "judgement" and setting != "dismiss":
            return "`scored: judgement` pays nothing for a trial without advice"
        return None

    @property
    def scores_answer(self) -> bool:
        return self.final_answer and self.scored == "answer"

    @property
    def has_adviser(self) -> bool:
        """Whether people can meet one. A block that gives no advice may still record some."""
        return self.flow != "never" and not self.is_silent

    @property
    def may_show_advice(self) -> bool:
        if self.flow == "bound":
            return not self.answers_first
        return self.flow not in ("never", "delegation")
