"""Fit the models of `relylab.models` to a trial table. See docs/models.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relylab.errors import UserError, suggest

if TYPE_CHECKING:
    from relylab.fits.result import Fit

# Each is a module here, with a function `fit`.
MODELS = (
    "recalibration",
    "latent-ability",
    "combination",
    "meta-d",
    "population",
    "preference",
    "prosocial-pomdp",
    "engagement",
    "expert-query",
)


def fit(model: str, *data: Any, **options: Any) -> "Fit":
    """Fit a model to a file, a DataFrame or what `read_trials` returned.

    The options are the model's own, and those of `read_trials`.
    """
    name = model.replace("_", "-")
    if name not in MODELS:
        raise UserError(f"There is no model '{model}'. {suggest(name, MODELS)}")
    found: Fit = import_module(f"{__name__}.{name.replace('-', '_')}").fit(*data, **options)
    return found
