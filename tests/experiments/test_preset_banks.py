"""A preset on a bank that doesn't suit it says so, and names the cause."""

import pytest

from experiments.presets import preset_text
from experiments.presets.adapting import on_bank
from stimuli.items import Item

CHOICE = {"options": {"A": "Yes", "B": "No"}, "answer": "A"}
ADVISED = {"ai_answer": "A", "ai_confidence": 0.7}


@pytest.mark.parametrize(
    ("preset", "item", "count", "cause"),
    [
        ("estimation", CHOICE, 50, "item '0' has options"),
        ("estimation", {"answer": "Paris"}, 50, "an answer that is no number"),
        ("estimation", {"answer": "12"}, 2, "at least 3 items"),
        ("estimation", {"answer": "12"}, 3, None),
        ("judge-advisor", {"answer": "12"} | ADVISED, 50, "the estimation preset"),
        ("judge-advisor", {"answer": "Paris"}, 50, "no wrong answer to give"),
        ("judge-advisor", {"answer": "Paris", "extra": {"Wrong answer": "Rome"}}, 50, None),
        ("judge-advisor", CHOICE | ADVISED, 50, None),
        ("calibration-gap", CHOICE | {"ai_answer": "A"}, 50, "has no ai_confidence"),
        ("calibration-gap", CHOICE, 50, None),
    ],
)
def test_a_misfit_is_named(preset, item, count, cause):
    items = [Item(id=str(number), **item) for number in range(count)]
    _, notes = on_bank(preset, preset_text(preset, "study"), "mine", items)
    misfits = [note for note in notes if note.startswith("The bank 'mine' doesn't suit")]
    assert [cause in note for note in misfits] == ([True] if cause else [])
