"""Rules that exclude participants. `relylab.trials.conduct` applies them, and nothing else."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from relylab.errors import UserError, suggest
from relylab.quality.flags import FLAGS

# Each is named after the quality flag that it acts on, and says whom it leaves out.
FLAG_RULES = {
    "failed_comprehension": "failed a comprehension check at every try",
    "speeding": "were flagged for speeding",
    "straight_lining": "were flagged for straight-lining",
    "away": "were flagged for leaving the page",
    "copied": "copied from a question",
    "pasted": "pasted into an answer",
    "automated": "showed signs of automation",
}
REASONS = {
    "incomplete": "Did not finish",
    "failed_checks": "Failed attention checks",
    "too_fast": "Too fast",
    "focus_losses": "Left the page too often",
    **{name: FLAGS[name].label for name in FLAG_RULES},
    "by_hand": "By hand",
}


def _flag_rule(name: str) -> Any:
    """Left out while it is off, so that a study that doesn't use it keeps its digest."""
    flag = FLAGS[name]
    return Field(False, title=flag.label, description=flag.threshold, exclude_if=lambda on: not on)


class Exclusions(BaseModel):
    """Whom analyses leave out. Their data stays in every export, marked in `excluded_for`."""

    model_config = ConfigDict(
        allow_inf_nan=False, extra="forbid", frozen=True, use_attribute_docstrings=True
    )

    incomplete: bool = False
    """Everyone whose run is not completed."""
    failed_checks_over: int | None = Field(None, ge=0)
    """Those who failed more attention checks than this. 0 allows no failure."""
    median_seconds_under: float | None = Field(None, gt=0)
    """Those whose median time on a trial is under this many seconds."""
    focus_losses_over: int | None = Field(None, ge=0)
    """Those whose page lost the focus more often than this, over all their trials."""
    failed_comprehension: bool = _flag_rule("failed_comprehension")
    speeding: bool = _flag_rule("speeding")
    straight_lining: bool = _flag_rule("straight_lining")
    away: bool = _flag_rule("away")
    copied: bool = _flag_rule("copied")
    pasted: bool = _flag_rule("pasted")
    automated: bool = _flag_rule("automated")

    def __bool__(self) -> bool:
        return bool(self.sentences())

    @classmethod
    def of(cls, rules: "Exclusions | Mapping[str, Any] | None") -> "Exclusions":
        try:
            return cls.model_validate({} if rules is None else rules)
        except ValidationError as error:
            problem = error.errors()[0]
            rule = "".join(map(str, problem["loc"][:1]))
            if rule not in cls.model_fields:
                remedy = suggest(rule, cls.model_fields)
                raise UserError(f"--exclude: there is no rule '{rule}'. {remedy}") from None
            example = rule if rule in ("incomplete", *FLAG_RULES) else f"{rule}=2"
            raise UserError(f"--exclude {rule}: {problem['msg']}, as in {example}.") from None

    def flags(self) -> list[str]:
        """The quality flags that exclude."""
        return [name for name in FLAG_RULES if getattr(self, name)]

    def sentences(self) -> dict[str, str]:
        """Each rule that is in force, by its reason, in words that follow "those who"."""
        return dict(self._sentences())

    def _sentences(self) -> Iterator[tuple[str, str]]:
        if self.incomplete:
            yield "incomplete", "did not complete the study"
        if (checks := self.failed_checks_over) is not None:
            many = f"more than {checks} of the attention checks"
            yield "failed_checks", f"failed {many if checks else 'an attention check'}"
        if (seconds := self.median_seconds_under) is not None:
            yield "too_fast", f"took a median of under {seconds:g} s on a trial"
        if (losses := self.focus_losses_over) is not None:
            often = {0: "at all", 1: "more than once"}.get(losses, f"more than {losses} times")
            yield "focus_losses", f"left the page {often}"
        for name in self.flags():
            yield name, FLAG_RULES[name]
