"""When a fit shouldn't be taken at its word."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from relylab.fits.latent_ability.cohort import PREDICTORS, is_constant
from relylab.models.latent_ability import People
from relylab.trials.selection import counted

HIGHEST_R_HAT = 1.01
FEWEST_EFFECTIVE_PER_CHAIN = 100
FEW_PEOPLE = 30
SIGNIFICANCE = 0.05


def about_sampling(diagnostics: pd.DataFrame, divergences: int, chains: int) -> Iterator[str]:
    """`diagnostics` has a row for each parameter. What is undefined counts as bad."""
    unmixed = diagnostics.index[~(diagnostics["r_hat"] <= HIGHEST_R_HAT)]
    if len(unmixed):
        yield (
            f"The chains disagree (R-hat above {HIGHEST_R_HAT}) on {', '.join(unmixed)}. Don't "
            "report this fit: raise --warmup and --draws."
        )
    enough = FEWEST_EFFECTIVE_PER_CHAIN * chains
    scarce = diagnostics.index[~diagnostics[["ess_bulk", "ess_tail"]].ge(enough).all(axis=1)]
    if len(scarce):
        yield (
            f"There are fewer than {enough} effective draws of {', '.join(scarce)}, so means and "
            "intervals will vary with the seed. Raise --draws."
        )
    if divergences:
        yield (
            f"{counted(divergences, 'draw')} diverged, so the sampler may have missed part of the "
            "posterior. Raise --warmup; if that doesn't help, the model may not suit these data."
        )


def about_people(people: People, predictor: str | None) -> Iterator[str]:
    outcomes, predictors = people
    if len(outcomes) < FEW_PEOPLE:
        yield f"With only {len(outcomes)} participants, the priors have a large say."
    first_test = outcomes[:, 0] - outcomes[:, 1]
    if predictor and not is_constant(first_test):
        link = stats.pearsonr(first_test, predictors[:, 0])
        if link.pvalue < SIGNIFICANCE:
            yield (
                f"The {PREDICTORS[predictor].label} goes with performance in the first test "
                f"(r = {link.statistic:.2f}). The model takes it to be unrelated to first ability, "
                "so its coefficient partly reflects who was abler to begin with."
            )


def about_comparison(models: pd.DataFrame) -> Iterator[str]:
    runner_up = models.iloc[1]
    if -runner_up["difference"] < 2 * runner_up["difference_se"]:
        yield "The best model leads by less than two standard errors, so the order is uncertain."
    doubtful = models["model"][~(models["r_hat"] <= HIGHEST_R_HAT) | (models["divergences"] > 0)]
    if len(doubtful):
        yield (
            f"Some fold had a divergence or an R-hat above {HIGHEST_R_HAT} for: "
            f"{', '.join(doubtful)}. Raise --warmup and --draws."
        )
