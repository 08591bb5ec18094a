"""Correlated experts and classifiers: what a panel will say, and whom to ask next.

The model is that of Kelly, Boyd, Showalter, Steyvers and Smyth (2025). The priors and the sampler
are relylab's. See docs/models/expert-query.md.

Probabilities are arrays of [items, classifiers, classes]. Votes are integer arrays of
[items, experts], which hold a class's place, or `UNASKED`.
"""

from relylab.models.experts.learning import learn
from relylab.models.experts.outlook import Outlook
from relylab.models.experts.posterior import Posterior
from relylab.models.experts.schedule import ERROR_RATE, WARM_UP, next_refit
from relylab.models.experts.voting import UNASKED, is_decided, leaders

__all__ = [
    "ERROR_RATE",
    "UNASKED",
    "WARM_UP",
    "Outlook",
    "Posterior",
    "is_decided",
    "leaders",
    "learn",
    "next_refit",
]
