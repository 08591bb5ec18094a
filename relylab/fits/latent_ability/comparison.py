"""Compare models by how well they predict the last test of people they weren't fitted to."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

from relylab.fits.latent_ability import sampler
from relylab.fits.latent_ability.cohort import MOST_CONDITIONS, PREDICTORS, Cohort
from relylab.fits.latent_ability.posterior import FOLDS, Posterior, Sampling, batches
from relylab.metrics.tally import Floats
from relylab.models.latent_ability import People, expected_test, forecast, log_density_after
from relylab.report.document import OnProgress

NO_PREDICTOR, SAME_CHANGE = "first ability only", "constant change"


def candidates(cohort: Cohort, chosen: str | None, against: str | None) -> dict[str, People]:
    """The same people, with the predictors of each model that their columns allow."""
    found = {
        each.label: cohort.people(name) for name, each in PREDICTORS.items() if cohort.varies(name)
    }
    if 1 < len(cohort.conditions) <= MOST_CONDITIONS and cohort.table["condition"].notna().all():
        usage = chosen if chosen and cohort.varies(chosen) else None
        label = f"{PREDICTORS[usage].label} + condition" if usage else "condition"
        found[label] = cohort.people(usage, cohort.reference(against))
    return found | dict.fromkeys([NO_PREDICTOR, SAME_CHANGE], cohort.people(None))


def compare(
    models: Mapping[str, People], sampling: Sampling, on_progress: OnProgress
) -> pd.DataFrame:
    """A row for each model, best first."""
    count = len(models[SAME_CHANGE].outcomes)
    folds = np.random.default_rng(sampling.seed).permutation(count) % FOLDS
    width = max(people.predictors.shape[1] for people in models.values())
    rows, densities = {}, {}
    for done, (name, people) in enumerate(models.items()):
        on_progress(done / len(models), f"Fitting {FOLDS} folds of '{name}'")
        padded, scores = _padded(people, width), np.empty((count, 3))
        r_hats, divergences = [], 0
        for held in (folds == fold for fold in range(FOLDS)):
            fitted = sampler.sample(padded.only(~held), sampling, same_change=name == SAME_CHANGE)
            scores[held] = np.vstack([held_out(fitted, few) for few in batches(padded.only(held))])
            r_hats.append(_worst_r_hat(fitted))
            divergences += fitted.divergences
        densities[name] = scores[:, 0]
        rows[name] = {
            "participants": count,
            "log_likelihood": scores[:, 0].sum(),
            "accuracy_mse": scores[:, 1].mean(),
            "log_time_mse": scores[:, 2].mean(),
            "r_hat": np.max(r_hats),
            "divergences": divergences,
        }
    table = pd.DataFrame.from_dict(rows, "index").sort_values("log_likelihood", ascending=False)
    behind = pd.DataFrame(densities).sub(densities[table.index[0]], axis="index")
    table = table.assign(difference=behind.sum(), difference_se=behind.std() * math.sqrt(count))
    return table.reset_index(names="model")


def held_out(posterior: Posterior, people: People) -> Floats:
    """Each person's log density of their last test, and squared errors of its two measures."""
    draws = posterior.spaced
    log_densities = log_density_after(draws, people)
    log_density = special.logsumexp(log_densities, axis=0) - math.log(len(log_densities))
    predicted = np.mean(expected_test(draws, forecast(draws, people).mean), axis=1).T
    return np.column_stack([log_density, (people.outcomes[:, 2:] - predicted) ** 2])


def _padded(people: People, width: int) -> People:
    """A predictor that is always 0 changes nothing, and lets all models share one compilation."""
    missing = width - people.predictors.shape[1]
    return people._replace(predictors=np.pad(people.predictors, [(0, 0), (0, missing)]))


def _worst_r_hat(posterior: Posterior) -> float:
    each = np.moveaxis(np.dstack(posterior.draws), 2, 0)
    return float(np.max([sampler.r_hat(draws) for draws in each if draws.any()]))
