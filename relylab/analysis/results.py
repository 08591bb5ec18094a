"""What an analysis found, as objects, as JSON and as data frames."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import pandas as pd

from relylab.analysis import display, terminal
from relylab.analysis.bootstrap import LEVEL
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

    def to_dict(self) -> dict[str, Any]:
        metrics = {key: _with_nulls(asdict(found)) for key, found in self.metrics.items()}
        return {"participants": self.participants, "trials": self.trials, "metrics": metrics}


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
        columns = [*(field.name for field in fields(Contrast)), "paired"]
        return pd.DataFrame(self._contrast_rows(), columns=columns)

    def sections(self, against: str | None = None) -> list[display.Section]:
        """The results as formatted rows, for a page or a terminal."""
        return display.sections(self, against)

    def to_dict(self) -> dict[str, Any]:
        """What `relylab analyze --json` prints. What is undefined is None."""
        reported = [METRICS[key] for key in self.overall.metrics]
        return {
            "overall": self.overall.to_dict(),
            "conditions": {name: group.to_dict() for name, group in self.conditions.items()},
            "contrasts": [_with_nulls(row) for row in self._contrast_rows()],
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

    def _contrast_rows(self) -> list[dict[str, Any]]:
        return [asdict(contrast) | {"paired": contrast.paired} for contrast in self.differences]


def _with_nulls(row: dict[str, Any]) -> dict[str, Any]:
    return {
        key: None if isinstance(value, float) and math.isnan(value) else value
        for key, value in row.items()
    }
