"""Which of an item's named explanations go with its advice, and the record of their use."""

from experiments.paradigms.advice.explaining.checks import check_explanations, explanation_cautions
from experiments.paradigms.advice.explaining.perusal import (
    Perusal,
    explanation_cells,
    explanation_columns,
    explanations_shown,
    note_use,
)
from experiments.paradigms.advice.explaining.picking import Picked, pick_explanations
from experiments.paradigms.advice.explaining.rules import ExplanationSettings

__all__ = [
    "ExplanationSettings",
    "Perusal",
    "Picked",
    "check_explanations",
    "explanation_cautions",
    "explanation_cells",
    "explanation_columns",
    "explanations_shown",
    "note_use",
    "pick_explanations",
]
