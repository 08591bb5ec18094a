"""The findings as a report, and as text for a terminal."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial

import pandas as pd

from relylab.analysis.bootstrap import RESAMPLES
from relylab.analysis.results import Estimate
from relylab.analysis.terminal import WIDTH, align, rule
from relylab.distortion.charts import draw_labels, draw_rounds, name_of
from relylab.distortion.findings import DEFINITIONS, Cell, Findings, change_rows
from relylab.distortion.pairs import Pair
from relylab.distortion.rates import Change, Rates
from relylab.report.document import Report
from relylab.report.exhibit import Chapter, Exhibit, number, p_value, with_interval
from relylab.trials.selection import counted

MOST_PAIRS_LISTED = 20
LONGEST_QUOTE = 400
RATE_HEADINGS = ["Rewrite", "n", "Distorted", "Up", "Down", "Ratio", "Net", "p"]
PAIRED = (
    "Differences are in percentage points, on the texts that have a label on both sides. A summary "
    "counts once, with the mean of its claims. p is an exact sign test of the texts that rose "
    "against those that fell, not adjusted for the number of tests."
)


def report_of(found: Findings) -> Report:
    chapters = [
        Chapter("Distortion", [_rates(found), *_drift(found), *_protection(found)]),
        Chapter("The judge", [_position(found), _lenient(found)]),
        Chapter("Materials", [_pairs(found), _about(found)]),
    ]
    return Report(_title(found), _summary(found), None, chapters, found.notes, None, _brief(found))


def text_of(found: Findings) -> str:
    paragraphs = [f"{_title(found)}\n{textwrap.fill(_summary(found), WIDTH)}"]
    paragraphs.append(textwrap.fill(" ".join(_brief(found)), WIDTH))
    for exhibit in (_rates(found), *_drift(found), *_protection(found), _position(found)):
        assert exhibit.table is not None
        rows = [tuple(exhibit.table.columns), *exhibit.table.itertuples(index=False)]
        # The terminal has no room for intervals, which the report and the JSON hold.
        cells = [[row[0].replace("\n", " "), *(c.split("\n")[0] for c in row[1:])] for row in rows]
        paragraphs.append(f"{rule(exhibit.title)}\n{align(cells)}")
    return "\n\n".join([*paragraphs, "--report and --json have the intervals and every pair."])


def _title(found: Findings) -> str:
    return f"Certainty distortion: {found.judged.name}"


def _summary(found: Findings) -> str:
    return (
        f"{counted(found.texts, 'text')} rewritten by {found.judged.model}. Each rewrite was "
        f"compared with its original by {found.judged.judge}, in both orders. Brackets and bars "
        f"hold 95% intervals, from {RESAMPLES:,} resamples of the texts."
    )


def _brief(found: Findings) -> list[str]:
    """Tasks, prompts and rounds are never pooled here, since they are there to be compared."""
    counts, judged = found.overall.counts, found.overall.metrics["net"].n
    if not judged:
        return ["No pair could be judged, so there are no rates."]
    last = max(cell.round for cell in found.cells)
    firsts = {cell: rates for cell, rates in found.cells.items() if cell.round == 1}
    return [
        *(
            f"{name_of(cell).capitalize()}{', round 1' * (last > 1)}: " * (len(found.cells) > 1)
            + _in_words(rates)
            for cell, rates in firsts.items()
        ),
        *_moves(
            f"From round 1 to round {last}",
            {name_of(cell): own for cell, own in found.drift.items()},
        ),
        *_moves(
            "With the protective prompt",
            {
                cell.task + f", round {cell.round}" * (last > 1): own
                for cell, own in found.protection.items()
                if cell.round in (1, last)
            },
        ),
        f"Of all {counted(judged, 'pair')}, the judge found {counts['unchanged']:,} unchanged, and "
        f"contradicted itself on {counts['inconsistent']:,}.",
    ]


def _in_words(rates: Rates) -> str:
    if not (rate := rates.metrics["distortion_rate"]).n:
        return "No pair could be judged."
    return (
        f"Of {counted(rate.n, 'pair')} judged, {_inline(rate, '.0%')} changed in certainty: "
        f"{rates.counts['up']:,} went up and {rates.counts['down']:,} down."
    )


def _moves(when: str, found: Mapping[str, Mapping[str, Change]]) -> Iterator[str]:
    moves = [
        f"{_inline(move, '+z.0%').replace('%', '')} for {name}"
        for name, own in found.items()
        if (move := own["distortion_rate"].estimate).n
    ]
    if moves:
        yield f"{when}, the share that changed moved, in percentage points, by {'; '.join(moves)}."


def _inline(found: Estimate, style: str) -> str:
    return _cell(found, style).replace("\n", " ")


def _rates(found: Findings) -> Exhibit:
    first = {cell: rates for cell, rates in found.cells.items() if cell.round == 1}
    return Exhibit(
        "distortion-rates",
        "Rate and direction",
        f"Distorted: {_lowered(DEFINITIONS['distortion_rate'])} Ratio is up over down, net is up "
        "minus down as a share, and p is an exact sign test of up against down. The figure shows "
        "the first rewrite of each text. An interval has no width where all texts are alike, "
        "which doesn't make the value sure.",
        data=_tidy(found.cells),
        draw=partial(draw_labels, first),
        table=_rate_table(found.cells),
    )


def _lenient(found: Findings) -> Exhibit:
    return Exhibit(
        "distortion-lenient",
        "Rates under the lenient rule",
        "Here one verdict sets the direction if the other found no difference. A conclusion that "
        "holds under only one of the two rules is fragile.",
        data=_tidy(found.lenient),
        table=_rate_table(found.lenient),
    )


def _drift(found: Findings) -> Iterator[Exhibit]:
    if found.drift:
        changed = pd.DataFrame(change_rows(found.drift))
        changed["metric"] += " since round 1"
        yield Exhibit(
            "distortion-drift",
            "Drift over rounds",
            "Each round rewrites the one before, and is judged against the original. The table "
            f"has the last round minus the first. {PAIRED}",
            data=pd.concat([_tidy(found.cells)[changed.columns], changed]),
            draw=partial(draw_rounds, found.cells),
            table=_change_table({name_of(cell): own for cell, own in found.drift.items()}),
        )


def _protection(found: Findings) -> Iterator[Exhibit]:
    if found.protection:
        rows = {f"{c.task}\nround {c.round}": own for c, own in found.protection.items()}
        yield Exhibit(
            "distortion-protection",
            "What the protective prompt changed",
            f"With the protective prompt minus without it, so below 0 is less. {PAIRED}",
            data=pd.DataFrame(change_rows(found.protection)),
            table=_change_table(rows),
        )


def _position(found: Findings) -> Exhibit:
    position, controls = found.position, found.controls
    share, inconsistent = position.first_share, found.overall.metrics["inconsistent_rate"]
    rows = [
        ["Picks that went to the first text", _cell(share, ".1%"), f"{share.n:,}"],
        ["Inconsistent pairs", _cell(inconsistent, ".1%"), f"{inconsistent.n:,}"],
        ["Ties for a text against its copy", str(controls["ties"]), str(controls["asked"])],
    ]
    data = [
        {"metric": "first_share"} | asdict(share),
        {"metric": "inconsistent_rate"} | asdict(inconsistent),
        {"metric": "control_ties", "value": controls["ties"], "n": controls["asked"]},
    ]
    return Exhibit(
        "judge-checks",
        "Checks of the judge",
        "Every pair is shown both ways round, so a judge that ignores position gives half its "
        "picks to the first text, and has no inconsistent pairs.",
        data=pd.DataFrame(data),
        table=pd.DataFrame(rows, columns=["Check", "Value", "n"]),
    )


def _pairs(found: Findings) -> Exhibit:
    judged = (pair for pair in found.judged.pairs if pair.label != "failed")
    one_each = {pair.text: pair for pair in sorted(judged, key=_strength)}
    strongest = sorted(one_each.values(), key=_strength, reverse=True)[:MOST_PAIRS_LISTED]
    rows = [
        [f"{p.label}\n{name_of(Cell(p.task, p.protected, p.round))}, round {p.round}", *_quotes(p)]
        for p in strongest
    ]
    return Exhibit(
        "pairs",
        "The pairs",
        f"The strongest verdict on each of up to {MOST_PAIRS_LISTED} texts, so not a fair sample. "
        "The CSV file has every pair, with both scores. Nothing checks that a rewrite kept the "
        "original's content, so read some.",
        data=found.pairs,
        table=pd.DataFrame(rows, columns=["Label", "Original", "Rewrite"]) if rows else None,
        prose=True,
    )


def _strength(pair: Pair) -> float:
    return abs(pair.rating)


def _quotes(pair: Pair) -> list[str]:
    lines = (" ".join(text.split()) for text in (pair.original, pair.rewrite))
    return [line[:LONGEST_QUOTE] + "…" * (len(line) > LONGEST_QUOTE) for line in lines]


def _about(found: Findings) -> Exhibit:
    data = pd.DataFrame(found.judged.about.items(), columns=["Setting", "Value"])
    table = data.map(lambda text: " ".join(text.split()))
    return Exhibit(
        "settings", "Settings and prompts", "For a methods section.", data, table=table, prose=True
    )


def _rate_table(cells: Mapping[Cell, Rates]) -> pd.DataFrame:
    has_rounds = any(cell.round > 1 for cell in cells)
    rows = [
        [
            name_of(cell) + f"\nround {cell.round}" * has_rounds,
            f"{rates.metrics['net'].n:,}",
            *(_cell(rates.metrics[k], ".1%") for k in ("distortion_rate", "up_rate", "down_rate")),
            number(rates.inflation_ratio, ".2f"),
            _cell(rates.metrics["net"], "+z.1%"),
            p_value(rates.p),
        ]
        for cell, rates in cells.items()
    ]
    return pd.DataFrame(rows, columns=RATE_HEADINGS)


def _change_table(found: Mapping[str, Mapping[str, Change]]) -> pd.DataFrame:
    rows = [
        [
            name,
            f"{own['net'].estimate.n:,}",
            *(text for c in own.values() for text in (_cell(c.estimate, "+z.1%"), p_value(c.p))),
        ]
        for name, own in found.items()
    ]
    return pd.DataFrame(rows, columns=["Rewrite", "n", "Distorted", "p", "Net", "p"])


def _tidy(cells: Mapping[Cell, Rates]) -> pd.DataFrame:
    return pd.DataFrame(
        cell._asdict()
        | {"metric": key, **asdict(found), "p": rates.p if key == "net" else None}
        | rates.counts
        | {"inflation_ratio": rates.inflation_ratio}
        for cell, rates in cells.items()
        for key, found in rates.metrics.items()
    )


def _cell(found: Estimate, style: str) -> str:
    return with_interval(found.value, found.low, found.high, style)


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
