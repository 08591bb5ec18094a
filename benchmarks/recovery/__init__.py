"""Whether each model recovers known parameters from simulated participants."""

import pkgutil
from importlib import import_module
from typing import Any


def measure() -> dict[str, Any]:
    return {
        module.name: import_module(f"{__name__}.{module.name}").measure()
        for module in pkgutil.iter_modules(__path__)
        if not module.name.startswith("_")
    }
