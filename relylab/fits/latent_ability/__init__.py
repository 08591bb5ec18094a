"""Fit the model of ability before and after access to an AI. See docs/models/latent-ability.md."""

from dataclasses import asdict
from typing import Any, Unpack

import pandas as pd

from relylab.errors import UserError, suggest
from relylab.fits.latent_ability import cautions, exhibits
from relylab.fits.latent_ability.cohort import PREDICTORS, Cohort, cohort_of
from relylab.fits.latent_ability.estimates import Estimates, slope_names
from relylab.fits.latent_ability.posterior import Sampling, summary
from relylab.fits.result import Fit
from relylab.report.document import OnProgress, quietly
from relylab.trials import ReadOptions, Trials
from relylab.trials.reader import Data, as_trials

NO_PREDICTOR = "none"


def fit(
    data: Data | Trials,
    *,
    predictor: str = "solo",
    conditions: bool = False,
    against: str | None = None,
    compare: bool = False,
    chains: int = Sampling.chains,
    draws: int = Sampling.draws,
    warmup: int = Sampling.warmup,
    seed: int = Sampling.seed,
    on_progress: OnProgress = quietly,
    **read_options: Unpack[ReadOptions],
) -> Fit:
    """What predicts each person's change in ability at puzzles. Needs the extra `bayes`.

    Args:
        predictor: The measure of help: `"solo"` (the solo share), `"requests"` or `"none"`.
        conditions: Adds an indicator for each condition but one.
        against: That one; naming it adds the indicators. By default, the first without help.
        compare: Also compares models on held-out participants, which takes five fits of each.
        chains, draws, warmup, seed: The sampler's. `draws` are kept from each chain.
    """
    if predictor not in (known := [*PREDICTORS, NO_PREDICTOR]):
        raise UserError(f"There is no predictor '{predictor}'. {suggest(predictor, known)}")
    usage = None if predictor == NO_PREDICTOR else predictor
    sampling, conditions = Sampling(chains, draws, warmup, seed), conditions or against is not None
    _require_extra()
    trials = as_trials(data, read_options)
    cohort = cohort_of(trials, [usage] if usage else [], conditions=conditions)
    if usage and not cohort.varies(usage):
        raise UserError(
            f"{trials.name}: everyone has the same {PREDICTORS[usage].label}, so it can predict "
            "nothing. Add --predictor none."
        )
    reference = cohort.reference(against) if conditions else None

    on_progress(0, f"Sampling {chains} chains")
    found = _estimate(cohort, usage, reference, sampling)
    warnings = list(cautions.about_sampling(found.parameters, found.posterior.divergences, chains))
    parts = [
        exhibits.coefficients(found),
        *([exhibits.change(found, usage)] if usage else []),
        exhibits.diagnostics(found, sampling, warnings),
    ]
    values = _values(found, sampling, converged=not warnings)
    if compare:
        models = _compare(trials, found, sampling, on_progress)
        parts.append(exhibits.comparison(models))
        values["comparison"] = models.to_dict("records")
    values["cautions"] = [caution for part in parts for caution in part.cautions]
    notes = [*trials.notes, *cohort.notes]
    return Fit("latent-ability", trials.name, trials.source, _summary(found), values, parts, notes)


def _require_extra() -> None:
    try:
        from relylab.fits.latent_ability import sampler  # noqa: F401
    except ImportError as error:
        raise UserError(
            f"The latent ability model needs the extra 'bayes', which isn't installed ({error}). "
            'In your clone of relylab, run: pip install ".[bayes]"'
        ) from None


def _estimate(
    cohort: Cohort, predictor: str | None, reference: str | None, sampling: Sampling
) -> Estimates:
    from relylab.fits.latent_ability import sampler

    people = cohort.people(predictor, reference)
    posterior = sampler.sample(people, sampling)
    named = posterior.named(slope_names(cohort, predictor, reference))
    rows = {name: summary(draws) | sampler.diagnose(draws) for name, draws in named.items()}
    parameters = pd.DataFrame.from_dict(rows, "index").rename_axis("parameter")
    return Estimates(cohort, predictor, reference, people, posterior, parameters)


def _compare(
    trials: Trials, found: Estimates, sampling: Sampling, on_progress: OnProgress
) -> pd.DataFrame:
    from relylab.fits.latent_ability.comparison import candidates, compare

    measured = found.cohort.table.dropna(axis="columns", how="all")
    usable = [
        name
        for name, each in PREDICTORS.items()
        if each.key in measured and each.role in trials.frame
    ]
    cohort = cohort_of(trials, usable, conditions=found.reference is not None)
    return compare(candidates(cohort, found.predictor, found.reference), sampling, on_progress)


def _summary(found: Estimates) -> str:
    sentences = [
        f"The ability of {len(found.participants):,} participants before and after access to an "
        "AI, from their accuracy and time."
    ]
    if found.reference:
        sentences.append(f"Conditions are compared with '{found.reference}'.")
    if found.predictor:
        sentences.append(
            f"People chose how much help to use, so the {PREDICTORS[found.predictor].label}'s "
            "coefficient is an association, not an effect."
        )
    return " ".join(sentences)


def _values(found: Estimates, sampling: Sampling, *, converged: bool) -> dict[str, Any]:
    people, cohort, parameters = found.participants, found.cohort, found.parameters

    def means(some: pd.DataFrame) -> dict[Any, Any]:
        return {"participants": len(some), **some[["before", "change", "after"]].mean().to_dict()}

    raw = cohort.measures | {
        name: cohort.table[name] for name in PREDICTORS if name in cohort.table
    }
    return {
        "predictor": found.predictor or NO_PREDICTOR,
        "against": found.reference,
        "overall": {
            **means(people),
            "left_out": cohort.left_out,
            "parameters": parameters.to_dict("index"),
        },
        "conditions": {
            name: means(people[people["condition"] == name]) for name in cohort.conditions
        },
        "participants": people.to_dict("index"),
        "standardisation": {
            name: {"mean": values.mean(), "sd": values.std(ddof=1)} for name, values in raw.items()
        },
        "diagnostics": {
            "converged": converged,
            "r_hat": parameters["r_hat"].max(skipna=False),
            **parameters[["ess_bulk", "ess_tail"]].min(skipna=False).to_dict(),
            "divergences": found.posterior.divergences,
            **asdict(sampling),
        },
    }
