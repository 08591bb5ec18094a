"""Which expert to ask, tried on a table of labels. See docs/models/expert-query.md."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from relylab.errors import UserError
from relylab.files import whole_or_absent
from relylab.fits.expert_query import exhibits, labels
from relylab.fits.expert_query.comparison import Effort, compare, effort_for
from relylab.fits.expert_query.findings import Findings
from relylab.fits.expert_query.mixups import mixups
from relylab.fits.expert_query.panel import Panel, read_panel
from relylab.fits.result import Fit
from relylab.models.experts import UNASKED, WARM_UP, learn
from relylab.report.document import OnProgress, quietly
from relylab.report.exhibit import Exhibit, Missing
from relylab.trials.reader import Data, FileOptions
from relylab.trials.selection import counted

MOST_THRESHOLDS, MOST_REPEATS = 30, 100
REPLAYING = 0.85  # of the time


@dataclass(frozen=True, eq=False, repr=False)
class PanelFit(Fit):
    def save_consensus(self, path: str | os.PathLike[str]) -> None:
        """Each item's consensus and the posterior over its missing labels, as CSV."""
        with whole_or_absent(Path(path)) as file:
            file.write(self.report.files("consensus")["csv"])


def fit(
    data: Data,
    *,
    thresholds: Sequence[float] | None = None,
    repeats: int = 1,
    warm_up: int = WARM_UP,
    shuffle: bool = True,
    thorough: bool = False,
    seed: int = 0,
    experts: Sequence[str] | None = None,
    classifier: bool = True,
    numbered_from: int | None = None,
    name: str | None = None,
    source: str | None = None,
    on_progress: OnProgress = quietly,
    **file_options: Unpack[FileOptions],
) -> PanelFit:
    """Error against queries, the panel's correlations and each consensus, or a `UserError`.

    Args:
        data: A file or a DataFrame, with a row for each item and the columns `p_<class>` and
            `expert_<name>`.
        thresholds: The error rates to stop at. 0 is always added.
        repeats: How many orders of the items to average over.
        warm_up: How many items every expert labels first.
        shuffle: Whether items arrive in a random order, or in the table's.
        thorough: Whether a large table gets as many thresholds and draws as a small one.
        seed: Fixes the orders and the draws.
        experts: The panel's names or columns, if not all that are called `expert_<name>`.
        classifier: Whether to use the probabilities. Without it, the table needs none.
        numbered_from: 0 or 1, if labels count the classes in the order of their columns.
        name: What messages and titles call the data.
        source: Which rows to use, if the table has a column `source`.
        on_progress: Is told the share that is done, and what is being done.
        file_options: `encoding`, `separator`, `sheet` and `header_row`, if guessed wrongly.
    """
    _check(thresholds, repeats, warm_up, seed, numbered_from)
    panel = read_panel(
        data,
        name=name,
        source=source,
        experts=experts,
        classifier=classifier,
        numbered_from=numbered_from,
        **file_options,
    )
    complete = (panel.votes != UNASKED).all(axis=1)
    effort = effort_for(0 if thorough else panel.votes.size * len(panel.classes))
    if thresholds is not None:
        effort = effort._replace(thresholds=tuple(sorted({*thresholds, 0}, reverse=True)))

    values: dict[str, Any] = {"curve": [], "baselines": None, "saving": None, "calibration": None}
    doubts = list(mixups(panel))
    notes = [*panel.notes, *doubts, *_about_silent_experts(panel)]
    summary = ["Caution: the classes may be mixed up, as the notes explain."] if doubts else []
    summary.append(_summary(panel))
    parts: list[Exhibit | Missing]
    if reason := _why_no_replay(panel, int(complete.sum()), warm_up):
        parts = [Missing(exhibits.CURVE, reason)]
        notes.append(f"Nothing was replayed. {reason}")
    else:
        known = panel.probabilities[complete], panel.votes[complete]
        comparison = compare(
            *known,
            effort=effort,
            warm_up=warm_up,
            seed=seed,
            repeats=repeats,
            shuffle=shuffle,
            on_progress=lambda share, doing: on_progress(REPLAYING * share, doing),
        )
        findings = Findings(panel, *known, comparison, warm_up, repeats)
        values |= findings.values()
        parts = exhibits.of_replay(findings)
        summary.append(exhibits.verdict(findings))
        notes += _about_replay(findings, effort)

    on_progress(REPLAYING, "Fitting all the labels")
    posterior = learn(panel.probabilities, panel.votes, seed=seed, sweeps=4 * effort.sweeps)
    correlations = labels.correlations(panel, posterior)
    outlooks = labels.outlooks(panel, posterior, seed)
    parts += [
        exhibits.correlations(correlations),
        exhibits.consensus(labels.table(panel, outlooks)),
    ]
    values |= {
        "items": len(panel.items),
        "replayed": 0 if reason else int(complete.sum()),
        "classes": panel.classes,
        "label_counts": panel.label_counts,
        "classifiers": panel.classifiers,
        "experts": panel.experts,
        "settings": {"warm_up": warm_up, "repeats": repeats, "shuffle": shuffle, "seed": seed},
        "correlations": correlations.to_dict("records"),
        "consensus": list(labels.records(panel, outlooks)),
    }
    return PanelFit(
        "expert-query", panel.name, panel.source, " ".join(summary), values, parts, notes
    )


def _check(
    thresholds: Sequence[float] | None,
    repeats: int,
    warm_up: int,
    seed: int,
    numbered_from: int | None,
) -> None:
    for threshold in () if thresholds is None else thresholds:
        if not 0 <= threshold < 1:
            raise UserError(
                f"--thresholds must be from 0 to under 1, not {threshold:g}. Write 5% as 0.05."
            )
    if thresholds is not None and len(thresholds) > MOST_THRESHOLDS:
        raise UserError(f"--thresholds takes up to {MOST_THRESHOLDS}, not {len(thresholds)}.")
    if not 1 <= repeats <= MOST_REPEATS:
        raise UserError(f"--repeats must be from 1 to {MOST_REPEATS}, not {repeats}.")
    if warm_up < 1:
        raise UserError(f"--warm-up must be 1 or more, not {warm_up}.")
    if seed < 0:
        raise UserError(f"--seed must be 0 or more, not {seed}.")
    if numbered_from not in (None, 0, 1):
        raise UserError(f"--numbered-from must be 0 or 1, not {numbered_from}.")


def _why_no_replay(panel: Panel, complete: int, warm_up: int) -> str | None:
    items = len(panel.items)
    if complete == items <= warm_up:
        raise UserError(
            f"{panel.name} has only {counted(items, 'item')}, and every expert labels the first "
            f"{warm_up}, which leaves none to replay. Add more rows, or lower --warm-up."
        )
    has = f"A replay needs every expert's label, and has that for {complete:,} of {items:,} items"
    if complete <= warm_up:
        return f"{has}. That leaves none after the warm-up of {warm_up}."
    if complete < items / 2:
        return (
            f"{has}. A panel that stops early finishes only its hard items, so these would not "
            "stand for the rest. To replay them anyway, remove the other rows."
        )
    return None


def _about_silent_experts(panel: Panel) -> Iterator[str]:
    for expert, own in zip(panel.experts, panel.votes.T, strict=True):
        if (own == UNASKED).all():
            yield (
                f"The expert '{expert}' has no labels, but counts as one of the panel. What is "
                "said of them is a guess from the others. If they are no member, remove the column."
            )


def _about_replay(findings: Findings, effort: Effort) -> Iterator[str]:
    if lacking := len(findings.panel.items) - len(findings.votes):
        yield (
            f"The replay leaves out {counted(lacking, 'item')} with a blank label. If labels are "
            "blank because an item was easy, the rest are harder, and the saving is understated."
        )
    if findings.warm_up > len(findings.votes) / 4:
        yield (
            f"The warm-up takes {findings.warm_up} of {len(findings.votes):,} items, so little "
            "can be saved. The method pays off over a few hundred."
        )
    if effort.draws < (full := effort_for(0).draws):
        yield (
            f"The table is large, so each item got {effort.draws} draws. --thorough takes "
            f"{full:,} and more thresholds, and several times as long."
        )


def _summary(panel: Panel) -> str:
    classifiers = counted(len(panel.classifiers), "classifier") if panel.classifiers else None
    counts = [f"{name} {count:,}" for name, count in panel.label_counts.items()]
    if blanks := int(np.count_nonzero(panel.votes == UNASKED)):
        counts[-1] += f", and {counted(blanks, 'blank')}"
    return (
        f"{counted(len(panel.items), 'item')} in {len(panel.classes)} classes, with "
        f"{len(panel.experts)} experts ({', '.join(panel.experts)}) and "
        f"{classifiers or 'no classifier'}. Labels by class: {', '.join(counts)}. "
        "The consensus is the whole panel's most common vote, which needn't be the truth."
    )
