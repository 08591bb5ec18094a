"""What a block pays: plain points, a matrix of payoffs, or bands by distance."""

from collections.abc import Iterator, Sequence, Set
from decimal import Decimal
from itertools import product
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from experiments.declare import BadSetting, Labels, Model, Names, Rows, Text, is_empty
from relylab.errors import suggest
from stimuli.items import Item

Points = Annotated[Decimal, Field(ge=0, le=1_000_000)]
GainOrLoss = Annotated[Decimal, Field(ge=-1_000_000, le=1_000_000)]
OptionName = Annotated[Text | None, Names("options")]
Distance = Annotated[float, Field(ge=0, le=1e15)]


class Result(NamedTuple):
    """How a trial went. An option goes by its key in the bank, and by its text."""

    truth: Set[str]
    answer: Set[str]
    right: bool
    followed: bool
    delegated: bool


class Payoff(Model):
    """One cell of the matrix. Whatever is left empty can be anything."""

    shown_first: ClassVar = ("truth", "answer", "right", "points")

    truth: OptionName = Field(None, title="If the right answer is")
    """An option's key in the bank, or its text."""
    answer: OptionName = Field(None, title="If the answer given is")
    """Likewise."""
    right: bool | None = Field(None, title="If the answer is right")
    """No answer, when time runs out, is not right."""
    followed: bool | None = Field(None, title="If it is the adviser's answer")
    """Whether the advice was shown or not, but never where `timing` or the switch withheld it."""
    delegated: bool | None = Field(None, title="If the adviser was left to answer")
    """In `delegation`, or after a binding choice."""
    points: GainOrLoss
    """A loss is negative."""

    def fits(self, result: Result) -> bool:
        return (
            self.truth in (None, *result.truth)
            and self.answer in (None, *result.answer)
            and self.right in (None, result.right)
            and self.followed in (None, result.followed)
            and self.delegated in (None, result.delegated)
        )


class PaySettings(Model):
    form_section: ClassVar = "Points"

    points: Points = Decimal(1)
    """The most that a trial can earn, `payoffs` and `bands` aside."""
    scored: Literal["answer", "judgement"] = "answer"
    """What earns them. With no final answer, it is the judgement."""
    scoring: Literal["right_or_wrong", "quadratic"] = "right_or_wrong"
    """For answers: all or nothing, or a proper scoring rule that rewards honest confidence too.
    A judged probability is always scored by the quadratic rule."""
    tolerance: float = Field(0.1, ge=0, le=1)
    """For estimates: how far off still counts as right, as a share of the truth. 0.1 is 10%."""
    show_total: bool = False
    """Whether the points so far are shown. That tells people when they were right."""
    payoffs: Annotated[list[Payoff], Rows("payoff")] = Field(
        [], max_length=700, exclude_if=is_empty
    )
    """Gains and losses by how a trial went. The first that fits counts, and a trial that none
    fits is scored as usual."""
    bands: Annotated[
        dict[Distance, GainOrLoss], Rows("band", headings=("At most this far off", "Points"))
    ] = Field({}, title="Bands by distance", max_length=100, exclude_if=is_empty)
    """For estimates: a distance from the truth, and the points for being at most that far off.
    Beyond the widest, there are none."""
    bands_in: Annotated[
        Literal["units", "percent"],
        Labels(units="The answer's own units", percent="Per cent of the truth"),
    ] = Field("units", title="Distances are in", exclude_if=lambda unit: unit == "units")
    """What the distances of `bands` are measured in."""

    @model_validator(mode="after")
    def _one_way_to_score(self) -> Self:
        if (self.payoffs or self.bands) and self.scoring == "quadratic":
            raise ValueError("`payoffs` and `bands` take the place of `scoring: quadratic`.")
        return self

    def payoff(self, result: Result) -> Decimal | None:
        return next((each.points for each in self.payoffs if each.fits(result)), None)

    def band(self, estimate: float, truth: float) -> Decimal:
        unit = abs(truth) / 100 if self.bands_in == "percent" else 1
        within = [top for top in self.bands if is_within(estimate, truth, top * unit)]
        return self.bands[min(within)] if within else Decimal(0)


def is_within(estimate: float, truth: float, distance: float) -> bool:
    """The edge counts, though 0.4 − 0.1 comes out just above 0.3."""
    return round(abs(estimate - truth) - distance, 9) <= 0


def check_payoffs(settings: PaySettings, items: Sequence[Item], *, timed: bool) -> None:
    if not settings.payoffs:
        return
    named = [name for each in settings.payoffs for name in (each.truth, each.answer) if name]
    known = dict.fromkeys(n for item in items for pair in item.options.items() for n in pair)
    for name in named if items else []:
        if name not in known:
            remedy = suggest(name, known) if known else "Without options, use `right` alone."
            raise BadSetting("payoffs", f"no item has an option '{name}'. {remedy}")

    # Without this, a loss that is added below `right: false` would silently never apply.
    reached, overruled = set(), set()
    for result in _possible_results(items, set(named), timed=timed):
        fitting = [place for place, each in enumerate(settings.payoffs) if each.fits(result)]
        reached.update(fitting[:1])
        overruled.update(fitting[1:])
    if never := overruled - reached:
        raise BadSetting(
            "payoffs",
            f"number {min(never) + 1} of the `payoffs` can never count, since an earlier one fits "
            "whenever it does. Move it up, or remove it.",
        )


def _possible_results(items: Sequence[Item], named: set[str], *, timed: bool) -> Iterator[Result]:
    """One of each kind that payoffs with these names can tell apart."""
    kinds = set()
    for item in items:
        options = {key: frozenset(named & {key, text}) for key, text in item.options.items()}
        truth = options.get(item.answer, frozenset())
        kinds |= {(truth, names, key == item.answer) for key, names in options.items()}
        if not options:
            kinds |= {(truth, truth, True), (truth, truth, False)}
    for (truth, answer, right), help_taken in product(kinds, range(3)):
        yield Result(truth, answer, right, followed=help_taken > 0, delegated=help_taken > 1)
    for truth, *_ in kinds if timed else ():
        yield Result(truth, frozenset(), right=False, followed=False, delegated=False)
