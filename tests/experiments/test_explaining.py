"""The rules that pick explanations, their checks, and the record of their use."""

import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.conformance import START, check_paradigm
from experiments.engine import Play, begin
from experiments.paradigms.base import Client, InvalidAction
from experiments.planning import draw_plan
from experiments.studyfile.check import find_cautions, find_problems
from experiments.studyfile.reader import read_study
from relylab.errors import UserError
from stimuli.items import Item
from stimuli.reading import read_bank
from tests.support.docs import code_blocks
from tests.support.studies import advice, study_text

TWO = {"A": "Genuine", "B": "Fake"}
THREE = TWO | {"C": "Advert"}
TIDES, MOON = "https://example.org/tides", "https://example.org/moon"
SIMULATED = {"kind": "simulated", "accuracy": 0.7}
REACTING = {"kind": "reacting", "agreement": 1}
CELLS = {
    "bars": "Praise: -0.2 | Detail: 0.4",
    "highlights": "Genuine: slow lift | Fake: best ever",
    "sources": f"Tides {TIDES} | Moon {MOON} | An almanac",
    "short": "In brief.",
}


def item(options=TWO, confidence=0.6, columns=None, **cells):
    extra = {f"explanation_{name}": cell for name, cell in (cells or CELLS).items()}
    return Item(
        id="q1",
        question="A slow lift, but the best ever",
        options=options,
        answer="A",
        ai_answer="B",
        ai_confidence=confidence,
        explanation="Plainly so.",
        extra=extra | (columns or {}),
    )


def study(explain, adviser=None, **settings):
    usual = {"trials": 1, "flow": "with_question", "confidence": "none", "show_confidence": "none"}
    step = advice(**usual | settings, explain=explain)
    return read_study(study_text(step, advisers={"ai": adviser or {"kind": "recorded"}}), "s.yaml")


class Person:
    def __init__(self, one, explain, seed="0", **settings):
        file, banks = study(explain, **settings), {"starter": [one]}
        find_problems(file, banks).refuse_if_any()
        condition = file.design.conditions[0]
        plan = draw_plan(condition, banks, seed=seed)
        self.play = Play(condition, seed, lambda position: plan.entries[position].entry)
        self.progress, self.now = begin(condition, plan, START), START

    @property
    def screen(self):
        return self.play.scene(self.progress, self.now).screen

    @property
    def parts(self):
        return [part for each in self.screen.get("explanations", []) for part in each["parts"]]

    def act(self, ms=None, **action):
        move = self.play.act(self.progress, action, Client(rt_ms=ms), self.now)
        self.progress = move.progress
        return move.rows[0] if move.rows else None

    def option(self, key):
        return next(each["text"] for each in self.screen["item"]["options"] if each["key"] == key)

    def marked(self):
        """Each option's text, and the stretches that are marked for it."""
        [part] = self.parts
        return {
            self.option(each["option"]): [s["text"] for s in part["segments"] if s["depths"][at]]
            for at, each in enumerate(part["classes"])
        }


def notes(items, explain, **settings):
    found = find_cautions(study(explain, **settings), {"starter": items})
    return [note for note in found if "consent" not in note]


@pytest.mark.parametrize(
    ("confidence", "topic", "expected"),
    [(0.7, "law", "bars"), (0.7, "art", "short"), (0.71, "art", "explanation"), (0.9, "art", None)],
)
def test_the_first_rule_that_fits_is_used(confidence, topic, expected):
    rules = [
        {"where": {"Field": "law"}, "show": "bars"},
        {"confidence": {"at_most": 0.7}, "show": "Explanation (short)"},
        {"margin": {"at_least": 0.42, "at_most": 0.5}, "show": "explanation"},
    ]
    row = Person(item(confidence=confidence, columns={"field": topic}), rules).act(answer="A")
    assert (row.get("explanations_offered"), row["explanation_shown"]) == (expected, bool(expected))


def test_highlights_are_for_the_top_answer_or_the_top_two_however_options_are_shuffled():
    rules = [{"confidence": {"at_most": 0.7}, "show": "highlights", "answers": 2}, "highlights"]
    orders = set()
    for seed in "0123456789":
        unsure = Person(item(), rules, seed, shuffle_options=True)
        assert list(unsure.marked().items()) == [
            ("Fake", ["best ever"]),
            ("Genuine", ["slow lift"]),
        ]
        sure = Person(item(confidence=0.9), rules, seed, shuffle_options=True)
        assert sure.marked() == {"Fake": ["best ever"]}
        assert "slow lift" not in [segment["text"] for segment in sure.parts[0]["segments"]]
        orders.add(sure.option("A"))
    assert len(orders) == 2


def test_the_second_answer_comes_from_the_distribution():
    shares = {"p_A": "0.1", "p_B": "0.6", "p_C": "0.3"}
    one = item(THREE, columns=shares, A="For A.", B="For B.", C="For C.")
    parts = Person(one, [{"show": "explanation", "answers": 2}]).parts
    assert [(part["option"], part["text"]) for part in parts] == [("B", "For B."), ("C", "For C.")]


def test_a_negative_weight_counts_for_the_other_of_two_and_for_none_of_three():
    rule, cell = [{"show": "highlights", "answers": 2}], "[('slow', 0.3), ('best', -0.1)]"
    assert Person(item(highlights_A=cell), rule).marked() == {"Fake": ["best"], "Genuine": ["slow"]}
    three = item(THREE, columns={"p_A": "0.3", "p_B": "0.6", "p_C": "0.1"}, highlights_A=cell)
    assert Person(three, rule).marked() == {"Fake": [], "Genuine": ["slow"]}


@given(
    st.lists(st.tuples(st.integers(0, 29), st.integers(1, 9), st.sampled_from("AB")), max_size=6)
)
def test_segments_rebuild_the_question_and_mark_each_character_as_the_cell_does(spans):
    text = "".join(chr(0x1F600 + n) for n in range(30))
    spans = [(start, min(30, start + length), key) for start, length, key in spans]
    cell = json.dumps([{"start": a, "end": b, "option": key} for a, b, key in spans])
    one = item(highlights=cell).model_copy(update={"question": text})
    [part] = Person(one, [{"show": "highlights", "answers": 2}]).parts
    assert [(char, s["depths"]) for s in part["segments"] for char in s["text"]] == [
        (char, [3 * any(a <= at < b and key == side for a, b, key in spans) for side in "BA"])
        for at, char in enumerate(text)
    ]


def test_an_estimates_explanations_have_two_directions_and_no_option():
    cells = item(highlights="slow: -2 | best: 2", bars="Rooms: 3")
    one = cells.model_copy(update={"options": {}, "answer": "90", "ai_answer": "80"})
    marks, bars = Person(one, [["highlights", "bars"]], estimates=True).parts
    assert [(c["option"], c["phrases"]) for c in marks["classes"]] == [
        *((None, ["best"]), (None, ["slow"]))
    ]
    assert (bars["towards"], bars["otherwise"]) == (None, None)


def test_weights_give_three_depths():
    [part] = Person(item(highlights="slow (.9) | lift (.6) | best (.1)"), "highlights").parts
    depths = {s["text"]: s["depths"] for s in part["segments"] if any(s["depths"])}
    assert depths == {"slow": [3], "lift": [2], "best": [1]}


def test_bars_are_sorted_scaled_and_sent_only_as_far_as_they_are_shown():
    [part] = Person(item(), "bars").parts
    assert (part["towards"], part["otherwise"]) == ("B", None)
    assert part["bars"] == [
        {"label": "Detail", "share": 1, "value": 0.4},
        {"label": "Praise", "share": -0.5, "value": -0.2},
    ]
    [part] = Person(item(), "bars", most_bars=1, bar_numbers=False).parts
    assert part["bars"] == [{"label": "Detail", "share": 1}]


@pytest.mark.parametrize("cells", [{"bars": "towards: A | Age: 1"}, {"bars_A": "Age: 1"}])
def test_one_classs_bars_keep_their_direction_whatever_the_advice_and_the_order(cells):
    for seed in "0123456789":
        person = Person(item(**cells), "bars", seed, shuffle_options=True)
        [part] = person.parts
        assert [person.option(part[side]) for side in ("towards", "otherwise")] == [*TWO.values()]


def test_a_feature_is_called_what_the_profile_calls_it():
    one = item(columns={"yrs": "3"}, bars="Yrs: 1")
    [part] = Person(one, "bars", profile=[{"column": "yrs", "label": "Years in job"}]).parts
    assert part["bars"][0]["label"] == "Years in job"


def test_each_recorded_adviser_has_its_own():
    expert = {"expert_ai_answer": "A", "expert_explanation_bars": "Tone: 1"}
    person = Person(item(columns=expert), "bars", adviser={"kind": "recorded", "columns": "expert"})
    assert [(p["bars"][0]["label"], p["towards"]) for p in person.parts] == [("Tone", "A")]


@pytest.mark.parametrize("first", "AB")
def test_an_adviser_that_reacts_explains_the_answer_that_it_gives(first):
    one = item(why_A="Genuine", why_B="Fake")
    person = Person(one, "why", adviser=REACTING, flow="after_answer", shuffle_options=True)
    assert "explanations" not in person.screen
    person.act(answer=first)
    assert [part["text"] for part in person.parts] == [person.option(first)]


def test_opening_and_following_reach_the_row():
    person = Person(item(), [{"offer": ["bars", "sources"]}], explanation_titles={"bars": "Why?"})
    with pytest.raises(InvalidAction, match="a source that is shown"):
        person.act(follow_link=TIDES)
    person.act(1500, open_explanation=1)
    person.act(1600, open_explanation=1)
    for ms, url in [(2000, MOON), (3000, TIDES), (4000, MOON)]:
        person.act(ms, follow_link=url)
    shown = [(each["title"], each["open"]) for each in person.screen["explanations"]]
    assert shown == [("Why?", False), (None, True)]

    expected = {
        "explanations_offered": "bars sources",
        "explanation_shown": True,
        "explanation_opened": True,
        "explanations_opened": "sources",
        "explanation_opened_ms": 1500,
        "links_followed": 2,
        "links_followed_to": f"{MOON} {TIDES}",
        "link_followed_ms": 2000,
    }
    assert person.act(answer="A").items() >= expected.items()


def test_what_was_not_used_is_false_and_what_was_not_on_offer_is_empty():
    names = ["explanation_shown", "explanation_opened", "links_followed"]

    def cells(explain, **settings):
        return list(map(Person(item(), explain, **settings).act(answer="A").get, names))

    assert cells([{"offer": "sources"}]) == [False, False, 0]
    assert cells("bars") == [True, None, None]
    assert cells([{"offer": "sources"}], flow="on_request") == [False, None, None]


@pytest.mark.parametrize(
    "action",
    [
        *({"open_explanation": place} for place in (0, 2, -1, True, "1", [1])),
        *({"follow_link": url} for url in ("https://example.org/other", "", [TIDES])),
        {"overlay_missing": 0},
    ],
)
def test_what_was_not_on_screen_cannot_be_logged(action):
    with pytest.raises(InvalidAction):
        Person(item(), [{"show": "sources", "offer": "bars"}]).act(**action)


def test_a_name_never_reaches_the_browser():
    screen = Person(item(misleading="Surely."), "misleading").screen
    assert "Surely." in json.dumps(screen)
    assert "misleading" not in json.dumps(screen)


def test_opening_one_buys_no_time():
    person = Person(item(), [{"offer": "bars"}], deadline_seconds=10)
    person.now += timedelta(seconds=9)
    person.act(open_explanation=0)
    person.now += timedelta(seconds=3)
    assert person.act(answer="A").items() >= {"timed_out": True, "explanation_opened": True}.items()


UNSURE = [{"confidence": {"at_most": 0.001}, "show": "bars"}]


@pytest.mark.parametrize(
    ("one", "explain", "adviser", "message"),
    [
        (item(), "barz", None, "no explanation 'barz' from this adviser.*Did you mean 'bars'"),
        (item(bars=""), "bars", None, "item 'q1' has no explanation 'bars'. Fill in its column"),
        (item(bars=""), UNSURE, SIMULATED, "item 'q1' has no explanation 'bars'"),
        (item(why_A="a"), "why", SIMULATED, "for option B. Fill in its column explanation_why_B"),
        (item(why_B="b"), [{"show": "why", "answers": 2}], None, "'why' for option A"),
        (item(bars="Prose."), "bars", None, "'bars' of item 'q1', 'Prose.' has no colon"),
        (item(THREE), [{"show": "bars", "answers": 2}], None, "no second answer for item 'q1'"),
        (item(THREE), [{"margin": {"at_most": 0.1}}], None, "no margin between two options"),
        (item(confidence=None), UNSURE, None, "no confidence for item 'q1'"),
        (item(), [{"where": {"topik": "a"}}], None, "no column 'topik'. Did you mean 'topic'"),
        (item(), ["bars", "short"], None, r"in one rule: \[{show: \[bars, short\]}\]"),
        (item(), [{"show": "bars", "offer": "Bars"}], None, "the name of 2 explanations"),
        (item(), [["highlights", "highlights_lime"]], None, "only one set of highlights"),
    ],
)
def test_a_study_that_could_fail_is_refused(one, explain, adviser, message):
    with pytest.raises(UserError, match=message):
        Person(one, explain, adviser=adviser)


def test_a_recorded_adviser_needs_only_what_its_own_confidence_brings_up():
    assert Person(item(bars=""), UNSURE).parts == []


@pytest.mark.parametrize("adviser", [SIMULATED, REACTING])
def test_an_explanation_that_could_contradict_the_adviser_gets_a_note(adviser):
    settings = {"adviser": adviser, "flow": "after_answer"}
    for name in ("bars", "short"):
        [note] = notes([item()], name, **settings)
        assert f"'{name}' is written for one answer, but this adviser is simulated" in note
    safe = item(bars="towards: A | Age: 1", highlights=CELLS["highlights"], A="a", B="b")
    assert notes([safe], [["bars", "highlights", "explanation"]], **settings) == []


def test_other_slips_get_a_note():
    one_class = [item(bars="Age: -1").model_copy(update={"id": n, "question": n}) for n in "ab"]
    for found, words in [
        (notes(one_class, "bars"), "often weighs against the adviser's own answer"),
        (notes([item()], "short", show_explanation=True), "'short' is shown twice"),
        (notes([item()], [{"show": "bars", "answers": 2}]), "no version for each option"),
        (notes([item(highlights="A: slow")], "highlights"), "marks no words for an answer"),
        (notes([item()], "bars", explanation_titles={"bar": "Why"}), "no rule names 'bar'"),
    ]:
        assert [words in note for note in found] == [True], found
    assert notes([item()], [list(CELLS)], show_explanation=True, explanation_length="long") == []


def test_it_conforms():
    rule = {"show": ["highlights", "short"], "offer": ["bars", "sources"], "answers": 2}
    step = {"bank": "b", "trials": 1, "adviser": "ai", "feedback": True, "explain": [rule]}
    check_paradigm("advice", step, {"b": [item()]}, runs=2)


def test_the_examples_in_the_docs_work(tmp_path):
    (tmp_path / "reviews.csv").write_text(code_blocks("explanations.md", "csv")[0])
    with read_bank(tmp_path / "reviews.csv") as reading:
        banks = {"reviews": reading.items}
    for step in code_blocks("explanations.md", "yaml"):
        text = (
            "format: 1\nslug: s\ntitle: S\nparticipants: 3\nadvisers: {ai: {kind: recorded}}\n"
            f"factors: {{reasons: [none, open, optional]}}\ntimeline:\n{step}"
        )
        assert find_problems(read_study(text, "example"), banks).listed() == []
