"""Notice a classifier or an expert whose classes seem to be the others' in another order."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import bdtr

from relylab.fits.expert_query.panel import Panel
from relylab.models.experts.voting import Floats, tally

LEAST_CORRELATION = 0.3


def mixups(panel: Panel) -> Iterator[str]:
    counts = tally(panel.votes, len(panel.classes)).astype(float)
    for name, stated in zip(panel.classifiers, panel.probabilities.swapaxes(0, 1), strict=True):
        if doubt := _doubt(stated, counts, panel.classes):
            yield (
                f"Check the classes. Against the experts' labels, '{name}' {doubt} Each p_ column "
                "must be named for its class, and with --numbered-from stand in the numbers' "
                "order. If the labels were misread, each consensus has the wrong name."
            )
    for name, votes in zip(panel.experts, panel.votes.T, strict=True):
        own = (votes[:, None] == np.arange(len(panel.classes))).astype(float)
        if doubt := _doubt(own, counts - own, panel.classes):
            yield (
                f"Check the classes. Against the others' labels, the expert '{name}' {doubt} "
                "All must write each class in the same way."
            )


def _doubt(own: Floats, counts: Floats, classes: list[str]) -> str | None:
    """Both arrays are [items, classes]: one judge's probabilities, and the votes of the rest."""
    both = own.any(axis=1) & counts.any(axis=1)
    if not (items := int(both.sum())):
        return None
    own, shares = own[both], counts[both] / counts[both].sum(axis=1, keepdims=True)
    favourites = own == own.max(axis=1, keepdims=True)
    agreement = ((favourites * shares).sum(axis=1) / favourites.sum(axis=1)).mean()
    chance = 1 / len(classes)
    far_below = agreement < chance / 2 and bdtr(round(agreement * items), items, chance) < 0.001
    swaps = [f"'{classes[a]}' goes with their '{classes[b]}'" for a, b in _swaps(own, shares)]
    if not (far_below or swaps):
        return None
    return f"agrees {agreement:.0%} of the time, where guessing would get {chance:.0%}" + (
        f": its {', and its '.join(swaps[:3])}." if swaps else "."
    )


def _swaps(own: Floats, shares: Floats) -> list[tuple[int, int]]:
    """The classes that pair off far better another way. Two of many can leave agreement high."""
    first, second = (each - each.mean(axis=0) for each in (own, shares))
    spreads = np.outer(np.linalg.norm(first, axis=0), np.linalg.norm(second, axis=0))
    correlations = first.T @ second / np.maximum(spreads, 1e-9)
    least = max(LEAST_CORRELATION, 3.5 / np.sqrt(len(own)))  # or chance would do it
    return [
        (int(a), int(b))
        for a, b in zip(*linear_sum_assignment(correlations, maximize=True), strict=True)
        if correlations[a, b] > max(least, correlations[a, a] + least)
    ]
