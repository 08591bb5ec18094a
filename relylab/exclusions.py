"""Rules that exclude participants. `relylab.trials.conduct` applies them, and nothing else."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, ValidationError, model_validator

from relylab.declare import Model, Names, Rows, is_empty
from relylab.errors import UserError, suggest
from relylab.quality.flags import FLAGS
from relylab.rules import Rule, Value, Values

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
ANSWER = "answer:"
"""With an answer's name after it, the reason of a rule about that answer."""


def reason_in_words(reason: str) -> str:
    """
    >>> reason_in_words("too_fast"), reason_in_words("answer:about.Age")
    ('too fast', 'by about.Age')
    """
    if reason.startswith(ANSWER):
        return f"by {reason.removeprefix(ANSWER)}"
    return REASONS.get(reason, reason).lower()


def _flag_rule(name: str) -> Any:
    """Left out while it is off, so that a study that doesn't use it keeps its digest."""
    flag = FLAGS[name]
    return Field(False, title=flag.label, description=flag.threshold, exclude_if=lambda on: not on)


class AnswerRule(Rule):
    """Excludes those whose answer fits all that is given. A bare value or list is `one_of`."""

    shown_first: ClassVar[Any] = ("at_most", "at_least", "one_of")

    none_of: Annotated[Values, Names("values"), Rows("value")] = Field([], title="Is none of")
    """Holds if they answered, and with none of these."""
    at_least: float | None = None
    """Excludes this number and higher ones. Set above `at_most`, the two exclude both extremes and
    keep the middle. Set below it, they exclude what lies between."""
    at_most: float | None = None
    """Excludes this number and lower ones."""

    @model_validator(mode="after")
    def _tells_people_apart(self) -> Self:
        if not self.in_words():
            raise ValueError("say which answers exclude, as in `at_most: 1.5`.")
        return self

    @property
    def takes_both_ends(self) -> bool:
        low, high = self.at_most, self.at_least
        return low is not None and high is not None and low < high

    def excludes(self, answer: Value) -> bool:
        return answer is not None and self.holds(answer)


class Exclusions(Model):
    """Whom analyses leave out. Their data stays in every export, marked in `excluded_for`."""

    shown_first: ClassVar = (
        *("answers", "incomplete", "failed_checks_over"),
        *("median_seconds_under", "focus_losses_over"),
    )
    form_section: ClassVar = "By quality flags"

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
    answers: Annotated[dict[Annotated[str, Names("answers")], AnswerRule], Rows("rule")] = Field(
        {}, title="By an answer or a score", exclude_if=is_empty
    )
    """Those whose answer or score, named as `step.question`, fits its rule. Giving no answer
    excludes nobody. A rule on something measured after the manipulation can bias the comparison of
    conditions."""

    def __bool__(self) -> bool:
        return bool(self.sentences())

    @classmethod
    def of(cls, rules: "Exclusions | Mapping[str, Any] | None") -> "Exclusions":
        try:
            return cls.model_validate({} if rules is None else rules)
        except ValidationError as error:
            problem = error.errors()[0]
            rule = "".join(map(str, problem["loc"][:1]))
            if rule == "answers":
                where = ".".join(map(str, problem["loc"]))
                fault = problem["msg"].removeprefix("Value error, ").rstrip(".")
                raise UserError(
                    f"--exclude {where}: {fault}. Write it as answers.COLUMN=VALUE, or as "
                    "answers.COLUMN.at_most=1.5, with at_least or none_of likewise."
                ) from None
            if rule not in cls.model_fields:
                remedy = suggest(rule, cls.model_fields)
                raise UserError(f"--exclude: there is no rule '{rule}'. {remedy}") from None
            example = rule if rule in ("incomplete", *FLAG_RULES) else f"{rule}=2"
            raise UserError(f"--exclude {rule}: {problem['msg']}, as in {example}.") from None

    def by_answers(self, answers: Mapping[str, Value]) -> str | None:
        """The first reason that one person's answers give."""
        broken = (name for name, rule in self.answers.items() if rule.excludes(answers.get(name)))
        return next((ANSWER + name for name in broken), None)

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
        for name, rule in self.answers.items():
            yield ANSWER + name, f"had {name} of {rule.in_words()}"


def rules_in_options(options: Iterable[str]) -> dict[str, Any]:
    """What some `--exclude` options say, as a study file would.

    >>> rules_in_options(["incomplete", "answers.about.age.at_most=17", "answers.job=none"])
    {'answers': {'about.age': {'at_most': '17'}, 'job': {'one_of': ['none']}}, 'incomplete': 'true'}
    """
    rules: dict[str, Any] = {}
    answers: dict[str, dict[str, Any]] = {}
    for option in options:
        rule, _, limit = (part.strip() for part in option.partition("="))
        if not rule.startswith("answers."):
            rules[rule.replace("-", "_")] = limit or "true"
            continue
        name, _, test = (rule := rule.removeprefix("answers.")).rpartition(".")
        if (test := test.replace("-", "_")) not in Rule.model_fields:
            name, test = rule, "one_of"
        tests = answers.setdefault(name, {})
        if limit:
            tests[test] = [*tests.get(test, []), limit] if test.endswith("_of") else limit
    return ({"answers": answers} if answers else {}) | rules
