"""From a trial table to metrics, intervals and contrasts. See docs/analysis.md."""

from relylab.analysis.results import Results
from relylab.analysis.run import analyze

__all__ = ["Results", "analyze"]
