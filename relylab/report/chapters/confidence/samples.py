"""Each kind of confidence beside whether its answer was right, overall and by condition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relylab.analysis.columns import Selection
from relylab.analysis.display import UNDEFINED
from relylab.analysis.groups import natural_order
from relylab.analysis.results import Estimate, Group
from relylab.metrics.tally import Booleans, Floats, Integers
from relylab.report import figures
from relylab.report.findings import Findings

FEW_ANSWERS = 10
MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Source:
    key: str
    answer: str
    """The answer that this confidence is about."""
    label: str
    style: dict[str, Any]


INITIAL = Source("initial", "initial", "Initial confidence", figures.PERSON)
ADVICE = Source("advice", "advice", "AI's confidence", figures.AI)
FINAL = Source("final", "final", "Final confidence", figures.TEAM)
JUDGED = Source(
    "judged", "advice", "Belief in the advice", {"color": figures.PURPLE, "marker": "^"}
)
SOURCES = (INITIAL, ADVICE, FINAL, JUDGED)


@dataclass(frozen=True, eq=False)
class Part:
    """All the trials, or one condition's."""

    condition: str | None
    group: Group
    rows: Integers

    @property
    def name(self) -> str:
        return self.condition or "overall"


@dataclass(frozen=True, eq=False)
class Sample:
    source: Source
    part: Part
    confidence: Floats
    right: Booleans

    @property
    def keys(self) -> dict[str, Any]:
        """What names it in an exhibit's data."""
        return {"confidence_of": self.source.key, "condition": self.part.condition}

    def metric(self, name: str) -> Estimate:
        return self.part.group.metrics[f"{self.source.key}_{name}"]


def split(findings: Findings) -> list[Part]:
    """Everything, and then the conditions if there are some to compare."""
    overall = Part(None, findings.results.overall, np.arange(len(findings.scores)))
    return [overall] + [
        Part(name, group, np.flatnonzero(findings.scores["group"] == name))
        for name, group in findings.groups.items()
        if len(findings.groups) > 1
    ]


def samples_of(findings: Findings, parts: Sequence[Part], scale: str) -> Iterator[Sample]:
    """Those that have trials. `scale` is `probability` or `rank`."""
    scores = findings.scores.filter(regex="_(probability|rank|right)$")
    columns = {str(name): column.to_numpy() for name, column in scores.items()}
    for source in SOURCES:
        needed = f"{source.key}_{scale}", f"{source.answer}_right"
        for part in parts if findings.has(*needed) else ():
            confidence, right = map(Selection(columns, part.rows).__getitem__, needed)
            if (known := ~np.isnan(confidence + right)).any():
                yield Sample(source, part, confidence[known], right[known] == 1)


def sources_in(samples: Sequence[Sample]) -> list[Source]:
    return list(dict.fromkeys(sample.source for sample in samples))


def parts_in(samples: Sequence[Sample]) -> list[Part]:
    parts = dict.fromkeys(sample.part for sample in samples)
    return sorted(parts, key=lambda part: (part.condition is not None, natural_order(part.name)))


def panels_in(samples: Sequence[Sample]) -> list[Part]:
    """The conditions, or everything if there are none."""
    parts = parts_in(samples)
    return [part for part in parts if part.condition] or parts


def wide_table(samples: Sequence[Sample], cell: Callable[[Sample], str], what: str) -> pd.DataFrame:
    """A row for each part, and a column for each source."""
    cells = {(sample.part, sample.source): cell(sample) for sample in samples}
    sources = sources_in(samples)
    return pd.DataFrame(
        {what: part.name} | {each.label: cells.get((part, each), UNDEFINED) for each in sources}
        for part in parts_in(samples)
    )


def listed(samples: Sequence[Sample]) -> str:
    """Their names, as in "Initial confidence, Final confidence (overall, hidden)"."""
    labels: dict[str, list[str]] = {}
    for source in sources_in(samples):
        parts = [sample.part for sample in samples if sample.source is source]
        names = [part.name for part in parts]
        if (conditions := sum(part.condition is not None for part in parts)) > MOST_NAMED:
            names[-conditions:] = [f"{conditions} conditions"]
        labels.setdefault(", ".join(names), []).append(source.label)
    return "; ".join(f"{', '.join(own)} ({where})" for where, own in labels.items())


def about_few_answers(samples: Sequence[Sample]) -> Iterator[str]:
    if few := [s for s in samples if min(s.right.sum(), (~s.right).sum()) < FEW_ANSWERS]:
        yield (
            f"These rest on under {FEW_ANSWERS} right or under {FEW_ANSWERS} wrong answers, so "
            f"they are fragile: {listed(few)}."
        )
