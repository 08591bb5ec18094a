"""What a step takes from those before it: the scores that it quotes, and the answers it needs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import takewhile
from typing import Any

from experiments.declare import Column
from experiments.scores import MEASURES, QUOTE, Quote, rewrite_markdown
from experiments.studyfile.design import Step
from experiments.studyfile.problems import BadLine
from experiments.studyfile.source import line_of
from relylab.errors import suggest


@dataclass(frozen=True)
class References:
    condition: str
    steps: Sequence[Step]
    """The condition's, up to the step in hand or else to the end of its loop."""
    everywhere: Sequence[Step]
    """The same in all conditions."""
    language: str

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

    def _quote(self, written: str, step: Step, line: int) -> Quote | None:
        name, _, measure = written.rpartition(".")
        # Earlier passes through a loop count towards the whole run's score.
        named = _steps_called(name, [*self._before(step), step], step) if name else self.steps
        if measure not in MEASURES and not (name and named):
            return None  # other text in double braces stays text
        _check_in_markdown(written, step, line)

        start = f"{{{{{written}}}}} can't be quoted, since"
        if not named and _steps_called(name, self.everywhere, step) and not step.within:
            raise BadLine(
                line,
                f"{start} the condition '{self.condition}' has no step '{name}'. Vary this text "
                "by condition, or give its step a `when`.",
            )
        if not named:
            scored = [each.name for each in self._before(step) if "right" in _measures(each)]
            raise BadLine(line, f"{start} no earlier step is '{name}'. {suggest(name, scored)}")
        if keeping := [each.name for each in named if measure in _measures(each)]:
            return Quote(measure=measure, steps=keeping, decimal_mark=_mark(self.language))
        known = [key for key in MEASURES if any(key in _measures(each) for each in named)]
        whose = f"'{name}' has no" if name else "no step so far has a"
        raise BadLine(line, f"{start} {whose} score called `{measure}`. {suggest(measure, known)}")

    def _needed(self, wanted: Column, step: Step, line: int) -> str:
        """The answer's full name."""
        fitting = _answers_like(wanted, self._before(step), step)
        if wanted.name in fitting:
            return fitting[wanted.name]
        if wanted.name in _answers_like(wanted, self.everywhere, step) and not step.within:
            raise BadLine(
                line,
                f"the condition '{self.condition}' has this step, but isn't asked "
                f"'{wanted.name}'. Give both steps the same `when`.",
            )
        remedy = suggest(wanted.name, fitting) if fitting else "Add one to an earlier survey."
        raise BadLine(line, f"'{wanted.name}' is not {wanted.description} before this. {remedy}")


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


def _mark(language: str) -> str:
    """What comes before a number's decimals."""
    base, _, region = language.lower().partition("-")
    for locale in (f"{base}_{region.upper()}", base):
        with suppress(ImportError, AttributeError):
            return str(import_module(f"django.conf.locale.{locale}.formats").DECIMAL_SEPARATOR)
    return "."
