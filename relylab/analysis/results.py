"""What an analysis found, as objects, as JSON and as data frames."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import pandas as pd

from relylab.analysis import display, terminal
from relylab.analysis.bootstrap import RESAMPLES, SEED
from relylab.analysis.uncertainty import LEVEL
from relylab.metrics import METRICS


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval and its denominator. What is undefined is NaN."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Group:
    """One condition, or all the trials."""

    name: str
    participants: int
    trials: int
    metrics: dict[str, Estimate]
    """Trials are pooled, and the interval takes the items as fixed."""
    with_items: dict[str, Estimate] = field(default_factory=dict)
    """The same values, with intervals that also allow for items. Empty if none is shared."""
    participant_means: dict[str, Estimate] = field(default_factory=dict)
    """The mean of the participants' own values. Empty where rows stand alone."""
    own_values: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False, compare=False)
    """A row for each participant, and a column for each metric."""

    def to_dict(self) -> dict[str, Any]:
        return {"participants": self.participants, "trials": self.trials} | {
            kind: {key: _with_nulls(asdict(found)) for key, found in getattr(self, kind).items()}
            for kind in ("metrics", "with_items", "participant_means")
        }


@dataclass(frozen=True)
class Contrast:
    """A metric in `condition` minus the same in `against`, with the 95% interval."""

    metric: str
    condition: str
    against: str
    value: float
    low: float
    high: float
    shared_participants: int
    p: float = math.nan
    p_adjusted: float = math.nan
    """By Holm's method, among the contrasts of the metric's section."""

    @property
    def paired(self) -> bool:
        return self.shared_participants > 0


@dataclass(frozen=True)
class Effect:
    """A main effect, which has order 1, or an interaction, with the 95% interval."""

    metric: str
    factor: str
    comparison: str
    order: int
    value: float
    low: float
    high: float
    shared_participants: int
    p: float = math.nan
    p_adjusted: float = math.nan
    """By Holm's method, among the effects of the metric's section."""

    @property
    def paired(self) -> bool:
        return self.shared_participants > 0


@dataclass(frozen=True, repr=False)
class Results:
    """Print it for a table. `metrics` and `contrasts` are data frames; `to_dict()` is the JSON."""

    name: str
    source: str | None
    overall: Group
    conditions: dict[str, Group]
    differences: list[Contrast]
    notes: list[str]
    resamples: int
    seed: int
    terms: list[Effect] = field(default_factory=list)
    shared_items: int = 0
    """How many items more than one person had. With any, comparisons allow for items."""

    @classmethod
    def without_trials(cls, name: str, source: str | None, why: str) -> "Results":
        return cls(name, source, Group("overall", 0, 0, {}), {}, [], [why], RESAMPLES, SEED)

    @property
    def groups(self) -> list[Group]:
        return [self.overall, *self.conditions.values()]

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each condition and metric. The overall rows have no condition."""
        return pd.DataFrame(
            {"condition": name, "metric": key, **asdict(found)}
            for name, group in [(None, self.overall), *self.conditions.items()]
            for key, found in group.metrics.items()
        )

    @property
    def contrasts(self) -> pd.DataFrame:
        """A row for each metric and pair of conditions."""
        return pd.DataFrame(_rows(self.differences), columns=_columns(Contrast))

    @property
    def effects(self) -> pd.DataFrame:
        """A row for each metric and main effect or interaction, where factors are crossed."""
        return pd.DataFrame(_rows(self.terms), columns=_columns(Effect))

    @property
    def participants(self) -> pd.DataFrame:
        """Each participant's own values, in each condition that they were in."""
        groups = [*self.conditions.items()] if self.conditions else [(None, self.overall)]
        frames = [
            group.own_values.rename_axis("participant").reset_index().assign(condition=name)
            for name, group in groups
        ]
        return pd.concat(frames).set_index(["participant", "condition"]).reset_index()

    def sections(self, against: str | None = None) -> list[display.Section]:
        """The results as formatted rows, for a page or a terminal."""
        return display.sections(self, against)

    def to_dict(self) -> dict[str, Any]:
        """What `relylab analyze --json` prints. What is undefined is None."""
        reported = [METRICS[key] for key in self.overall.metrics]
        return {
            "overall": self.overall.to_dict(),
            "conditions": {name: group.to_dict() for name, group in self.conditions.items()},
            "contrasts": [_with_nulls(row) for row in _rows(self.differences)],
            "effects": [_with_nulls(row) for row in _rows(self.terms)],
            "shared_items": self.shared_items,
            "baselines": {
                metric.key: metric.baseline
                for metric in reported
                if metric.baseline in self.overall.metrics
            },
            "definitions": {metric.key: metric.definition for metric in reported},
            "intervals": {"level": LEVEL, "resamples": self.resamples, "seed": self.seed},
            "source": self.source,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return terminal.render(self, with_notes=True)


def _rows(comparisons: Sequence[Contrast | Effect]) -> list[dict[str, Any]]:
    return [asdict(each) | {"paired": each.paired} for each in comparisons]


def _columns(kind: type[Contrast | Effect]) -> list[str]:
    # The p-values come last, so that the earlier columns keep their places.
    *first, p, p_adjusted = (each.name for each in fields(kind))
    return [*first, "paired", p, p_adjusted]


def _with_nulls(row: dict[str, Any]) -> dict[str, Any]:
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value
        for key, value in row.items()
    }
