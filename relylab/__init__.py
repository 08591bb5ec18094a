"""The science as a plain library. It needs no Django.

    import relylab

    results = relylab.analyze("trials.csv", map={"truth": "outcome"})
    results.metrics    # a data frame
    results.contrasts  # another

See docs/analysis.md.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from relylab.errors import UserError

__all__ = [
    "Assessment",
    "Evidence",
    "Fit",
    "Report",
    "Results",
    "Trials",
    "UserError",
    "analyze",
    "assess",
    "fit",
    "make_report",
    "metrics",
    "read_trials",
    "simulate_advice_timing",
    "simulate_cascade",
]

if TYPE_CHECKING:
    from relylab import metrics
    from relylab.analysis import Results, analyze
    from relylab.fits import fit
    from relylab.fits.result import Fit
    from relylab.metacognition.assessment import Assessment, assess
    from relylab.metacognition.evidence import Evidence
    from relylab.report.build import make_report
    from relylab.report.document import Report
    from relylab.simulations.advice_timing import simulate_advice_timing
    from relylab.simulations.cascade import simulate_cascade
    from relylab.trials import Trials, read_trials
else:
    # Every command and web process imports this package, and few of them need pandas.
    _HOMES = {
        "Results": "analysis",
        "analyze": "analysis",
        "Fit": "fits.result",
        "fit": "fits",
        "Assessment": "metacognition.assessment",
        "assess": "metacognition.assessment",
        "Evidence": "metacognition.evidence",
        "Report": "report.document",
        "make_report": "report.build",
        "simulate_advice_timing": "simulations.advice_timing",
        "simulate_cascade": "simulations.cascade",
        "Trials": "trials",
        "read_trials": "trials",
    }

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("relylab.metrics")
        if name in _HOMES:
            return getattr(import_module(f"relylab.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'relylab' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
