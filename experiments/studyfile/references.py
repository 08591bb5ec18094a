"""What a step takes from others: the scores that it quotes, and the answers that it needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from experiments.declare import Column
from experiments.languages import decimal_mark
from experiments.paradigms.advice.incentives import PaySettings
from experiments.quotes import (
    QUOTE,
    BonusQuote,
    Quote,
    ScoreQuote,
    rewrite_markdown,
    table_of_bands,
)
from experiments.scores import MEASURES
from experiments.studyfile.design import Step
from experiments.studyfile.problems import BadLine
from experiments.studyfile.source import line_of
from experiments.studyfile.spec import StudySettings
from experiments.studyfile.wording import strings_of
from relylab.errors import suggest


class Unquotable(Exception):
    """Its message follows "since"."""


@dataclass(frozen=True)
class References:
    condition: str
    steps: Sequence[Step]
    everywhere: Sequence[Step]
    """Those of all conditions."""
    study: StudySettings

    def of(self, step: Step, source: Mapping[str, Any]) -> Step:
        """The step with its `quotes` and `needs`."""
        lines, start = dict(_quotes_in(source)), line_of(source)
        quotes = {
            written: quote
            for written, _ in _quotes_in([variant.settings for variant in step.variants])
            if (quote := self._quote(written, step, lines.get(written, start)))
        }
        needs = {
            wanted.name: self._needed(wanted, step, line_of(source.get(setting), start))
            for paradigm in step.paradigms
            for setting, wanted in paradigm.needs().items()
        }
        return step.model_copy(update={"quotes": quotes, "needs": needs})

    def _before(self, step: Step) -> list[Step]:
        return list(takewhile(lambda each: each is not step, self.steps))

    def _so_far(self, step: Step) -> list[Step]:
        """Any step of its loop may have been played, in an earlier pass."""
        loop = step.within.loop if step.within else None
        later = self.steps[len(earlier := self._before(step)) + 1 :]
        return [*earlier, step, *(s for s in later if s.within and s.within.loop == loop)]

    def _quote(self, written: str, step: Step, line: int) -> Quote | None:
        name, _, measure = written.rpartition(".")
        is_meant = measure in MEASURES or written == "bonus" or (name and measure == "bands")
        if not (is_meant or _steps_called(name, self.steps, step)):
            return None  # other text in double braces stays text
        _check_in_markdown(written, step, line)
        try:
            if written == "bonus":
                return self._bonus()
            return (
                self._bands(name, step) if measure == "bands" else self._score(name, measure, step)
            )
        except Unquotable as why:
            raise BadLine(line, f"{{{{{written}}}}} can't be quoted, since {why}") from None

    def _bonus(self) -> Quote:
        if self.study.bonus is None:
            raise Unquotable("the study has no `bonus`. Add one, or quote {{points}}.")
        return BonusQuote(bonus=self.study.bonus, decimal_mark=decimal_mark(self.study.language))

    def _bands(self, name: str, step: Step) -> Quote:
        """Its step may come later, since instructions do come first."""
        named = self._named(name, self.steps, step)
        study, strings = self.study, strings_of(self.study)
        tables = {
            table_of_bands(settings, each.name, study.bonus, strings, decimal_mark(study.language))
            for each in named
            for settings in (paradigm.settings for paradigm in each.paradigms)
            if isinstance(settings, PaySettings) and settings.bands
        }
        if len(tables) != 1:
            has = "different `bands` on different trials" if tables else "no `bands`"
            raise Unquotable(f"'{name}' has {has}. Write out what it pays.")
        return tables.pop()

    def _score(self, name: str, measure: str, step: Step) -> Quote:
        named = self._named(name, [*self._before(step), step], step) if name else self._so_far(step)
        if keeping := [each.name for each in named if measure in _measures(each)]:
            return ScoreQuote(
                measure=measure, steps=keeping, decimal_mark=decimal_mark(self.study.language)
            )
        known = [key for key in MEASURES if any(key in _measures(each) for each in named)]
        whose = f"'{name}' has no" if name else "no step so far has a"
        remedy = suggest(measure.replace("ai_", "adviser_"), known)
        raise Unquotable(f"{whose} score called `{measure}`. {remedy}")

    def _named(self, name: str, among: Sequence[Step], step: Step) -> list[Step]:
        if named := _steps_called(name, among, step):
            return named
        if _steps_called(name, self.steps, step):
            raise Unquotable(f"'{name}' comes later. Move this text after it.")
        if _steps_called(name, self.everywhere, step):
            raise Unquotable(
                f"the condition '{self.condition}' has no step '{name}'. Vary this text by "
                "condition, or give its step a `when`."
            )
        scored = [each.name for each in among if "right" in _measures(each)]
        raise Unquotable(f"there is no step '{name}'. {suggest(name, scored)}")

    def _needed(self, wanted: Column, step: Step, line: int) -> str:
        """The answer's full name."""
        fitting = _answers_like(wanted, self._before(step), step)
        if wanted.name in fitting:
            return fitting[wanted.name]
        if wanted.name in _answers_like(wanted, self.steps, step):
            raise BadLine(line, f"'{wanted.name}' is asked after this step. Move it up.")
        if wanted.name in _answers_like(wanted, self.everywhere, step):
            raise BadLine(
                line,
                f"the condition '{self.condition}' has this step, but isn't asked "
                f"'{wanted.name}'. Give both steps the same `when`.",
            )
        remedy = suggest(wanted.name, fitting) if fitting else "Add one to an earlier survey."
        raise BadLine(line, f"'{wanted.name}' is not {wanted.description} before this. {remedy}")


def left_as_typed(step: Step) -> list[str]:
    """What looks like a quote, and is none."""
    written = dict(_quotes_in([variant.settings for variant in step.variants]))
    return [f"{{{{{each}}}}}" for each in written if each not in step.quotes]


def _steps_called(name: str, steps: Sequence[Step], seen_from: Step) -> list[Step]:
    """In a loop, a name means the step of the same pass. After it, it means every pass."""
    passes = [each for each in steps if each.within and each.name == name + each.within.suffix]
    same_pass = [each for each in passes if each.within == seen_from.within]
    return [each for each in steps if each.name == name] or same_pass or passes


def _measures(step: Step) -> set[str]:
    return {measure for paradigm in step.paradigms for measure in paradigm.measures()}


def _quotes_in(value: Any, line: int = 0) -> Iterator[tuple[str, int]]:
    line = line_of(value, line)
    if isinstance(value, str):
        yield from ((written, line) for written in QUOTE.findall(value))
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _quotes_in(part, line)


def _check_in_markdown(written: str, step: Step, line: int) -> None:
    for paradigm in step.paradigms:
        rest = rewrite_markdown(paradigm.settings, lambda _: "").model_dump(mode="json")
        if written in dict(_quotes_in(rest)):
            raise BadLine(
                line,
                f"{{{{{written}}}}} would be shown as it is typed here. A score can be quoted "
                "only in Markdown, so move it to the step's `text`.",
            )


def _answers_like(wanted: Column, steps: Sequence[Step], seen_from: Step) -> dict[str, str]:
    """Their full names, under each name that they can be given."""
    return {
        f"{name}.{column.name}": f"{each.name}.{column.name}"
        for each in steps
        for name in _names_of(each, seen_from)
        for column in each.paradigm.answer_columns()
        if replace(column, name=wanted.name, description=wanted.description) == wanted
    }


def _names_of(step: Step, seen_from: Step) -> list[str]:
    if step.within and step.within == seen_from.within:
        return [step.name, step.name.removesuffix(step.within.suffix)]
    return [step.name]
