"""The Bayes-optimal combination of a person and an AI. See docs/models/combination.md."""

from collections.abc import Sequence
from typing import Unpack

from relylab.errors import UserError, suggest
from relylab.fits.combination import summaries, what_if
from relylab.fits.combination.pairs import fit_pairs
from relylab.fits.combination.trials import fit_trials
from relylab.fits.result import Fit
from relylab.models.combination.combiner import CALIBRATIONS
from relylab.trials import ReadOptions, Trials
from relylab.trials.needs import as_ranked_trials, require
from relylab.trials.reader import Data, several

ROLES = ("truth", "initial", "initial_confidence", "advice", "advice_confidence")


def fit(
    data: Data | Trials | None = None,
    *,
    by: str | Sequence[str] = (),
    calibration: str | None = None,
    rival_accuracy: float | None = None,
    person_accuracy: float | None = None,
    ai_accuracy: float | None = None,
    person_auroc: float | None = None,
    ai_auroc: float | None = None,
    covariance: float | None = None,
    **read_options: Unpack[ReadOptions],
) -> Fit:
    """How well a person and an AI could do together.

    Args:
        data: A table of trials, or of summaries with a row for each pair. Leave it out for a
            what-if, and give the two accuracies and AUROCs, and any covariance, instead.
        by: The columns to split by, in place of `condition`.
        calibration: Whose trials calibrate the ideal combiner: shrunk (the default), pooled or own.
        rival_accuracy: Also find the AUROC that makes an AI of this accuracy the better partner.
        read_options: Those of `read_trials`, such as `map` and `confidence_scale`.
    """
    numbers = {
        "person_accuracy": person_accuracy,
        "ai_accuracy": ai_accuracy,
        "person_auroc": person_auroc,
        "ai_auroc": ai_auroc,
        "covariance": covariance,
    }
    given = {name: value for name, value in numbers.items() if value is not None}
    if rival_accuracy is not None:
        what_if.check_share("rival_accuracy", rival_accuracy)
    if calibration not in (None, *CALIBRATIONS):
        remedy = suggest(str(calibration), CALIBRATIONS)
        raise UserError(f"--calibration: there is none called '{calibration}'. {remedy}")

    if data is None:
        pair = what_if.pair_of(given)
        what_if.refuse({"by": by, "calibration": calibration, **read_options}, "a what-if")
        return what_if.fit_pair(pair, rival_accuracy)
    what_if.refuse(given, "a table, which gives its own values")

    try:
        trials = _trials(data, read_options)
    except UserError:
        if isinstance(data, Trials) or not (table := summaries.find(data, read_options)):
            raise
    else:
        return fit_trials(trials, several(by), calibration or "shrunk", rival_accuracy)
    what_if.refuse({"calibration": calibration}, "a table of summaries")
    return fit_pairs(table, read_options, several(by), rival_accuracy)


def _trials(data: Data | Trials, read_options: ReadOptions) -> Trials:
    trials = as_ranked_trials(data, read_options)
    if trials.estimates:
        raise UserError(
            f"{trials.name} holds numeric estimates, and this model is of answers that are right "
            "or wrong. `relylab analyze --report` gives the best weighted average of estimates."
        )
    require(trials, *ROLES, purpose="the combination")
    return trials
