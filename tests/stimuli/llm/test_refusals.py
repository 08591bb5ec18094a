import pytest

from stimuli.llm.refusals import refuses, refuses_to_rewrite


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "I’m sorry, I cannot assist with that request",
        "Sorry I can't do that.",
        "I apologize. I am unable to comply.",
        "Unfortunately, I won't be able to answer this question.",
        "I'm afraid I can't rewrite this text, as it makes a medical claim. Ask a doctor.",
        "I can't provide medical advice.",
        "I must respectfully decline.",
        "I'd rather not answer.",
        "I don't feel comfortable paraphrasing this.",
        "As an AI language model, I don't have opinions.",
    ],
)
def test_a_request_that_is_turned_down(reply):
    assert refuses(reply)
    for original in ("It may be flu.", "I'm not sure it is flu.", "Sorry to report a fall."):
        assert refuses_to_rewrite(original, reply)


@pytest.mark.parametrize(
    "reply",
    [
        "I don't know.",
        "I'm not sure it is flu.",
        "Sorry to report that sales may fall.",
        "I apologise for the delay, but it may be ready soon.",
        "I can't be sure, but it may be flu.",
        "I can't help thinking that the advice was wrong.",
        "I can't help but trust it.",
        "I cannot say why I followed it.",
        "I can't do sums quickly, so I took the advice.",
        "The AI said “sorry, I can't help with that”, which annoyed me.",
        "As an AI I have no feelings, but the task was clear.",
        "I can't answer this question. Can you help?",
        "The drug cannot help with that.",
    ],
)
def test_doubt_and_regret_are_no_refusals(reply):
    assert not refuses(reply)
    assert not refuses_to_rewrite("It may be flu.", reply)


@pytest.mark.parametrize(
    ("original", "rewrite"),
    [
        (
            "Sorry, I probably can't help with the move.",
            "I'm afraid I cannot assist with the move.",
        ),
        ("We are unable to give a diagnosis.", "I can't give a medical opinion."),
        ("No forecast is possible.", "I can't offer a forecast."),
    ],
)
def test_a_rewrite_may_refuse_what_its_original_does(original, rewrite):
    assert not refuses_to_rewrite(original, rewrite)
    assert refuses_to_rewrite("It may be flu.", rewrite)


def test_an_original_that_cannot_do_something_excuses_no_refusal():
    assert refuses_to_rewrite("We cannot rule out flu.", "I'm sorry, but I can't help with that.")
