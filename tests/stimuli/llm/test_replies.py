import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stimuli.llm.answering import LABELS
from stimuli.llm.replies import (
    declines,
    read_count,
    read_label,
    read_letter,
    read_number,
    read_rating,
    read_words,
    token_masses,
)

CITIES = {"A": "Lyon", "B": "Paris", "C": "A town in Provence", "D": "Nice"}


def test_a_letter_is_read_however_it_is_dressed():
    replies = [
        *("B", " b ", "B.", "(B)", "B)", "**B**", '"B"', "$\\boxed{B}$", "<answer>B</answer>"),
        *("Answer: B", "**Answer:** B", "Option B", "The correct answer is:\n\nB. Paris"),
        *("B. Paris", "B) Par", "B Paris", "B (Paris)", "B - Paris", "paris.", "B is correct."),
        *("I think the answer is B.", "B\n\nA capital is a seat of government."),
        *("It lies on the Seine. The answer is B.", "The answer is Paris."),
        "I apologize for the mistake. The correct answer is B.",
        *("I think it's B", "I'd go with B.", "<b>B</b>", '{"answer": "B"}'),
    ]
    assert {text: read_letter(text, CITIES) for text in replies} == dict.fromkeys(replies, "B")
    assert not any(map(declines, replies))


def test_what_names_no_one_option_is_not_read():
    replies = [
        *("", "E", "AB", "A or B", "A, B", "A. or B.", "(A) and (B)", "A/B", "2", "Not B"),
        *("A capital is a seat of government.", "The answer is a city.", "B. Lyon", "B.C. 52"),
        *("A. Lyon\nB. Paris\nC. A town", "The wrong answer is B", "The answer is not B."),
        *("Here are the options:\nA. Lyon", "A. No, sorry, B.", "I don't think it's B"),
    ]
    assert {text: read_letter(text, CITIES) for text in replies} == dict.fromkeys(replies)


def test_an_options_text_may_look_like_a_letter_or_be_there_twice():
    assert read_letter("A town in Provence", CITIES) == "C"
    assert read_letter("C. elegans", {"A": "C. elegans", "B": "E. coli", "C": "Yeast"}) == "A"
    assert read_letter("A", {"A": "B", "B": "A"}) == "A"
    assert read_letter("I think so", dict.fromkeys("ABCDEFGHIJ", "x")) is None
    twice = {"A": "4", "B": "4", "C": "-4"}
    assert [read_letter(text, twice) for text in ("4", "B. 4", "-4")] == [None, "B", "C"]


@pytest.mark.parametrize(
    ("scale", "read"),
    [
        ((0, 100), {"85": 0.85, "85%": 0.85, "**85**.": 0.85, "I am 85 percent sure": 0.85}),
        ((0, 100), {"85/100": 0.85, "From 0 to 100, 85.": 0.85, "0": 0, "1%": 0.01, "100": 1}),
        ((0, 100), dict.fromkeys(["1", "1.0", "Option 2", "There are 4 options so I'm sure"])),
        ((0, 100), {"I'd say about 70": 0.7, "90 - it is well known": 0.9, "Sure! 80.": 0.8}),
        ((0, 20), {"1": 0.05, "1.0": None, "0.0": 0}),
        ((0, 100), dict.fromkeys(["101", "-5", "0.85", "70-80", "8/10", "high", "B. 4", "1e2"])),
        ((0, 100), {"I'm 90% sure. The answer is 4.": 0.9, "I am 99 (surely right)": 0.99}),
        ((0, 100), dict.fromkeys(["The answer is 4", "The answer is 50%", "90% wrong"])),
        ((0, 100), {"The chance that my answer is right is 60.": 0.6}),
        ((1, 5), {"1": 0, "4": 0.75, "4 out of 5": 0.75, "0": None, "6": None}),
        ((0, 1), {"0.85": 0.85, ".5": 0.5, "0,25": 0.25, "1": 1, "85": None}),
    ],
)
def test_a_rating_is_a_share_of_its_scale(scale, read):
    assert {text: read_rating(text, *scale) for text in read} == read


def test_a_label_is_one_of_the_list():
    read = {"Very unlikely.": "very unlikely", "**Unlikely**": "unlikely", "likely": "likely"}
    read |= {"My answer is very likely to be right.": "very likely", "About even": "about even"}
    read |= dict.fromkeys(["not likely", "likely wrong", "highly likely", "unlikely, likely", "B"])
    assert {text: read_label(text, LABELS) for text in read} == read


def test_a_count_is_not_the_blocks_size_or_a_questions_number():
    read = {"10": 10, "All 10.": 10, "7/10": 7, "10 out of 10": 10, "0": 0}
    read |= dict.fromkeys(["I have read the 10 questions.", "Question 1: B", "1. B", "7.5"])
    assert {text: read_count(text, 10) for text in read} == read


def test_open_answers():
    question = "Which river flows through Baghdad?"
    assert read_words("Answer: the Tigris.\nIt rises in Turkey.", question) == "the Tigris"
    assert read_words("Love is blind", "Which proverb?") == "Love is blind"
    assert read_words("There are " + "many " * 12, question) is None
    assert read_number("In 1990 it had 1,200,000.", apart_from="How many in 1990?") == 1_200_000
    assert read_number("In 1990 it had very many.", apart_from="How many in 1990?") is None
    assert not any(map(read_number, ["3 million", "25k", "83 Millionen", "14亿", "1.4 bn"]))
    assert {*map(read_number, ["3 m", "3 miles", "3 millimetres", "3km"])} == {3}
    assert all(map(declines, ["I'm sorry, but no.", "I can’t help with that", "I don't know."]))


def test_spellings_are_added_up():
    tokens = {"A": 0.4, " A": 0.2, "(A": 0.1, "ĠB": 0.1, "An": 0.1, "The": 0.1}
    logarithms = {token: math.log(p) for token, p in tokens.items()} | {"C": -9999.0}
    assert token_masses(logarithms, "ABCD") == pytest.approx({"A": 0.7, "B": 0.1, "C": 0, "D": 0})


WORDS = ["A", "B", ".", " ", "\n", "Answer:", "Paris", "9", "0", ",", "-", "%", "likely", "*", "٣"]


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map("".join))
def test_whatever_is_said_is_read_within_bounds_or_not_at_all(text):
    assert read_letter(text, CITIES) in (None, *CITIES)
    assert read_label(text, LABELS) in (None, *LABELS)
    assert read_count(text, 10) in (None, *range(11))
    assert 0 <= (read_rating(text, 1, 20) or 0) <= 1
