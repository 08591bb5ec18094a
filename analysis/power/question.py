"""What a power analysis is asked."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, field_validator

from experiments.studyfile.design import Condition, Design
from experiments.studyfile.hypotheses import Testable
from experiments.studyfile.panels import is_only_a_panel
from relylab.declare import Model
from relylab.errors import UserError
from relylab.hypotheses import Hypothesis

MOST_PARTICIPANTS = 10_000
MOST_TRIALS = 1_000
MOST_ITEMS = 100_000
FEWEST_STUDIES, MOST_STUDIES = 20, 20_000
SMALLEST_POOL, LARGEST_POOL = 50, 20_000
MOST_LISTED = 12


RULES = {
    "greater_than": "must be above {gt:,g}",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than_equal": "must be at most {le:,}",
    "too_long": "can list at most {max_length} numbers",
    "int_parsing": "takes whole numbers with commas between, as in 20,40",
}

NO_POWER_FOR_A_PANEL = (
    "A panel of experts tests no hypothesis, so it has no power to work out. How sure each item's "
    "consensus is follows from the step's error rate."
)


class BadQuestion(UserError):
    def __init__(self, name: str, rule: str) -> None:
        super().__init__(f"--{name.replace('_', '-')} {rule}.")
        self.name, self.rule = name, rule


class Question(Model):
    """An empty list or an unset number leaves the choice to the analysis."""

    hypothesis: int = Field(1, ge=1)
    smallest_effect: float | None = Field(None, gt=0, le=10**12)
    target: float = Field(0.8, ge=0.5, le=0.99)
    participants: list[Annotated[int, Field(ge=2, le=MOST_PARTICIPANTS)]] = Field(
        [], max_length=MOST_LISTED
    )
    trials: list[Annotated[int, Field(ge=1, le=MOST_TRIALS)]] = Field([], max_length=MOST_LISTED)
    items: list[Annotated[int, Field(ge=2, le=MOST_ITEMS)]] = Field([], max_length=MOST_LISTED)
    item_spread: float | None = Field(None, ge=0, le=10**12)
    effects: list[str] = []
    studies: int | None = Field(None, ge=FEWEST_STUDIES, le=MOST_STUDIES)
    pool: int | None = Field(None, ge=SMALLEST_POOL, le=LARGEST_POOL)
    seed: int = Field(0, ge=0, le=2**32)

    @field_validator("participants", "trials", "items", mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        return given.replace(",", " ").split() if isinstance(given, str) else given

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From a form or the command line, where None is unset."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            rule = RULES.get(fault["type"], "must be an ordinary number")
            raise BadQuestion(str(fault["loc"][0]), rule.format(**fault.get("ctx", {}))) from None

    def refuse_sizes_out_of_range(self, design: Design, testable: Testable) -> None:
        """By the study file's own check. No effect varies by more than it can be, either way."""
        asked = self.hypothesis_of(design)
        spread = {"smallest_effect": self.item_spread, "expect": "different"}
        sized = {"smallest_effect": asked, "item_spread": asked.model_copy(update=spread)}
        for name, hypothesis in sized.items():
            misfit = testable.misfit(hypothesis) if getattr(self, name) else None
            if misfit and misfit.path == ("smallest_effect",):
                rule = f"is in the measure's own units. {misfit.message.removesuffix('.')}"
                raise BadQuestion(name, rule)

    def hypothesis_of(self, design: Design) -> Hypothesis:
        if is_only_a_panel(design):
            raise UserError(NO_POWER_FOR_A_PANEL)
        if not (declared := design.hypotheses):
            raise UserError(
                f"The study '{design.slug}' has no hypothesis to work out power for. Add one in "
                f"the builder, or in its file, as in:\n\n{example(design)}"
            )
        if self.hypothesis > len(declared):
            raise UserError(
                f"The study '{design.slug}' has no hypothesis {self.hypothesis}. "
                f"Its last is number {len(declared)}."
            )
        chosen = declared[self.hypothesis - 1]
        return chosen.model_copy(
            update={"smallest_effect": self.smallest_effect or chosen.smallest_effect}
        )


def example(design: Design) -> str:
    """A hypothesis as a study file has it, with the study's own factor if there is one."""
    claim, test = "People's final answers are right more than half of the time.", "baseline: 0.5"
    for factor, levels in (design.factors | design.within).items():
        if len(levels) > 1:
            claim = f"Accuracy depends on {factor}."
            test = f'compare: [{{factor: {factor}, level: "{levels[1]}", against: "{levels[0]}"}}]'
            break
    lines = [f"  - claim: {claim}", "metric: accuracy_final", test, "smallest_effect: 0.1"]
    return "hypotheses:\n" + "\n    ".join(lines)


def conditions_tested(design: Design, hypothesis: Hypothesis) -> list[Condition]:
    """Those that have the levels of between-participants factors that the hypothesis names."""
    wanted = {each.factor: {each.level, each.against} for each in hypothesis.compare}
    wanted |= {factor: {level} for factor, level in hypothesis.where.items()}
    between = wanted.keys() & {"condition", *design.factors}
    return [
        condition
        for condition in design.conditions
        if all(condition.level_of(factor) in wanted[factor] for factor in between)
    ]
