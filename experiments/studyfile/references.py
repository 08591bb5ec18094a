"""What a step takes from those before it: the scores that it quotes, and the answers it needs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import takewhile
from typing import Any

from experiments.declare import Column
from experiments.scores import MEASURES, QUOTE, Quote, rewrite_markdown
from experiments.studyfile.design import Step
from experiments.studyfile.problems import BadLine
from experiments.studyfile.source import line_of
from relylab.errors import suggest


def with_references(
    step: Step, source: Mapping[str, Any], steps: Sequence[Step], language: str
) -> Step:
    """`steps` are its condition's, up to itself or else to the end of its loop."""
    earlier = list(takewhile(lambda each: each is not step, steps))
    lines, quotes = dict(_quotes_in(source)), {}
    for written in dict(_quotes_in([variant.settings for variant in step.variants])):
        name, _, measure = written.rpartition(".")
        # Earlier passes through a loop count towards the whole run's score.
        named = _steps_called(name, [*earlier, step], step) if name else steps
        if measure in MEASURES or (name and named):  # other text in double braces stays text
            line = lines.get(written, line_of(source))
            _check_in_markdown(written, step, line)
            counted = _scored(written, named, earlier, line)
            quotes[written] = Quote(measure=measure, steps=counted, decimal_mark=_mark(language))
    needs = {
        wanted.name: _needed(wanted, earlier, step, line_of(source.get(setting), line_of(source)))
        for paradigm in step.paradigms
        for setting, wanted in paradigm.needs().items()
    }
    return step.model_copy(update={"quotes": quotes, "needs": needs})


def _steps_called(name: str, steps: Sequence[Step], seen_from: Step) -> list[Step]:
    """In a loop, a name means the step of the same pass. After it, it means every pass."""
    passes = [each for each in steps if each.within and each.name == name + each.within.suffix]
    same_pass = [each for each in passes if each.within == seen_from.within]
    return [each for each in steps if each.name == name] or same_pass or passes


def _quotes_in(value: Any, line: int = 0) -> Iterator[tuple[str, int]]:
    line = line_of(value, line)
    if isinstance(value, str):
        yield from ((written, line) for written in QUOTE.findall(value))
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _quotes_in(part, line)


def _scored(written: str, named: Sequence[Step], earlier: Sequence[Step], line: int) -> list[str]:
    """Those of the named steps that have the measure."""
    name, _, measure = written.rpartition(".")
    start = f"{{{{{written}}}}} can't be quoted, since"
    if not named:
        remedy = suggest(name, [each.name for each in earlier])
        raise BadLine(
            line,
            f"{start} not everyone who reads this has met a step '{name}'. {remedy} If only some "
            "conditions have that step, vary this text by condition.",
        )
    kept = {
        each.name: {key for paradigm in each.paradigms for key in paradigm.measures()}
        for each in named
    }
    if keeping := [step for step, measures in kept.items() if measure in measures]:
        return keeping
    known = [key for key in MEASURES if any(key in measures for measures in kept.values())]
    whose = f"'{name}' has no" if name else "no step so far has a"
    raise BadLine(line, f"{start} {whose} score called `{measure}`. {suggest(measure, known)}")


def _check_in_markdown(written: str, step: Step, line: int) -> None:
    for paradigm in step.paradigms:
        rest = rewrite_markdown(paradigm.settings, lambda _: "").model_dump(mode="json")
        if written in dict(_quotes_in(rest)):
            raise BadLine(
                line,
                f"{{{{{written}}}}} would be shown as it is typed here. A score can be quoted "
                "only in Markdown, so move it to the step's `text`.",
            )


def _needed(wanted: Column, earlier: Sequence[Step], step: Step, line: int) -> str:
    """The answer's full name."""
    fitting = {
        f"{name}.{column.name}": f"{each.name}.{column.name}"
        for each in earlier
        for name in _names_of(each, seen_from=step)
        for column in each.paradigm.answer_columns()
        if replace(column, name=wanted.name, description=wanted.description) == wanted
    }
    if wanted.name not in fitting:
        remedy = suggest(wanted.name, fitting) if fitting else "Add one to an earlier survey."
        raise BadLine(
            line,
            f"'{wanted.name}' is not {wanted.description} that comes before this step in every "
            f"condition that has it. {remedy}",
        )
    return fitting[wanted.name]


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
