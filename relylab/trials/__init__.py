"""The trial table: one row per trial, with a column for each role. See docs/analysis.md."""

from relylab.trials.reader import ReadOptions, Trials, read_trials

__all__ = ["ReadOptions", "Trials", "read_trials"]
