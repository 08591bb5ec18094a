"""Estimate a variant's parameters at the posterior's mode, for a group and for each person."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import optimize, special

from relylab.metrics.tally import Booleans, Floats
from relylab.models.recalibration.likelihood import Derivatives, Histories, log_likelihood
from relylab.models.recalibration.variants import Variant

# Normal priors, with rates as log-odds. A group's is weak: it only keeps estimates finite.
PRIOR_MEANS = np.array([0, 1, -1.5, -1.5, -1.5, -1.5])
GROUP_PRIOR_SD = 2.0
UPPER_QUANTILE = 0.975
MOST_ITERATIONS = 1000

M = TypeVar("M", bound="Mode")


@dataclass(frozen=True, eq=False)
class Mode:
    """The posterior's peak. Arrays have a row for each person, and columns of free parameters."""

    variant: Variant
    histories: Histories
    free: Floats
    converged: bool
    log_likelihood: Floats
    gradient: Floats
    information: Floats
    prior_sd: Floats

    @property
    def uninformed(self) -> Booleans:
        """The fields that no trial bears on, such as a rate for an outcome that never came."""
        each = self.information.diagonal(axis1=1, axis2=2)
        total = each.reshape(-1, *self.free.shape).sum(axis=0)
        return np.asarray((total == 0) @ self.variant.design.T > 0)

    def _ends(self, arm: Floats) -> tuple[Floats, Floats]:
        return self.variant.values(self.free - arm), self.variant.values(self.free + arm)


class Pooled(Mode):
    """One learner for everyone, so `free` is a single row."""

    def interval(self) -> tuple[Floats, Floats]:
        """Of the six fields, by the jackknife over people. NaN with only one."""
        people = self.histories.people
        if people < 2:
            return self._ends(np.full_like(self.free, np.nan))
        # People can't disagree about what their trials leave open, so the prior's share is added.
        variance = (people - 1) * self._without_each.var(axis=0) + self._variance_from_prior
        return self._ends(special.stdtrit(people - 1, UPPER_QUANTILE) * np.sqrt(variance))

    def held_out(self) -> Floats:
        """Each person's log-likelihood under the fit to all the others. NaN with only one."""
        if self.histories.people < 2:
            return np.array([np.nan])
        return log_likelihood(self.variant.learner(self._without_each), self.histories)

    @property
    def bic(self) -> float:
        penalty = self.variant.size * math.log(self.histories.counted.sum())
        return penalty - 2 * float(self.log_likelihood.sum())

    @property
    def prior_share(self) -> Floats:
        """For each field, from 0 where the trials settle it to 1 where only the prior does."""
        share = self._variance_from_prior / np.linalg.inv(self._curvature).diagonal()
        return np.asarray(self.variant.design @ share)

    @cached_property
    def _curvature(self) -> Floats:
        prior = np.eye(self.variant.size) / GROUP_PRIOR_SD**2
        return np.asarray(self.information.sum(axis=0) + prior)

    @cached_property
    def _variance_from_prior(self) -> Floats:
        return np.asarray((np.linalg.inv(self._curvature) ** 2).sum(axis=0) / GROUP_PRIOR_SD**2)

    @cached_property
    def _without_each(self) -> Floats:
        """The estimates with each person left out: one Newton step stands in for a refit."""
        steps = np.linalg.solve(self._curvature - self.information, self.gradient[..., None])
        return np.asarray(self.free - steps[..., 0])


class Personal(Mode):
    """A learner for each person."""

    def interval(self) -> tuple[Floats, Floats]:
        """Of each person's six fields, from the posterior's curvature."""
        curvature = self.information + np.diag(self.prior_sd**-2)
        variance = np.linalg.inv(curvature).diagonal(axis1=1, axis2=2)
        return self._ends(special.ndtri(UPPER_QUANTILE) * np.sqrt(variance))


def prior_means(variant: Variant) -> Floats:
    return np.asarray(PRIOR_MEANS[variant.design.argmax(axis=0)])


def fit_pooled(variant: Variant, histories: Histories) -> Pooled:
    sd = np.full(variant.size, GROUP_PRIOR_SD)
    return _climb(Pooled, variant, histories, prior_means(variant), sd)


def fit_each(variant: Variant, histories: Histories, means: Floats, spread: Floats) -> Personal:
    """Each person's prior is the population that they come from."""
    return _climb(Personal, variant, histories, np.tile(means, (histories.people, 1)), spread)


def _climb(kind: type[M], variant: Variant, histories: Histories, means: Floats, sd: Floats) -> M:
    """People's posteriors are independent, so one search over their sum finds every peak."""

    def derivatives(free: Floats) -> tuple[Derivatives, Floats]:
        found = Derivatives(variant.learner(free), histories)
        return found, (found.gradient()[:, None] @ variant.jacobian(free))[:, 0]

    def cost(flat: Floats) -> tuple[float, Floats]:
        free = flat.reshape(means.shape)
        found, gradient = derivatives(free)
        rise = gradient.reshape(-1, flat.size).sum(axis=0)  # shared parameters add up everyone's
        distance = (free - means) / sd
        return (distance**2).sum() / 2 - found.log_likelihood.sum(), (distance / sd).ravel() - rise

    options = {"maxiter": MOST_ITERATIONS, "maxcor": 20}
    result = optimize.minimize(cost, means.ravel(), jac=True, method="L-BFGS-B", options=options)
    free = result.x.reshape(means.shape)
    (found, gradient), jacobian = derivatives(free), variant.jacobian(free)
    information = jacobian.swapaxes(-1, -2) @ found.information() @ jacobian
    converged = bool(result.success)
    return kind(
        variant, histories, free, converged, found.log_likelihood, gradient, information, sd
    )
