"""What each of a panel's experts has done. Labels have no truth or advice, so no metric applies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

from analysis.contents import Content
from analysis.tables import study_table
from experiments.models import Study
from experiments.studyfile.panels import is_only_a_panel
from relylab.trials.selection import counted

NO_METRICS = (
    "A panel's labels have no right answer and no advice, so there is no accuracy or reliance to "
    "measure. The study's Panel tab has each item's consensus."
)
PICKED = (
    "Agreement is the share of other experts' labels on the same items that match. After the "
    "warm-up, a panel gives its experts different items, and mostly hard ones, so neither that "
    "nor the classes' shares describe the whole bank."
)


@dataclass(frozen=True)
class Expert:
    name: str
    labelled: int
    passed: int
    median_seconds: float | None
    classes: dict[str, int]
    compared: int
    """Pairs of one of their labels and another expert's, on the same item."""
    agreed: int


@dataclass(frozen=True)
class Labels:
    items: int
    """How many have a label."""
    experts: list[Expert]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def headline(self) -> str:
        given = counted(sum(each.labelled for each in self.experts), "label")
        return (
            f"{counted(len(self.experts), 'expert')} gave {given} to {counted(self.items, 'item')}."
        )

    @property
    def notes(self) -> list[str]:
        return [NO_METRICS, PICKED]

    def table(self) -> list[list[str]]:
        """Its first row has the headings."""
        classes = sorted({name for each in self.experts for name in each.classes})
        rows = [["Expert", "Labelled", "Passed", "Median (s)", "Agreement", *classes]]
        for each in self.experts:
            seconds = "–" if each.median_seconds is None else f"{each.median_seconds:,.1f}"
            shares = (_share(each.classes.get(name, 0), each.labelled) for name in classes)
            counts = f"{each.labelled:,}", f"{each.passed:,}"
            rows.append([each.name, *counts, seconds, _share(each.agreed, each.compared), *shares])
        return rows


def are_panels(contents: Sequence[Content]) -> bool:
    return bool(contents) and all(is_only_a_panel(each.design) for each in contents)


def study_labels(study: Study, source: str) -> Labels | None:
    """None unless such runs have trials, and all of those are a panel's."""
    table = study_table(study, "trials", source)
    rows = list(table.rows) if are_panels(table.contents) else []
    return labels_in(rows) if rows else None


def labels_in(rows: Iterable[Mapping[str, Any]]) -> Labels:
    """A run that no panel took for an expert, such as a lone bot's, goes by its pseudonym."""
    by_expert = defaultdict(list)
    votes = defaultdict[str, Counter[str]](Counter)
    for row in rows:
        by_expert[row.get("expert") or row["participant"]].append(row)
        if not row["passed"]:
            votes[row["item"]][row["label"]] += 1
    return Labels(len(votes), [_expert(name, by_expert[name], votes) for name in sorted(by_expert)])


def _expert(
    name: str, rows: Sequence[Mapping[str, Any]], votes: Mapping[str, Counter[str]]
) -> Expert:
    given = [row for row in rows if not row["passed"]]
    times = [row["rt_ms"] / 1000 for row in given if row.get("rt_ms") is not None]
    return Expert(
        name=name,
        labelled=len(given),
        passed=len(rows) - len(given),
        median_seconds=median(times) if times else None,
        classes=dict(Counter(row["label"] for row in given)),
        compared=sum(votes[row["item"]].total() - 1 for row in given),
        agreed=sum(votes[row["item"]][row["label"]] - 1 for row in given),
    )


def _share(count: int, total: int) -> str:
    return f"{count / total:.0%}" if total else "–"
