"""Small trial tables, written as lines of CSV."""

import io

import pandas as pd

import relylab


def analyze(*lines, **options):
    return relylab.analyze(pd.read_csv(io.StringIO("\n".join(lines))), resamples=100, **options)


def counted(group):
    """Each metric's value and denominator, as the JSON gives them."""
    return {key: (found["value"], found["n"]) for key, found in group.to_dict()["metrics"].items()}


def notes(results):
    return " ".join(results.notes)
