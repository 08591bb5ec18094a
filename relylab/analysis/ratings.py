"""People's ratings of pairs of texts, against each other's and a model judge's."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from relylab.analysis.bootstrap import MOST_UNDEFINED
from relylab.analysis.columns import Columns
from relylab.analysis.records import with_nulls
from relylab.analysis.uncertainty import LEVEL
from relylab.distortion.agreement import ordinal_alpha, others_median, tau_b
from relylab.distortion.pairs import FEWEST_RATERS
from relylab.metrics import Metric, reliance
from relylab.metrics.registry.metric import ANY_ANSWERS, SHARE, Section
from relylab.metrics.tally import Floats, Measure, Tally, mean, same
from relylab.trials import Trials
from relylab.trials.ratings import POINTS
from relylab.trials.selection import counted

TAU_NEEDS = ("certainty_rating", "judge_rating", "consensus", "participant")


def _each_rater(rating: Floats, judge: Floats, consensus: Floats, person: Floats) -> Floats:
    """The rater's τ and the judge's, on each rater's first row. Both are there, or neither."""
    taus = np.full((2, len(rating)), np.nan)
    known = np.flatnonzero(np.isfinite(rating + judge + consensus))
    for places in pd.Series(known).groupby(person[known]).indices.values():
        rows = known[places]
        taus[:, rows[0]] = [tau_b(side[rows], consensus[rows]) for side in (rating, judge)]
    return np.where(np.isnan(taus).any(axis=0), np.nan, taus)


def _tau(key: str, label: str, definition: str, *, rater: int = 0, judge: int = 0) -> Metric:
    """The mean over raters of their two τs, with these weights."""

    def tally(*columns: Floats) -> Tally:
        return mean(np.dot([rater, judge], _each_rater(*columns)))

    most = abs(rater) + abs(judge)
    about = (key, Section.RATINGS, label, definition)
    return Metric(*about, Measure(tally), TAU_NEEDS, (-most, most), ANY_ANSWERS, by_item=False)


def _share(key: str, label: str, definition: str) -> Metric:
    return Metric(
        key, Section.RATINGS, label, definition, reliance.rate, (key,), SHARE, ANY_ANSWERS
    )


METRICS = [
    _tau(
        "rater_tau",
        "A rater's τ with the others",
        "Kendall's τ_B between a rater's ratings and the median of the other raters of the same "
        "pairs, averaged over raters.",
        rater=1,
    ),
    _tau(
        "judge_tau",
        "The judge's τ with the others",
        "The same, with the judge in each rater's place.",
        judge=1,
    ),
    _tau(
        "judge_advantage",
        "The judge's τ minus a rater's",
        "From 0 up, the judge agrees with people at least as well as the average rater does. That "
        "means something only if the raters agree with each other.",
        rater=-1,
        judge=1,
    ),
    _share(
        "same_direction",
        "Ratings in the judge's direction",
        "Share of ratings with the judge's sign: up, down or no difference.",
    ),
    _share("rated_up", "Rewrite rated more certain", "Share of ratings above 0."),
    _share("rated_down", "Rewrite rated less certain", "Share of ratings below 0."),
]


@dataclass(frozen=True)
class RaterAgreement:
    """Krippendorff's ordinal α over all the raters, with its interval from resampling pairs."""

    alpha: float
    low: float
    high: float
    pairs: int
    """Those with at least two raters."""
    fewest_raters: int
    """Of any pair."""

    @property
    def caution(self) -> str | None:
        """Why these ratings are no standard to hold a judge to, if they aren't."""
        reasons = []
        if not self.low > 0:  # or there is no interval
            reasons.append("the raters' agreement with each other can't be told from none")
        if self.fewest_raters < FEWEST_RATERS:
            reasons.append(
                f"each pair needs {FEWEST_RATERS} raters, and the least rated has "
                f"{self.fewest_raters}"
            )
        return f"Nothing is validated: {'; and '.join(reasons)}." if reasons else None

    def to_dict(self) -> dict[str, Any]:
        verdict = {"can_validate": not self.caution, "caution": self.caution}
        return with_nulls(asdict(self)) | verdict

    def __str__(self) -> str:
        if math.isnan(self.alpha):
            return "Krippendorff's α can't be estimated: it needs shared pairs and varied ratings."
        interval = "" if math.isnan(self.low) else f" [{self.low:z.3f}, {self.high:z.3f}]"
        return (
            f"Among the raters, Krippendorff's ordinal α is {self.alpha:z.3f}{interval}, on "
            f"{counted(self.pairs, 'pair')}."
        )


def ratings_of(trials: Trials) -> pd.DataFrame:
    """Each rater's first rating of each pair, and the others' median. Empty if there are none."""
    frame = trials.frame
    if "certainty_rating" not in frame:
        return pd.DataFrame()
    rated = frame[frame["certainty_rating"].notna()]
    ratings = rated.reindex(columns=["certainty_rating", "judge_rating"]).astype(float)
    if not {"participant", "item"} <= {*frame}:
        return ratings.assign(participant=math.nan, pair=math.nan, consensus=math.nan)
    names = [name for name in ("bank", "item") if name in frame]
    ratings["participant"] = pd.factorize(rated["participant"], sort=True)[0]
    pairs = rated.groupby(names, observed=True, dropna=False).ngroup()
    ratings["pair"] = pairs.where(rated["item"].notna())
    ratings = ratings[~ratings.duplicated(["participant", "pair"]) | ratings["pair"].isna()]
    shared = ratings.dropna(subset="pair")
    return ratings.assign(consensus=others_median(shared["certainty_rating"], shared["pair"]))


def columns_of(ratings: pd.DataFrame, frame: pd.DataFrame) -> Columns:
    if ratings.empty:
        return {}
    columns = {name: ratings[name].reindex(frame.index).to_numpy(float) for name in TAU_NEEDS}
    rating, judge = np.sign(columns["certainty_rating"]), np.sign(columns["judge_rating"])
    up, down = (same(rating, np.full_like(rating, sign)) for sign in (1, -1))
    return columns | {"same_direction": same(rating, judge), "rated_up": up, "rated_down": down}


def agreement_of(ratings: pd.DataFrame, resamples: int, seed: int) -> RaterAgreement | None:
    if ratings.empty:
        return None
    table = pd.crosstab(ratings["pair"], ratings["certainty_rating"])
    counts = table.reindex(columns=POINTS, fill_value=0).to_numpy(float)
    raters = counts.sum(axis=1)
    shared, rng = counts[raters > 1], np.random.default_rng(seed)
    low = high = math.nan
    if len(shared) > 1:
        draws = np.array([ordinal_alpha(rng.choice(shared, len(shared))) for _ in range(resamples)])
        if np.isnan(draws).mean() <= MOST_UNDEFINED:
            low, high = map(float, np.nanquantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]))
    return RaterAgreement(
        ordinal_alpha(shared), low, high, len(shared), int(min(raters, default=0))
    )


def about(ratings: pd.DataFrame, raters: RaterAgreement | None, trials: Trials) -> Iterator[str]:
    if not raters:
        return
    if raters.caution:
        yield raters.caution
    for role in ("item", "judge_rating"):
        if role not in trials.frame:
            yield f"Agreement with the judge needs the role {role}. {trials.remedy(role)}"
    if "bank" in trials.frame and trials.frame["bank"].isin(["starter-pairs"]).any():
        yield "The labels of starter-pairs were written with its texts. No judge gave them."
    if repeats := int(trials.frame["certainty_rating"].count()) - len(ratings):
        yield f"Left out {counted(repeats, 'rating')} of a pair that the rater had rated before."
    if thin := int((ratings["pair"].value_counts() < FEWEST_RATERS).sum()):
        yield (
            f"Fewer than {FEWEST_RATERS} people rated {thin:,} of the "
            f"{counted(ratings['pair'].nunique(), 'pair')}, so the raters' consensus is rough."
        )
