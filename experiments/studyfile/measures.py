"""The metrics and outcomes that a design can give, as far as is known without playing it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from experiments.declare import Column
from experiments.paradigms.draw import Banks
from experiments.studyfile.design import Condition, Design, Step
from relylab.analysis import ratings
from relylab.metrics import METRICS, Metric
from relylab.metrics.registry.metric import SHARE, UNBOUNDED, Section
from relylab.naming import ASKED, OUTCOME, PER
from relylab.scales import Scale
from relylab.trials.outcomes import OF_TRIALS, measures_in
from relylab.trials.variables import kinds_of
from stimuli.items import Item

Levels = Mapping[str, str]

EVERY_METRIC = {**METRICS, **{metric.key: metric for metric in ratings.METRICS}}
# A table has these columns only if some trial, of any condition, has one of those.
ONLY_WITH = {
    "final_assigned": {"requested", "delegated", "timed_shown"},
    "aided": {"withheld"},
    **{f"solo_seconds_{phase}": {f"requests_{phase}"} for phase in ("before", "during", "after")},
    "objects_right_tested": {"objects_right_before"},
    "is_after": {"objects_right_after"},
}


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    definition: str = ""
    section: str = ""
    bounds: tuple[float, float] = UNBOUNDED
    per: Sequence[str] | None = None
    """For a participant's score or choice, the factors at each of whose levels they give one."""
    per_participant: bool = False
    """Whether it averages each participant's own value, where others pool trials."""
    by_item: bool = True
    """Whether its intervals allow for variation between items."""

    @classmethod
    def of(cls, metric: Metric) -> "Measure":
        about = metric.key, metric.title, metric.definition.replace("`", ""), metric.section
        return cls(*about, metric.bounds, None, metric.per_participant, metric.by_item)

    @classmethod
    def called(cls, key: str) -> "Measure":
        """Whatever is known of it without a design."""
        return cls.of(EVERY_METRIC[key]) if key in EVERY_METRIC else cls(key, key)


class Place(NamedTuple):
    """Some trials that count, and are alike in what they measure."""

    levels: Levels
    """Of every factor, of `condition` and `block`, and of what their paradigm varies itself."""
    measures: Mapping[str, Measure]


def measures_of(design: Design, banks: Banks | None = None) -> dict[str, Measure]:
    """By key. Without `banks`, it lacks the outcomes that depend on the items, such as clips'."""
    return measures_at(places_of(design, banks))


def measure_of(design: Design, key: str) -> Measure:
    """For describing a hypothesis, whether or not the design can test it."""
    return (key not in EVERY_METRIC and measures_of(design).get(key)) or Measure.called(key)


def measures_at(places: Iterable[Place]) -> dict[str, Measure]:
    found = {key: each for place in places for key, each in place.measures.items()}
    return {key: found[key] for key in [*EVERY_METRIC, *found] if key in found}


def splits_of(design: Design, places: Sequence[Place]) -> dict[str, list[str]]:
    """What a hypothesis can compare or be confined to, with its levels."""
    own, blocks = design.factors | design.within, [place.levels["block"] for place in places]
    others = {
        "condition": [condition.name for condition in design.conditions],
        "block": list(dict.fromkeys(blocks)),
    }
    for place in places:
        for name, level in place.levels.items():
            if level not in others.setdefault(name, []):
                others[name].append(level)
    return own | {name: levels for name, levels in others.items() if name not in own}


def places_of(design: Design, banks: Banks | None = None) -> list[Place]:
    banks = {name: _telling((banks or {}).get(name, ())) for name in design.bank_names}
    paradigms = (paradigm for step in design.steps for paradigm in step.paradigms)
    anywhere = {name for each in paradigms for name in each.metric_columns() or ()}
    absent = {name for name, wanted in ONLY_WITH.items() if not wanted & anywhere}
    places = []
    for condition in design.conditions:
        advisers = [c for each in condition.advisers.values() for c in each.adviser.trial_columns()]
        scores = list(_scores(condition))
        for step in condition.steps:
            for variant, paradigm in zip(step.variants, step.paradigms, strict=True):
                if (columns := paradigm.metric_columns()) == set():
                    continue
                levels = {"condition": condition.name, "block": step.name} | condition.levels
                levels |= (step.within.levels if step.within else {}) | variant.levels
                measures = [
                    *_metrics(None if columns is None else frozenset(columns - absent)),
                    *(each for own, each in scores if own.items() <= levels.items()),
                    *_trial_outcomes([*paradigm.trial_columns(banks), *advisers], anywhere),
                ]
                by_key, varied = {each.key: each for each in measures}, paradigm.trial_levels()
                places += [
                    Place(dict(zip(varied, values, strict=True)) | levels, by_key)
                    for values in product(*varied.values())
                ]
    return places


def _telling(items: Sequence[Item]) -> list[Item]:
    """One item that brings a bank's outcomes, since the columns of them all take seconds."""
    return [*islice((item for item in items if item.clip), 1)] or [*items[:1]]


@cache
def _metrics(columns: frozenset[str] | None) -> list[Measure]:
    def is_given(metric: Metric, filled: frozenset[str]) -> bool:
        # A fallback borrows its unaided trials from wherever the study has some.
        borrows = metric.fallback and {*metric.fallback.needs} <= filled | {"withheld"}
        return bool(filled & {*metric.answers} and ({*metric.needs} <= filled or borrows))

    return [Measure.of(m) for m in EVERY_METRIC.values() if columns is None or is_given(m, columns)]


def _scores(condition: Condition) -> Iterator[tuple[Levels, Measure]]:
    """Each with the levels of the trials that carry it."""
    for step in condition.steps:
        ranges = {scale.name: _range_of(scale) for scale in step.paradigm.scales()}
        for column in step.paradigm.answer_columns():
            if column.outcome:
                stem, levels = condition.carrying(step)
                factors = (_exported(factor, condition.steps) for factor in levels)
                name = PER.join([f"{OUTCOME}{stem}.{column.name}", *factors])
                for each in _outcomes(name, column, list(levels)):
                    yield levels, replace(each, bounds=ranges.get(column.name, each.bounds))


def _range_of(scale: Scale) -> tuple[float, float]:
    times = len(scale.items) if scale.method == "sum" else 1
    return scale.lowest * times, scale.highest * times


def _exported(factor: str, steps: Sequence[Step]) -> str:
    taken = any(factor in step.paradigm.Row.model_fields for step in steps)
    return f"factor_{factor}" if taken or factor in ("block", "trial") else factor


def _trial_outcomes(columns: Sequence[Column], named: set[str]) -> Iterator[Measure]:
    names = {column.name for column in columns}
    for column in columns:
        is_part = column.name.rpartition(".")[0] in names or column.name.endswith(".order")
        is_typed = column.type is str and not column.values
        is_told = column.outcome or (column.name in OF_TRIALS and column.name in named)
        if is_told or (column.name.startswith(ASKED) and not (is_part or is_typed)):
            yield from _outcomes(column.name, column, None)


def _outcomes(name: str, column: Column, per: Sequence[str] | None) -> Iterator[Measure]:
    kinds = ["false", "true"] if column.type is bool else kinds_of(column.values, column.outcome)
    once = per is not None
    section = Section.SCORES if once else Section.ASKED
    for key, title, kind in measures_in(name, kinds, is_export=True):
        bounds = SHARE if kind else UNBOUNDED
        yield Measure(key, title, column.description, section, bounds, per, once, not once)
