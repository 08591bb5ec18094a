"""The priors, and NumPyro's sampler. This is the only module that needs the extra `bayes`."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from arviz_stats.base.array import array_stats
from numpyro.distributions import Exponential, Normal
from numpyro.infer import NUTS

from relylab.fits.latent_ability.posterior import Posterior, Sampling
from relylab.metrics.tally import Floats
from relylab.models.latent_ability import Array, Parameters, People, log_likelihood, stand_ins

TARGET_ACCEPTANCE = 0.99
TREE_DEPTH = 12
WIDEST_START = 2
TAILS = (0.05, 0.95)
ARVIZ: Any = array_stats  # its methods have no types

# The sampler moves one vector, which compiles and runs about three times faster than named sites.
# It holds the logs of these, then those that are Normal(0, 1), and then the slopes, which are too.
EXPONENTIAL_RATES = {"sigma_delta": 2.0, "sigma_accuracy": 1.0, "sigma_time": 1.0}
NORMAL = ("alpha_0", "alpha_theta", "mu_accuracy", "mu_time")
SCALES, FIXED = len(EXPONENTIAL_RATES), len(EXPONENTIAL_RATES) + len(NORMAL)


def sample(people: People, sampling: Sampling, *, same_change: bool = False) -> Posterior:
    """Compiles once for each number of predictors and length of chain, whoever the people are.

    `same_change` holds alpha_theta and sigma_delta at 0.
    """
    few, count = stand_ins(people), float(len(people.outcomes))
    generator = np.random.default_rng(sampling.seed)

    def chain() -> Any:
        start = generator.uniform(-WIDEST_START, WIDEST_START, FIXED + few.predictors.shape[1])
        key = generator.integers(2**32, size=2, dtype=np.uint32)
        return _chain(key, start, few, count, same_change, sampling.warmup, sampling.draws)

    with jax.enable_x64(True):
        vectors, diverged = zip(*(chain() for _ in range(sampling.chains)), strict=True)
    draws = _unpacked(np.stack(vectors), same_change, np.exp)
    return Posterior(draws, int(np.sum(np.stack(diverged))))


def r_hat(draws: Floats) -> float:
    """Rank-normalised and split. `draws` has a row for each chain."""
    with np.errstate(all="ignore"):  # a chain that never moved has no variance
        return float(ARVIZ.rhat(draws))


def diagnose(draws: Floats) -> dict[str, float]:
    return {
        "r_hat": r_hat(draws),
        "ess_bulk": float(ARVIZ.ess(draws, method="bulk")),
        "ess_tail": float(ARVIZ.ess(draws, method="tail", prob=TAILS)),
    }


def _unpacked(vector: Array, same_change: Array, exp: Any) -> Parameters:
    scales = {name: exp(vector[..., at]) for at, name in enumerate(EXPONENTIAL_RATES)}
    others = {name: vector[..., at] for at, name in enumerate(NORMAL, SCALES)}
    model = Parameters(**scales, **others, slopes=vector[..., FIXED:])
    free = 1 - same_change  # by arithmetic, since a branch would be compiled apart
    return model._replace(
        alpha_theta=model.alpha_theta * free, sigma_delta=model.sigma_delta * free
    )


def _potential(vector: Array, people: People, count: float, same_change: bool) -> Array:
    logs, rates = vector[:SCALES], jnp.array([*EXPONENTIAL_RATES.values()])
    of_scales = Exponential(rates).log_prob(jnp.exp(logs)) + logs  # with the Jacobian of exp
    prior = of_scales.sum() + Normal(0, 1).log_prob(vector[SCALES:]).sum()
    model = _unpacked(vector, same_change, jnp.exp)
    return -prior - count * log_likelihood(model, people, jnp.log).mean()


@partial(jax.jit, static_argnames=["warmup", "draws"])
def _chain(
    key: Array,
    start: Floats,
    people: People,
    count: float,
    same_change: bool,
    warmup: int,
    draws: int,
) -> Any:
    kernel = NUTS(
        potential_fn=partial(_potential, people=people, count=count, same_change=same_change),
        target_accept_prob=TARGET_ACCEPTANCE,
        max_tree_depth=TREE_DEPTH,
    )

    def step(state: Any, _: None) -> Any:
        state = kernel.sample(state, (), {})
        return state, (state.z, state.diverging)

    first = kernel.init(key, warmup, start, (), {})
    _, (vectors, diverged) = jax.lax.scan(step, first, length=warmup + draws)
    return vectors[warmup:], diverged[warmup:]
