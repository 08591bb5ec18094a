"""Meta-d′: the d′ that an ideal observer would need to give the confidence ratings that were given.

After Maniscalco and Lau (2012). Evidence is Normal(∓meta-d′ / 2, 1) for the two truths. It is cut
once to give the answer, at the same criterion relative to meta-d′ as the answers show relative to
d′, and further out on each side to give the ratings. The likelihood is that of the ratings, given
truth and answer.

A table of counts has the shape (truth, answer, level), with the least sure level first. Tables
are fitted side by side, since a call of an optimiser for each would take most of the time.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from relylab.metrics.tally import Booleans, Floats, Integers, ratio

SIDES = np.array([-1.0, 1.0])
FIRST_GAP = 0.5
MOST_STEPS = 300
TOLERANCE = 1e-8  # on the gain in log-likelihood that another step promises
# Without padding the likelihood can rise for ever, and the search then stops where it is flat.
LARGEST_VARIANCE = 1e4
TABLES_AT_ONCE = 500


def estimate(tables: ArrayLike, *, pad: bool = True) -> pd.DataFrame:
    """A row for each table: `d_prime`, `criterion`, `meta_d`, `m_ratio` and `log_likelihood`.

    With K levels, `pad` adds 1 / 2K to every cell first. What the counts can't tell is NaN.

    >>> counts = [[[30, 60], [15, 5]], [[15, 5], [30, 60]]]
    >>> round(float(estimate([counts], pad=False).loc[0, "d_prime"]), 2)
    1.82
    """
    raw = np.asarray(tables, float)
    counts = raw + pad / (2 * raw.shape[-1])
    answers = counts.sum(axis=-1)
    said_second = np.where(raw.any(axis=(2, 3)), ratio(answers[..., 1], answers.sum(axis=-1)), 0)
    z = special.ndtri(np.where(np.isin(said_second, (0, 1)), np.nan, said_second))
    d_prime, criterion = z[:, 1] - z[:, 0], -z.mean(axis=1)

    meta_d, likelihood = np.full((2, len(raw)), np.nan)
    usable = np.flatnonzero(np.abs(d_prime) > 1e-9)
    for start in range(0, len(usable), TABLES_AT_ONCE):
        rows = usable[start : start + TABLES_AT_ONCE]
        meta_d[rows], likelihood[rows] = _maximise(counts[rows], d_prime[rows], criterion[rows])
    found = {"d_prime": d_prime, "criterion": criterion, "meta_d": meta_d}
    return pd.DataFrame(found | {"m_ratio": ratio(meta_d, d_prime), "log_likelihood": likelihood})


def cell_shares(d_prime: float, criterion: float, meta_d: float, gaps: ArrayLike) -> Floats:
    """The share of trials in each cell of a table, when the two truths are equally common.

    `gaps` are the distances between cuts, outwards from the answer's: K − 1 for both answers, or
    a row for each.
    """
    log_gaps = np.log(np.broadcast_to(gaps, (2, np.shape(gaps)[-1])))
    parameters = np.append(meta_d, log_gaps)[None]
    ratings, _ = _ratings(parameters, np.array([criterion / d_prime]))
    answers = special.ndtr(np.outer(SIDES * d_prime / 2 - criterion, SIDES))
    shares: Floats = answers[..., None] * ratings[0] / 2
    return shares


def simulate(generator: np.random.Generator, shares: Floats, trials: int) -> Integers:
    """A table of counts, drawn with the chances that `cell_shares` gave."""
    return generator.multinomial(trials, shares.ravel()).reshape(shares.shape)


def informative(tables: Floats) -> Booleans:
    """Whether each has right answers, wrong ones and two levels. If not, padding makes the fit."""
    right, wrong = tables[:, [0, 1], [0, 1]], tables[:, [0, 1], [1, 0]]
    levels = tables.any(axis=(1, 2)).sum(axis=1)
    return np.asarray(right.any(axis=(1, 2)) & wrong.any(axis=(1, 2)) & (levels > 1))


def _ratings(parameters: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """P(level, given truth and answer), and its slope in each parameter along a last axis.

    A row of `parameters` is meta-d′ and the logarithms of the gaps. `bias` is criterion / d′.
    """
    tables, gaps = len(parameters), np.exp(parameters[:, 1:])
    levels = gaps.shape[1] // 2 + 1
    # Which gaps lie between the answer's cut and the start of each level: (answer, level, gap).
    passed = np.kron(np.eye(2), np.tri(levels, levels - 1, -1)).reshape(2, levels, -1)

    # Where each level starts, measured outwards from the mean of the evidence.
    slopes = np.empty((tables, 2, 2, levels, parameters.shape[1]))
    slopes[..., 0] = ((bias[:, None] - SIDES / 2)[..., None] * SIDES)[..., None]
    slopes[..., 1:] = passed * gaps[:, None, None, None]
    starts = slopes[..., 0] * parameters[:, 0, None, None, None] + slopes[..., 1:].sum(axis=-1)

    # In logarithms, since a rare answer lies far out in the tail.
    log_beyond = special.log_ndtr(-starts)
    hazard = math.sqrt(2 / math.pi) / special.erfcx(starts / math.sqrt(2))
    log_slopes = -hazard[..., None] * slopes
    at_least = np.exp(log_beyond - log_beyond[..., :1])
    at_least_slopes = at_least[..., None] * (log_slopes - log_slopes[..., :1, :])
    chances = at_least * -np.expm1(np.diff(log_beyond, append=-np.inf))
    return chances.clip(1e-200), -np.diff(at_least_slopes, axis=-2, append=0)


def _likelihood(parameters: Floats, bias: Floats, counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Each table's log-likelihood, its gradient and the Fisher information."""
    chances, slopes = _ratings(parameters, bias)
    slopes = slopes.reshape(len(counts), -1, parameters.shape[1])
    gradient = ((counts / chances).reshape(len(counts), 1, -1) @ slopes)[:, 0]
    weights = (counts.sum(axis=-1, keepdims=True) / chances).reshape(len(counts), 1, -1)
    information = (slopes.swapaxes(1, 2) * weights) @ slopes
    ridge = 1e-10 * np.eye(parameters.shape[1])  # an unused level's gap has no information
    return (counts * np.log(chances)).sum(axis=(1, 2, 3)), gradient, information + ridge


def _maximise(counts: Floats, d_prime: Floats, criterion: Floats) -> tuple[Floats, Floats]:
    """Meta-d′ and the log-likelihood, by Fisher scoring. Both are NaN if there is no maximum."""
    bias = criterion / d_prime
    parameters = np.full((len(counts), 2 * counts.shape[-1] - 1), math.log(FIRST_GAP))
    parameters[:, 0] = d_prime
    value, gradient, information = _likelihood(parameters, bias, counts)
    stride, rows = np.ones(len(counts)), np.arange(len(counts))
    for _ in range(MOST_STEPS):
        steps = np.linalg.solve(information[rows], gradient[rows, :, None])[..., 0]
        rising = stride[rows] * (steps * gradient[rows]).sum(axis=1) > TOLERANCE
        rows, steps = rows[rising], steps[rising]
        if not len(rows):
            break
        steps /= np.abs(steps).max(axis=1, keepdims=True).clip(1)
        tried = parameters[rows] + stride[rows, None] * steps
        found = _likelihood(tried, bias[rows], counts[rows])
        better = found[0] > value[rows]
        for kept, new in zip(
            (parameters, value, gradient, information), (tried, *found), strict=True
        ):
            kept[rows[better]] = new[better]
        stride[rows] = np.where(better, (2 * stride[rows]).clip(max=1), stride[rows] / 4)
    lost = ~(np.abs(np.linalg.inv(information)[:, 0, 0]) < LARGEST_VARIANCE)
    lost[rows] = True
    return np.where(lost, np.nan, parameters[:, 0]), np.where(lost, np.nan, value)
