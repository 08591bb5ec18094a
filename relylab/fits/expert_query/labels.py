"""What the fit to all the labels says: who goes with whom, and what the blanks would hold."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from relylab.fits.expert_query.panel import Panel
from relylab.models.experts import UNASKED, Outlook, Posterior


def correlations(panel: Panel, posterior: Posterior) -> pd.DataFrame:
    names = [*panel.classifiers, *(f"expert {name}" for name in panel.experts)]
    draws = posterior.correlations()
    mean, (low, high) = draws.mean(axis=0), np.quantile(draws, [0.05, 0.95], axis=0)
    return pd.DataFrame(
        [
            (names[a], names[b], mean[a, b], low[a, b], high[a, b])
            for a, b in combinations(range(len(names)), 2)
        ],
        columns=["first", "second", "correlation", "low", "high"],
    )


def outlooks(panel: Panel, posterior: Posterior, seed: int) -> list[Outlook]:
    forecast = posterior.forecaster(seed=seed)
    anything = forecast(panel.probabilities[0])  # an item with every label needs no draws
    return [
        (forecast(stated) if UNASKED in votes else anything).outlook(votes)
        for stated, votes in zip(panel.probabilities, panel.votes, strict=True)
    ]


def records(panel: Panel, found: Sequence[Outlook]) -> Iterator[dict[str, Any]]:
    """For each item. A tie has no consensus."""
    for item, votes, outlook in zip(panel.items, panel.votes, found, strict=True):
        yield {
            "item": item,
            "consensus": None if outlook.tie else panel.classes[outlook.best],
            "certainty": outlook.certainty,
            "status": "tie" if outlook.tie else "decided" if outlook.decided else "predicted",
            "labels": int((votes != UNASKED).sum()),
            "ask_next": None if outlook.ask is None else panel.experts[outlook.ask],
            "chances": dict(zip(panel.classes, outlook.consensus, strict=True)),
            "unasked": {
                expert: dict(zip(panel.classes, chances, strict=True))
                for expert, vote, chances in zip(panel.experts, votes, outlook.votes, strict=True)
                if vote == UNASKED
            },
        }


def table(panel: Panel, found: Sequence[Outlook]) -> pd.DataFrame:
    """The same, flat. If any label is blank, each expert has a column for each class."""
    frame = pd.DataFrame(records(panel, found)).drop(columns=["chances", "unasked"])
    names = [f"chance:{name}" for name in panel.classes]
    parts = [frame, pd.DataFrame([each.consensus for each in found], columns=names)]
    if UNASKED in panel.votes:
        names = [f"vote:{expert}:{name}" for expert in panel.experts for name in panel.classes]
        parts.append(pd.DataFrame([each.votes.ravel() for each in found], columns=names))
    return pd.concat(parts, axis="columns")
