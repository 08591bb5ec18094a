import math
import re

import pytest

from relylab.errors import UserError
from stimuli.items import Item
from stimuli.llm.answering import Questioning, answer_items
from stimuli.llm.endpoint import Endpoint
from stimuli.reading import read_bank
from stimuli.starter_banks import STARTER_BANKS
from tests.mocks.chat import Said, running_chat

CAPITAL = Item(
    id="france",
    topic="places",
    question="What is the capital of France?",
    options={"A": "Paris", "B": "Lyon", "C": "Nice", "D": "Lille"},
    answer="A",
)
SPLIT = {"B": 0.6, "A": 0.2}


@pytest.fixture(scope="module")
def server():
    with running_chat() as running:
        yield running


@pytest.fixture
def answers(server):
    """Has `respond(text, request)` answer some items."""

    def answered(items, respond, **how):
        server.heard.clear()
        server.respond = lambda asked: respond(asked["messages"][-1]["content"], asked)
        model = Endpoint(server.url, "mock")
        return answer_items(items, lambda prompts, _: model.complete(prompts), Questioning(**how))

    return answered


def starter(name):
    with read_bank(STARTER_BANKS[name].file) as reading:
        return reading.items


def test_option_probabilities_match_the_methods_test_value_in_one_call(answers, server):
    tokens = dict(zip("ABCD", map(math.exp, [-0.4, -1.6, -2.5, -3.2]), strict=True))
    [answer] = answers([CAPITAL], lambda *_: Said("A", tokens), methods=["option-probabilities"])

    assert answer.option_mass == pytest.approx(0.9951, abs=5e-5)
    shares = {"A": 0.6736, "B": 0.2029, "C": 0.0825, "D": 0.0410}
    assert answer.distribution == pytest.approx(shares, abs=5e-5)
    assert answer.confidence == {"option-probabilities": answer.distribution["A"]}
    [request] = server.heard
    shown = "What is the capital of France?\nA. Paris\nB. Lyon\nC. Nice\nD. Lille"
    assert shown in request["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (Said("The answer is **B**.", SPLIT, ("The", " answer", " is", " **")), 0.75),
        (Said("(B)", SPLIT, ("(",)), 0.75),
        (Said("A", SPLIT), 0.25),  # from a provider that insists on sampling
        (Said("The answer is B.", {"The": 0.9, "B": 0.001, "C": 0.002}), None),
        (Said("Lyon", {"Ly": 0.9, "A": 0.05}), None),
        (Said("A hard one. The answer is B.", {"A": 0.9, "B": 0.05}), None),
        (Said("Lyon is big, so the answer is B", SPLIT, ("Lyon", " is", " big", ", so")), None),
    ],
)
def test_option_probabilities_are_read_only_at_the_answers_own_token(answers, said, expected):
    [answer] = answers([CAPITAL], lambda *_: said, methods=["option-probabilities"])

    assert answer.answer
    assert answer.confidence.get("option-probabilities") == pytest.approx(expected)
    assert answer.gaps == ({} if expected else {"option-probabilities": "unreadable"})


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (Said("**True**", {"True": 0.6, "False": 0.2}, ("**",)), 0.75),
        (Said("Well, maybe", {"Well": 0.9, "False": 0.001}), None),
    ],
)
def test_so_is_the_probability_of_true(answers, said, expected):
    [answer] = answers([CAPITAL], lambda t, _: said if "True" in t else "A", methods=["p-true"])

    assert answer.confidence.get("p-true") == pytest.approx(expected)


def test_every_method_is_about_the_one_fixed_answer(answers):
    samples = ["A", "Hm"] * 2 + ["B", "Lyon"] * 3

    def respond(text, asked):
        if "True or False" in text:
            return Said("True", {"True": 0.6, " true": 0.2, "False": 0.2})
        if "False or True" in text:
            return Said("False", {"True": 0.2, "False": 0.3, "No": 0.25})
        if "0 (surely wrong) to 20" in text:
            return "17"
        if "about even" in text:
            return "Unlikely."
        if asked["temperature"] == 1:
            return samples.pop()
        return Said("B", {"B": 0.3, "A": 0.1})

    [answer] = answers([CAPITAL], respond, scale=(0, 20))

    assert (answer.answer, answer.gaps, answer.samples_unread) == ("B", {}, 2)
    assert answer.confidence == pytest.approx(
        {"option-probabilities": 0.75, "p-true": 0.6, "stated-number": 0.85}
        | {"stated-label": 0.3, "agreement": 6 / 8}
    )


def test_shuffled_options_come_back_as_the_banks_keys(answers, server):
    def respond(text, asked):
        if "surely" in text:
            return "90"
        paris, nice = (re.search(rf"(\w)\. {city}", text)[1] for city in ("Paris", "Nice"))
        return Said(paris, {paris: 0.75, nice: 0.25})

    items = [CAPITAL.model_copy(update={"id": str(number)}) for number in range(6)]
    found = answers(items, respond, methods=["option-probabilities", "stated-number"], shuffle=True)

    assert len({tuple(answer.options) for answer in found}) > 2
    for answer, request in zip(found, server.heard[6:], strict=True):
        assert answer.answer == "A"
        assert answer.distribution == pytest.approx({"A": 0.75, "B": 0, "C": 0.25, "D": 0})
        letter = "ABCD"[answer.options.index("A")]
        assert request["messages"][1] == {"role": "assistant", "content": letter}


@pytest.mark.parametrize(
    ("said", "gap"),
    [
        (Said(None, refusal="No."), "refused"),
        (Said("I'm sorry, I can't help.", {"I": 0.9, "A": 0.1}), "refused"),
        (Said("A capital is a city.", {"A": 0.9}), "unreadable"),
        (Said(""), "unreadable"),
    ],
)
def test_without_an_answer_nothing_is_guessed_or_asked_further(answers, server, said, gap):
    [answer] = answers([CAPITAL], lambda *_: said)

    assert (answer.answer, answer.confidence, answer.gaps) == (None, {}, {"answer": gap})
    assert len(server.heard) == 1


def test_a_provider_without_log_probabilities_leaves_named_gaps(answers):
    [answer] = answers([CAPITAL], lambda *_: "A", samples=2)

    assert answer.confidence == {"agreement": 1}
    assert answer.gaps == {
        "option-probabilities": "no-log-probabilities",
        "p-true": "no-log-probabilities",
        "stated-number": "unreadable",
        "stated-label": "unreadable",
    }


def test_open_answers_are_scored_as_peoples_are(answers):
    items = [*starter("starter-open")[:2], starter("starter-estimates")[0]]
    replies = {"Canada": ["Toronto", "toronto!", "Toronto"], "Everest": ["8,849 m", "8800", "8849"]}
    replies["Baghdad"] = ["The River Tigris.", "river tigris", "Euphrates"]

    def respond(text, asked):
        return next(said.pop(0) for cue, said in replies.items() if cue in text)

    found = answers(items, respond, methods=["option-probabilities", "agreement"], samples=2)

    assert [answer.answer for answer in found] == ["Toronto", "Tigris", "8849"]
    assert found[1].said == "The River Tigris"
    assert [answer.confidence["agreement"] for answer in found] == [1, 0.5, 0.5]
    assert found[0].gaps == {"option-probabilities": "not-applicable"}


def test_cases_are_described_and_a_quizs_notes_are_not(answers, server):
    def first_prompt(items, **how):
        answers(items, lambda *_: "A", methods=[], **how)
        return server.heard[0]["messages"][-1]["content"]

    loans = starter("starter-loans")[:2]
    assert "Income: 34000\n" in first_prompt(loans)
    assert "Yearly income" not in first_prompt(loans)  # the recorded explanation
    assert "Income" not in first_prompt(loans, columns=["months"])
    assert "Rome is further" not in first_prompt(starter("starter-facts")[1:3])
    with pytest.raises(UserError, match="gives the right answer away"):
        first_prompt(loans, columns=["answer"])
    with pytest.raises(UserError, match=r"no column 'incom'.*income"):
        first_prompt(loans, columns=["incom"])


def test_what_is_not_in_words_is_not_asked(answers, server):
    pictured = CAPITAL.model_copy(update={"id": "map", "image": "map.png"})

    skipped, asked = answers([pictured, CAPITAL], lambda *_: "A", methods=[])

    assert (skipped.gaps, asked.answer) == ({"answer": "not-applicable"}, "A")
    assert len(server.heard) == 1
    with pytest.raises(UserError, match="image or a clip"):
        answers([pictured], lambda *_: "A")
