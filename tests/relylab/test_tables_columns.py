"""Roles, numbers and probabilities."""

import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relylab.errors import UserError
from relylab.tables import Table, match_roles, parse_numbers, parse_probabilities

ROLES = {"answer": ["truth", "key"], "ai_answer": ["advice"]}


def column(*cells, separator=","):
    frame = pd.DataFrame({"sure": cells}, index=range(2, len(cells) + 2), dtype="str")
    return frame["sure"], Table("trials.csv", frame, "line", separator=separator)


@pytest.mark.parametrize(
    ("columns", "mapping", "expected"),
    [
        (["ANSWER", "AI-Answer"], {}, {"answer": "ANSWER", "ai_answer": "AI-Answer"}),
        (["Key", "answer"], {}, {"answer": "answer"}),
        (["Key", "answer"], {"AI answer": "Answer"}, {"answer": "Key", "ai_answer": "answer"}),
        (["answer", "advice"], {"ai_answer": ""}, {"answer": "answer"}),
    ],
)
def test_the_map_comes_before_names_and_names_before_aliases(columns, mapping, expected):
    assert match_roles(columns, ROLES, mapping) == expected


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({}, '--map "answer=truth"'),
        ({"anwser": "key"}, "no role called 'anwser'. Did you mean 'answer'"),
        ({"answer": "trut"}, "no column called 'trut'. Did you mean 'truth'"),
    ],
)
def test_an_unclear_role_is_refused(mapping, message):
    with pytest.raises(UserError, match=message):
        match_roles(["truth", "key"], ROLES, mapping)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "−2", "+3", "1e3", ".5", "１２"], [1.5, -2, 3, 1000, 0.5, 12]),
        (["1,5", "1,234", "1.234"], [1.5, 1.234, 1234]),
        (["1.5", "1,234", "1.234"], [1.5, 1234, 1.234]),
        (["1,234,567", "250,000"], [1234567, 250000]),
        (["1 234,5", "1'000"], [1234.5, 1000]),
        (["", "NA", "n/a"], [math.nan] * 3),
    ],
)
def test_numbers_in_any_common_spelling(cells, expected):
    assert parse_numbers(*column(*cells)).tolist() == pytest.approx(expected, nan_ok=True)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_a_decimal_comma_changes_no_number(numbers):
    cells = [repr(number).replace(".", ",") for number in [0.5, *numbers]]
    assert parse_numbers(*column(*cells)).tolist() == [0.5, *numbers]


def test_bad_numbers_are_listed_by_place():
    with pytest.raises(UserError, match=r"trials\.csv") as refusal:
        parse_numbers(*column("1", "about 2", "", "1e999"))
    assert refusal.value.problems == [
        "line 3: sure 'about 2' isn't a number.",
        "line 5: sure '1e999' isn't a number.",
    ]


def test_a_comma_that_could_be_either_mark_is_refused():
    with pytest.raises(UserError, match=r"line 2: .*decimal comma or a thousands mark"):
        parse_numbers(*column("1,234", "12"))


def test_a_point_that_could_mark_thousands_is_noted():
    cells, table = column("250.000", "900", separator=";")
    assert parse_numbers(cells, table).tolist() == [250, 900]
    assert "If it marks thousands" in table.notes[0]


@pytest.mark.parametrize(
    ("cells", "expected", "noted"),
    [
        (["0.85", "0,5", "1", "0"], [0.85, 0.5, 1, 0], False),
        (["85", "1", "100", "8.2"], [0.85, 0.01, 1, 0.082], False),
        (["85%", "1 %", "0.5"], [0.85, 0.01, 0.5], False),
        (["0.5", "3", "7", "85"], [0.005, 0.03, 0.07, 0.85], False),
        (["0.85", "85", "85%"], [0.85, 0.85, 0.85], True),
        (["5", "20"], [0.05, 0.2], True),
    ],
)
def test_probabilities_and_percentages(cells, expected, noted):
    cells, table = column(*cells)
    assert parse_probabilities(cells, table).tolist() == expected
    assert bool(table.notes) == noted


@pytest.mark.parametrize(
    ("cells", "scale", "message"),
    [
        (["1", "4", "7"], None, r"runs from 1 to 7, .* rating scale.* Give the scale\."),
        (["0.5", "0.9", "1.7"], None, "line 4: sure '1.7' isn't a probability"),
        (["50", "120"], None, "line 3: sure '120' isn't a probability"),
        (["0.5", "-0.1"], None, "line 3: sure '-0.1' isn't a probability"),
        (["1", "8"], (1, 7), "line 3: sure '8' is outside the scale of 1 to 7"),
    ],
)
def test_what_is_no_probability_is_refused(cells, scale, message):
    with pytest.raises(UserError, match=message):
        parse_probabilities(*column(*cells), scale=scale, remedy="Give the scale.")
