import re

import pytest

from stimuli.banks import import_bank
from tests.mocks.chat import Said, running_chat

ITEMS = 40


@pytest.fixture(scope="package")
def server():
    with running_chat() as running:
        yield running


@pytest.fixture
def chat(server):
    server.heard.clear()
    server.respond = knows_the_even_ones
    return server


@pytest.fixture
def bank(db, tmp_path):
    return quiz(tmp_path)


def quiz(folder, asks="Riddle", by=None):
    """The answer is always A."""
    rows = [f"q{n},{asks} {n}?,yes,no,maybe,A,B,0.6" for n in range(ITEMS)]
    path = folder / "quiz.csv"
    path.write_text("\n".join(["id,question,A,B,C,answer,ai_answer,ai_confidence", *rows]))
    return import_bank(path, name="quiz", by=by).bank


def knows_the_even_ones(request):
    """It is right on even riddles, and more sure of them. It is sure of riddle 3 too."""
    first, last = (request["messages"][at]["content"] for at in (0, -1))
    number = int(re.search(r"Riddle (\d+)", first)[1])
    knows = number % 2 == 0
    letter, sure = ("A", 0.9) if knows else ("B", 0.9 if number == 3 else 0.6)
    replies = {
        "would you get right": "9",
        "did you get right": "6 of the 10",
        "would get it right": "70",
        "How sure": f"{sure:.0%}",
        "very likely": "Very likely" if knows else "About even",
        "Proposed answer": Said("True", {"True": sure, "False": 1 - sure}),
        "SKIP": "A" if knows else "Hm" if number == 1 else "SKIP",
        "Check your answer": {0: "C", 1: "A", 3: "A"}.get(number, letter),
        "": Said(letter, {letter: sure, "C": 1 - sure}),
    }
    return next(reply for cue, reply in replies.items() if cue in last)
