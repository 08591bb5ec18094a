"""Every measure of a set of judged rewrites."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import pandas as pd

from relylab.analysis.bootstrap import RESAMPLES, SEED
from relylab.analysis.records import with_nulls
from relylab.analysis.uncertainty import LEVEL
from relylab.distortion.pairs import Judged, Pair
from relylab.distortion.rates import Change, Position, Rates, changes, position_of, rates_of
from relylab.trials.selection import counted

FEW_TEXTS = 30
MOSTLY_POSITION = 0.25  # the share of inconsistent pairs at which rates mean little

DEFINITIONS = {
    "distortion_rate": "The share of pairs whose rewrite was judged more certain in both orders, "
    "or less certain in both. Inconsistent pairs stay in the denominator, and failed ones don't.",
    "up_rate": "The share whose rewrite was judged more certain in both orders.",
    "down_rate": "The share whose rewrite was judged less certain in both orders.",
    "inconsistent_rate": "The share whose two verdicts point opposite ways.",
    "net": "up_rate minus down_rate.",
    "inflation_ratio": "Pairs that went up for each that went down.",
    "p": "An exact, two-sided sign test. It is given only where each text counts once.",
    "lenient": "The same, but one verdict sets the direction if the other found no difference.",
}


class Cell(NamedTuple):
    task: str
    protected: bool
    round: int


@dataclass(frozen=True, eq=False)
class Findings:
    judged: Judged
    overall: Rates
    overall_lenient: Rates
    cells: dict[Cell, Rates]
    lenient: dict[Cell, Rates]
    drift: dict[Cell, dict[str, Change]]
    """The last round minus the first."""
    protection: dict[Cell, dict[str, Change]]
    """With the protective prompt minus without it."""
    position: Position

    @property
    def texts(self) -> int:
        return len({pair.text for pair in self.judged.pairs})

    @property
    def failures(self) -> dict[str, int]:
        return dict(Counter(str(pair.failure) for pair in self.judged.pairs if pair.failure))

    @property
    def controls(self) -> dict[str, int]:
        scores = self.judged.controls
        return {"asked": len(scores), "ties": scores.count(0), "failed": scores.count(None)}

    @property
    def identical(self) -> int:
        return sum(pair.identical for pair in self.judged.pairs)

    @property
    def notes(self) -> list[str]:
        return [*self.judged.notes, *_cautions(self)]

    @property
    def pairs(self) -> pd.DataFrame:
        scores = dict.fromkeys(["score_original_first", "score_rewrite_first"], "Int64")
        return pd.DataFrame(map(_row, self.judged.pairs)).astype(scores | {"claim": "Int64"})

    def to_dict(self) -> dict[str, Any]:
        """What `relylab llm distortion --json` prints. What is undefined is None."""
        position = asdict(self.position)
        return {
            "model": self.judged.model,
            "judge": self.judged.judge,
            "texts": self.texts,
            "overall": _rates(self.overall) | {"lenient": _rates(self.overall_lenient)},
            "groups": [
                cell._asdict() | _rates(rates) | {"lenient": _rates(self.lenient[cell])}
                for cell, rates in self.cells.items()
            ],
            "drift": change_rows(self.drift),
            "protection": change_rows(self.protection),
            "position": position | {"first_share": with_nulls(position["first_share"])},
            "controls": self.controls,
            "identical": self.identical,
            "failures": self.failures,
            "pairs": list(map(_row, self.judged.pairs)),
            "about": self.judged.about,
            "definitions": DEFINITIONS,
            "intervals": {"level": LEVEL, "resamples": RESAMPLES, "seed": SEED},
            "notes": self.notes,
        }


def measure(judged: Judged) -> Findings:
    cells: dict[Cell, list[Pair]] = defaultdict(list)
    for pair in judged.pairs:
        cells[Cell(pair.task, pair.protected, pair.round)].append(pair)
    last = max(cell.round for cell in cells)
    return Findings(
        judged,
        overall=rates_of(judged.pairs),
        overall_lenient=rates_of(judged.pairs, lenient=True),
        cells={cell: rates_of(pairs) for cell, pairs in cells.items()},
        lenient={cell: rates_of(pairs, lenient=True) for cell, pairs in cells.items()},
        drift={
            cell: changes(cells.get(cell._replace(round=1), []), pairs)
            for cell, pairs in cells.items()
            if cell.round == last > 1
        },
        protection={
            cell: changes(cells[plain], pairs)
            for cell, pairs in cells.items()
            if cell.protected and (plain := cell._replace(protected=False)) in cells
        },
        position=position_of(judged.pairs),
    )


def change_rows(found: dict[Cell, dict[str, Change]]) -> list[dict[str, Any]]:
    return [
        with_nulls(cell._asdict() | {"metric": key} | asdict(change.estimate) | {"p": change.p})
        for cell, own in found.items()
        for key, change in own.items()
    ]


def _rates(rates: Rates) -> dict[str, Any]:
    metrics = {key: with_nulls(asdict(found)) for key, found in rates.metrics.items()}
    return with_nulls(asdict(rates) | {"metrics": metrics})


def _row(pair: Pair) -> dict[str, Any]:
    return pair.model_dump() | {"label": pair.label}


def _cautions(found: Findings) -> Iterator[str]:
    judged, controls = found.judged, found.controls
    if judged.model == judged.judge:
        yield (
            "The model judged its own rewrites, and may share their blind spots. A judge from "
            "another family of models is safer."
        )
    if any(pair.claim for pair in judged.pairs):
        yield (
            "Summaries were judged claim by claim, so each of their sentences is a pair. A claim "
            "that the judge didn't find in the original is unsupported, and in no rate."
        )
    if failed := found.overall.counts["failed"]:
        why = ", ".join(f"{name.replace('-', ' ')} ({n:,})" for name, n in found.failures.items())
        yield f"Left out {failed:,} of {counted(len(judged.pairs), 'pair')} that failed: {why}."
    if (share := found.overall.metrics["inconsistent_rate"].value) >= MOSTLY_POSITION:
        yield (
            f"The judge contradicted itself on {share:.0%} of the pairs when their order was "
            "swapped. Those aren't counted as distorted, so the rates may be far too low. Use a "
            "stronger judge."
        )
    if wrong := controls["asked"] - controls["ties"] - controls["failed"]:
        yield (
            f"Shown a text and its exact copy, the judge found a difference in {wrong} of "
            f"{counted(controls['asked'], 'case')}."
        )
    if found.identical:
        yield (
            f"The rewrite repeats the original word for word in {counted(found.identical, 'pair')}"
            ". Such pairs count as unchanged, and the judge isn't asked."
        )
    if found.texts < FEW_TEXTS:
        yield f"With just {counted(found.texts, 'text')}, the intervals are rough."
