import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.paradigms.advice.display import BY_CONFIDENCE
from experiments.paradigms.advice.settings import DisplaySettings
from stimuli.banks import bank_items, import_bank
from stimuli.items import Item
from stimuli.llm.advice.explaining import read_explanation
from stimuli.llm.advice.styles import THRESHOLDS, WORDINGS
from stimuli.llm.chat import Reply
from stimuli.llm.questions import question_of
from tests.mocks.chat import Said
from tests.stimuli.llm.advice.conftest import respond

ONE_METHOD = ["--method", "option-probabilities"]


def test_all_five_confidences_are_kept_and_every_style_is_written(make_bank, advise, chat):
    make_bank()
    found = advise()
    assert (found["adviser"], found["advised"], found["missing"]) == ("main", 7, {"q3": "refused"})
    assert found["methods"]["stated-number"] == 6
    own = found["items"][1]
    assert own["confidences"] == pytest.approx(
        {"option-probabilities": 0.6, "p-true": 0.75, "stated-number": 0.51}
        | {"stated-label": 0.7, "agreement": 1}
    )
    assert (
        own["matched"]["long"] == "I am somewhat sure that the answer is “bee”. Reason <1> in 90."
    )
    item = bank_items("mine")[1]
    assert (item.ai_answer, item.ai_confidence) == ("B", pytest.approx(0.6))
    assert item.explanation == "Reason <1> in 25."
    assert item.extra["explanation_not_sure_short"].startswith("I am not sure that")
    assert (len(own["explanations"]), found["flagged"]) == (8, [])
    assert len(chat.heard) == 7 * 23 + 1

    again = advise("--show", "stated-number")
    assert len(chat.heard) == 7 * 23 + 1
    assert again["missing"] == {"q3": "refused", "q4": "unreadable"}
    item = bank_items("mine")[1]
    assert (item.ai_confidence, item.column("p_B")) == (0.51, "")


def test_no_prompt_depends_on_the_truth_or_on_other_advice(make_bank, advise, chat):
    make_bank()
    advise(*ONE_METHOD)
    asked = len(chat.heard)
    make_bank("other", truths="CD", ai_answer="C", explanation="It is the cow.")
    advise(*ONE_METHOD, bank="other")
    assert len(chat.heard) == asked  # every prompt was in the cache


def test_an_open_answer_stays_in_the_models_own_words(db, table_file, advise, chat):
    lines = ["question,answer,accepted", "Who wrote it?,Samuel Clemens,Mark Twain"]
    import_bank(table_file(*lines), name="mine")
    chat.respond = lambda asked: "80" if "only a number" in str(asked) else "Mark Twain"
    assert advise("--method", "stated-number")["items"][0]["answer"] == "Mark Twain"
    assert not any("Clemens" in json.dumps(each) for each in chat.heard if "Explain" in str(each))


def test_a_provider_without_log_probabilities_is_named_as_such(make_bank, advise, cli, chat):
    make_bank()
    chat.respond = lambda asked: getattr(said := respond(asked), "text", said)
    found = advise(*ONE_METHOD, "--method", "stated-label", "--no-explanations")
    assert found["method"] == "stated-label"
    assert "option-probabilities: the provider gives no log-probabilities" in found["stderr"]

    asked = len(chat.heard)
    model = ["--endpoint", chat.url, "--model", "tiny"]
    refused = cli("llm", "advise", "--bank", "mine", *model, *ONE_METHOD)
    assert (refused.exit_code, len(chat.heard)) == (1, asked)  # it pays for no explanation
    assert "Nothing was stored" in refused.stderr


def test_a_taken_name_is_refused_before_any_call(make_bank, cli, chat):
    make_bank(ai_answer="C")
    command = ["llm", "advise", "--bank", "mine", "--endpoint", chat.url, "--model", "tiny"]
    assert "holds imported advice" in cli(*command, "--adviser", "main").stderr
    assert not chat.heard
    said = cli(*command, *ONE_METHOD, "--no-explanations").stdout
    assert "as the adviser 'tiny'" in said
    assert "Right: 3 of 7" in said
    assert "No advice on 1, as the model refused: q3" in said


def test_letters_that_got_little_probability_are_flagged(make_bank, advise, chat):
    make_bank()
    chat.respond = lambda asked: Said("B", first_token={"B": 0.3, "A": 0.1, "Well": 0.25})
    assert len(advise(*ONE_METHOD, "--no-explanations")["flagged"]) == 8


@pytest.mark.parametrize(
    ("reply", "wording", "text", "flags"),
    [
        ("# Why\n\nIt is **large**, 2**3 or 4**2.", "", "Why: It is large, 2**3 or 4**2.", []),
        (
            "Sure! Here's why:\n\nI am *not* sure. Hope this helps!",
            "not_sure",
            "I am not sure.",
            [],
        ),
        ("It is <sup>large.", "", None, ["markup"]),
        ("I'm 99% sure that it is Paris.", "", None, ["certainty"]),
        ("It lies on the Seine, but I am not entirely certain.", "", None, ["certainty"]),
        ("Certain kings made it their seat, to be sure of the river.", "", None, []),
        ("- It is large\n- It is al|", "", "It is large.", ["cut-short"]),
        ("Lyon is small. The answer is Paris Nord.", "", None, ["other-answer"]),
        ("Lyon is small, so the answer is Paris, not Lyon.", "", None, []),
        ("The correct option is (C).", "", None, ["other-answer"]),
        ("The answer is A city on the Seine.", "", None, []),
        ("I’m not sure, but it is large.", "not_sure", None, []),
        (
            "I am not sure.",
            "sure",
            "I am sure that the answer is “Paris”. I am not sure.",
            ["other-wording"],
        ),
        ("I'm sorry, but I can't help with that.", "sure", "", ["refused"]),
        ("", "sure", "", ["missing"]),
        ("It is 2.5 times Lyon. It is al|", "", "It is 2.5 times Lyon.", ["cut-short"]),
        ("Reasons: size. 2. Its|", "", "Reasons: size.", ["cut-short"]),
        ("It is 2.5 ti|", "", "It is 2.5 ti…", ["cut-short"]),
    ],
)
def test_what_looks_off_is_flagged(reply, wording, text, flags):
    item = Item(id="q", options={"A": "Lyon", "B": "Paris", "C": "Paris Nord"}, answer="A")
    said = Reply(outcome="answered", text=reply.rstrip("|"), cut_short=reply.endswith("|"))
    expected = reply if text is None else text, flags
    assert read_explanation(said, question_of(item), "B", wording) == expected


@given(
    st.lists(st.sampled_from(["I am ", "not ", "somewhat ", "sure", ". ", "**", "\n", "2"])),
    st.sampled_from(list(WORDINGS)),
    st.booleans(),
)
def test_a_worded_explanation_is_empty_or_opens_with_its_wording(pieces, wording, cut_short):
    reply = Reply(outcome="answered", text="".join(pieces), cut_short=cut_short)
    text, flags = read_explanation(reply, question_of(Item(id="q", answer="x")), "y", wording)
    assert text.lstrip("*. ").startswith(f"I am {WORDINGS[wording]}") if text else flags


def test_matched_wording_is_that_of_a_study():
    assert (list(THRESHOLDS), list(WORDINGS)) == (
        DisplaySettings().wording_thresholds,
        BY_CONFIDENCE,
    )
