"""Sort trials by when they came, and by the confidence that the adviser showed."""

from itertools import count

import numpy as np
import pandas as pd

from relylab.metrics.tally import Integers
from relylab.tables import Table, parse_probabilities
from relylab.trials import Trials
from relylab.trials.cells import as_text

SHOWN_CONFIDENCE = "advice_confidence_shown"
MOST_BINS = 8
STAGES = ("early", "late")
FEWEST_TRIALS_AT_A_LEVEL = 5


def position_bins(scores: pd.DataFrame) -> pd.DataFrame:
    """The `first` and `last` position of each trial's bin.

    Bins reach as far as a tenth of some condition's people got, so that one long run can't
    flatten everyone's curve. Trials beyond that have no bin.
    """
    lengths = scores.groupby(["condition", "participant"], observed=True)["position"].max()
    end = int(lengths.groupby("condition", observed=True).quantile(0.9, "nearest").max())
    edges = bin_edges(end)
    position = scores["position"].to_numpy()
    number = np.searchsorted(edges, position.clip(max=end))
    ends = pd.DataFrame({"first": edges[number - 1] + 1, "last": edges[number]}, scores.index)
    return ends.where(scores["position"] <= end, axis="index").astype("Int64")


def bin_edges(trials: int) -> Integers:
    """Bins of a round width. A remainder of under half a bin joins the last one.

    >>> bin_edges(50).tolist(), bin_edges(21).tolist()
    ([0, 10, 20, 30, 40, 50], [0, 5, 10, 15, 21])
    """
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    width = next(width for width in widths if trials <= MOST_BINS * width)
    return np.array([*range(0, trials - (width - 1) // 2, width), trials])


def stages(scores: pd.DataFrame) -> pd.Series:
    """`early` for the first third of a person's trials in a condition, and `late` for the last."""
    own = scores.groupby(["condition", "participant"], observed=True)["position"]
    before, length = own.cumcount(), own.transform("size")
    third = np.where(length == 2, 1, length // 3)
    codes = np.select([before < third, before >= length - third], [0, 1], -1)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(STAGES)), scores.index)


def confidence_levels(confidence: pd.Series) -> pd.Series:
    """To the nearest tenth, with halves rounded up.

    >>> confidence_levels(pd.Series([0.04, 0.25, 0.35, 0.96])).tolist()
    [0.0, 0.3, 0.4, 1.0]
    """
    return (confidence * 10 + 0.5 + 1e-9) // 1 / 10


def shown_confidence(trials: Trials) -> pd.Series:
    """The number that people saw, and NaN on trials for which the table records none."""
    if SHOWN_CONFIDENCE not in trials.frame:
        return pd.Series(np.nan, trials.frame.index)
    cells = as_text(trials.frame[SHOWN_CONFIDENCE])
    return parse_probabilities(cells, Table(trials.name, cells.to_frame()))
