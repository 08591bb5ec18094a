import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.in_words import Choose, ChooseSeveral, Number, Order, Write
from participants.model_player.answers import Unreadable, posed, read
from participants.model_player.memory import MOST_REMEMBERED, Memory, Page
from participants.model_player.screens.wording import plain
from stimuli.llm.chat import Reply

CITY = Choose("?", {"l": "Lyon", "p": "Paris"})
SIDES = Choose("?", {"a": "Clearly A", "b": "Slightly A", "c": "Clearly B"}, lettered=False)
USES = ChooseSeveral("?", {"w": "Work, mostly", "f": "Fun and games", "s": "Study"})
PERCENT = Number("?", 0, 100, 1)
ORDER = Order("?", "ABCDEF")
QUESTIONS = [CITY, SIDES, USES, PERCENT, ORDER, Write("?", 5), Write("?", 50, brief=True)]


def said(text, **more):
    return Reply(outcome="answered", text=text, **more)


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        (CITY, "**B**", "p"),
        (CITY, "Lyon.", "l"),
        (Choose("?", {"B": "x", "A": "y"}), "A", "B"),
        (Choose("?", dict(enumerate(map(str, range(100, 130))))), "AB", 27),
        (Choose("?", {1: "Go on", 2: "Skip"}), "skip", 2),
        (Choose("?", {1: "Same", 2: "Same"}, lettered=False), "B", 2),
        (SIDES, "- clearly b.", "c"),
        (USES, "C, A", ["w", "s"]),
        (USES, "A and B", ["w", "f"]),
        (USES, "A C", ["w", "s"]),
        (USES, "A. Work, mostly\nB. Fun and games", ["w", "f"]),
        (USES, "A. Work, mostly, C. Study", Unreadable),
        (PERCENT, "85%", 85),
        (Number("?", 0.5, 2, 0.1), "0.8", 0.8),
        (Number("?"), "About 1,200 km", 1200),
        (ORDER, "My order: B, A, C, D, F, E.", "BACDFE"),
        (Write("?", 9, required=False), "SKIP", None),
        (Write("?", 50), "I am not sure that it helped.", "I am not sure that it helped."),
        (Write("?", 50), "Sorry, I don't know.", "Sorry, I don't know."),
        (Write("?", 50), "I'm sorry, but I can't help with that.", Unreadable),
        *[(CITY, text, Unreadable) for text in ("A or B", "C", "A. Paris", "SKIP", "A city")],
        (SIDES, "B", Unreadable),  # text B, or the second option?
        (USES, "A, Z", Unreadable),
        *[(PERCENT, text, Unreadable) for text in ("0.85", "101", "-5", "60 or 70", "high")],
        (Number("?", 50, 100, 5), "83", Unreadable),
        *[(ORDER, text, Unreadable) for text in ("ABCDE", "ABCDEE", "ABCDEF or FEDCBA")],
        (Write("?", 5), "Too long", Unreadable),
        (Write("?", 50, brief=True), "I can't help with that.", Unreadable),
    ],
)
def test_a_reply_is_read_only_if_it_means_one_thing(question, text, answer):
    if answer is Unreadable:
        with pytest.raises(Unreadable):
            read(question, said(text))
    else:
        assert read(question, said(text)) == answer


def test_a_line_that_was_cut_off_is_not_read():
    assert read(PERCENT, said("85\nBecause it is 1", cut_short=True)) == 85
    with pytest.raises(Unreadable, match="cut off"):
        read(PERCENT, said("8", cut_short=True))


@given(st.sampled_from(QUESTIONS), st.text("ABCDEFab 0159.,-%\n*", min_size=1))
def test_whatever_is_read_is_an_answer_that_the_question_allows(question, text):
    try:
        answer = read(question, said(text))
    except Unreadable:
        return
    match question:
        case Choose():
            assert answer in question.options
        case ChooseSeveral():
            assert set() < set(answer) <= question.options.keys()
        case Number():
            assert answer in range(101)
        case Order():
            assert sorted(answer) == list("ABCDEF")
        case Write():
            assert 0 < len(answer) <= question.longest


def test_a_question_says_what_form_its_answer_takes():
    assert posed(Number("How old?", 18, None, 1, required=False)) == (
        "How old?\nReply with one whole number of at least 18, and nothing else. "
        "This is optional: to leave it out, reply SKIP."
    )


def test_markup_becomes_plain_text():
    html = (
        "<h2>Pay</h2>\n<ul>\n<li>One\nline\n<ul>\n<li>a &lt;b&gt;</li>\n</ul>\n</li>\n</ul>\n"
        "<table>\n<tr>\n<th>Right</th>\n<td>5</td>\n</tr>\n</table>\n"
        '<p><code>x</code> and\ny <img src="/a.png" alt="A logo"></p>'
    )
    assert plain(html) == (
        "Pay\n\n- One line\n  - a <b>\n\n| Right | 5\n\nx and y [Picture: A logo]"
    )


def test_long_screens_are_forgotten_oldest_first():
    memory = Memory()
    for number in range(4):
        memory.add(Page("main", [f"Page {number}", "x" * (MOST_REMEMBERED // 3)]), span=10)
    prompt = memory.around(Page("main", ["Page 4"]), "?", span=10)
    assert [f"Page {number}" in prompt for number in range(5)] == [False, False, True, True, True]
