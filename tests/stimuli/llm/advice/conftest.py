import json
import re

import pytest

from stimuli.banks import import_bank
from tests.mocks.chat import Said, running_chat

ITEMS = 8
SURE = [0.3, 0.6, 0.9, 0.4, 0.45, 0.7, 0.8, 0.95]
"""The probability of the letter B, which the model always answers."""


def respond(asked):
    """It refuses item 3, and states no usable number for item 4."""
    text = asked["messages"][-1]["content"]
    number = int(re.search(r"Question (\d+)", asked["messages"][0]["content"])[1])
    if number == 3:
        return Said(None, refusal="No.")
    if "Explain why" in text:
        opening = text.partition("Begin with exactly this: ")[2]
        return f"{opening} Reason <{number}> in {re.search(r'about (.+?) words', text)[1]}."
    if "Proposed answer" in text:
        return Said("True", first_token={"True": 0.6, "False": 0.2})
    if "only a number" in text:
        return "Quite" if number == 4 else f"{50 + number}"
    if "very unlikely" in text:
        return "likely"
    rest = (1 - SURE[number]) / 3
    return Said("B", first_token={"A": rest, "B": SURE[number], "C": rest, "D": rest})


@pytest.fixture
def chat():
    with running_chat(respond) as server:
        yield server


@pytest.fixture
def make_bank(db, table_file):
    """The right answer is A and B in turn. `more` are further columns, alike in every item."""

    def make(name="mine", truths="AB", **more):
        rows = [
            [f"q{n}", f"Question {n}?", "ant", "bee", "cow", "doe", truths[n % 2], *more.values()]
            for n in range(ITEMS)
        ]
        lines = map(",".join, [["id", "question", *"ABCD", "answer", *more], *rows])
        return import_bank(table_file(*lines), name=name).bank

    return make


@pytest.fixture
def advise(cli, chat):
    def run(*options, bank="mine"):
        model = ["--endpoint", chat.url, "--model", "tiny"]
        result = cli("llm", "advise", "--bank", bank, *model, *options, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout) | {"stderr": result.stderr}

    return run
