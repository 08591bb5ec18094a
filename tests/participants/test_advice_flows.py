"""The advice paradigm's flows, displays, clocks and pay."""

from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from analysis.results import study_results
from analysis.tables import study_table
from experiments.paradigms.base import InvalidAction
from participants import playing
from stimuli.banks import import_bank
from tests.support.database import Person, opened
from tests.support.studies import advice

pytestmark = pytest.mark.django_db

START = timezone.now()
ANSWER = {"answer": "B", "confidence": 0.8}
HEADER = "question,A,B,C,answer,ai_answer,ai_confidence,p_A,p_B,p_C,explanation,explanation_long"


@pytest.fixture
def bank(tmp_path):
    """Imports rows as the bank `b`. By default, the truth is B and the AI says C at 74.6%."""

    def load(*rows, header=HEADER):
        rows = rows or [f"Q{n},x,y,z,B,C,.746,.054,.2,.746,Short.,Much longer." for n in range(12)]
        (tmp_path / "b.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
        import_bank(tmp_path / "b.csv", name="b")

    load()
    return load


def begin(study=None, **settings):
    step = advice(**{"bank": "b", "flow": "with_question", "sampling": "in_order"} | settings)
    return Person(opened(step, **study or {}), now=START)


def rows(person):
    return list(study_table(person.run.study, "trials", "live").rows)


def cells(person, *names):
    return [tuple(row.get(name) for name in names) for row in rows(person)]


def at(seconds):
    return START + timedelta(seconds=seconds)


def screen_at(person, seconds):
    return playing.current_state(person.run.token, at(seconds))["screen"]


def test_a_request_is_charged_once_and_only_while_the_budget_lasts(bank):  # F5
    person = begin(flow="on_request", request_cost=0.25, request_budget=1, show_total=True)
    assert "advice" not in person.screen
    person.act(**ANSWER)
    before = person.state
    person.act(request=True)
    person.state = before
    asked = person.act(request=True)  # the same message again, as after a lost reply
    assert (asked["advice"]["answer"], asked["total_points"]) == ("C", 0.75)
    with pytest.raises(InvalidAction, match="no advice is on offer"):
        person.act(request=True)

    assert person.act(**ANSWER)["offer"] == {"open": False, "cost": 0.25, "left": 0}
    with pytest.raises(InvalidAction, match="no advice is on offer"):
        person.act(request=True)
    person.act(**ANSWER)
    assert cells(person, "requested", "advice_shown", "advice", "points", "requests_left") == [
        (False, False, "C", 1, 1),
        (True, True, "C", 0.75, 1),
        (None, False, "C", 1, 0),
    ]
    # The last trial gave no choice, and yet it is no unaided baseline.
    metrics = study_results(person.run.study, "live").overall.metrics
    assert (metrics["request_rate"].value, metrics["agreement_as_assigned"].n) == (0.5, 3)
    assert "accuracy_withheld" not in metrics


def test_asking_buys_no_time_and_a_trial_that_made_no_offer_has_no_request(bank):
    person = begin(flow="on_request", first_answer=True, deadline_seconds=8, trials=2)
    person.act(at(1), **ANSWER)
    person.act(at(6), request=True)
    assert (screen_at(person, 9.9)["stage"], screen_at(person, 10)["stage"]) == (
        "final",
        "timed_out",
    )
    person.act(at(10))
    person.act(at(30))
    assert cells(person, "requested", "timed_out") == [(True, True), (None, True)]


def test_a_forced_wait_follows_the_servers_clock(bank):  # F11
    person = begin(flow="after_wait", wait_seconds=30, first_answer=True)
    waiting = person.act(at(5), **ANSWER)
    assert (waiting["stage"], person.state["wake_in_ms"]) == ("wait", 30_000)
    assert "advice" not in screen_at(person, 34.9)
    with pytest.raises(InvalidAction, match="isn't over"):
        person.act(at(34.9), {"rt_ms": 60_000}, **ANSWER)
    assert screen_at(person, 35)["advice"]["answer"] == "C"
    assert person.act(at(35), **ANSWER)["number"] == 2


def test_a_deadline_costs_one_trial_however_long_one_is_away(bank):  # F11
    person = begin(flow="after_answer", deadline_seconds=10, trials=3)
    person.act(at(10.9), **ANSWER)  # within the network's allowance
    assert screen_at(person, 21.8)["stage"] == "final"
    assert screen_at(person, 3600) | {"type": ""} == {
        "type": "",
        "stage": "timed_out",
        "number": 1,
        "total": 3,
        "practice": False,
    }
    person.act(at(3600))
    late = person.act(at(3612), {"rt_ms": 900}, **ANSWER)
    assert (late["stage"], late["number"]) == ("timed_out", 2)
    person.act(at(3700))
    person.act(at(3701), **ANSWER)
    person.act(at(3702), **ANSWER)
    assert cells(person, "initial", "final", "timed_out", "advice_shown", "points") == [
        ("B", None, True, True, 0),
        (None, None, True, False, 0),
        ("B", "B", False, True, 1),
    ]


def test_breaks_come_between_trials_and_last_their_time(bank):
    person = begin(trials=5, break_every=2, break_seconds=20)
    stages, now = [], 0
    while person.screen["type"] == "advice":
        stages.append(person.screen["stage"])
        if stages[-1] == "break":
            with pytest.raises(InvalidAction):
                person.act(at(now + 19))
            person.act(at(now := now + 20))
        else:
            person.act(at(now), **ANSWER)
    assert stages == ["final", "final", "break", "final", "final", "break", "final"]


def test_delegating_takes_the_advisers_answer_unseen(bank):
    person = begin(flow="delegation", trials=2)
    assert "advice" not in person.screen
    person.act(delegate=True)
    person.act(**ANSWER)
    assert cells(person, "delegated", "final", "final_confidence", "advice_shown", "points") == [
        (True, "C", None, False, 0),
        (False, "B", 0.8, False, 1),
    ]


def test_only_the_chosen_adviser_is_heard_and_places_take_turns(bank):
    advisers = {
        "good": {"kind": "simulated", "accuracy": 1, "name": "Oak", "stated_accuracy": 0.9},
        "bank": {"kind": "recorded", "name": "Elm"},
    }
    first = begin({"advisers": advisers}, flow="choice", adviser=["good", "bank"], trials=1)
    second = Person(first.run.study, "second")
    assert first.screen["advisers"] == second.screen["advisers"][::-1]
    assert first.screen["advisers"][0] == {"name": "Oak", "stated_accuracy": 0.9}
    with pytest.raises(InvalidAction, match="from 0 to 1"):
        first.act(adviser=2)
    assert [person.act(adviser=0)["advice"]["answer"] for person in (first, second)] == ["B", "C"]
    for person in (first, second):
        person.act(**ANSWER)
    assert cells(first, "adviser", "advice", "adviser_order", "offered_good", "offered_bank") == [
        ("good", "B", "good bank", "B", "C"),
        ("bank", "C", "bank good", "B", "C"),
    ]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({"show_confidence": "none"}, {}),
        ({"show_confidence": "frequency"}, {"confidence": 0.75}),
        ({"show_confidence": "bar", "round_confidence_to": 10}, {"confidence": 0.7}),
        ({"show_confidence": "verbal"}, {"words": "Medium", "band": [2, 3]}),
        (
            {"show_confidence": "verbal", "verbal_bands": {"1": "Up", "0.746": "Edge"}},
            {"words": "Edge", "band": [1, 2]},
        ),
        (
            {"show_confidence": "distribution"},
            {"confidence": 0.75, "distribution": {"A": 0.05, "B": 0.2, "C": 0.75}},
        ),
    ],
)
def test_the_browser_gets_no_more_of_the_confidence_than_is_displayed(bank, settings, shown):
    person = begin(**settings)
    assert person.screen["advice"] == {"answer": "C"} | shown
    person.act(**ANSWER)
    assert cells(person, "advice_confidence", "advice_confidence_shown") == [
        (0.746, shown.get("confidence"))
    ]


def test_wording_is_matched_to_confidence_with_edges_in_the_band_below(bank):
    bank(
        *(f"Q{p},x,y,A,B,{p}" for p in (0.5, 0.51, 0.75, 0.76)),
        header="question,A,B,answer,ai_answer,ai_confidence",
    )
    person, said = (
        begin(trials=4, wording="matched", show_explanation=True, show_confidence="none"),
        [],
    )
    while person.screen["type"] == "advice":
        said.append(person.screen["advice"]["explanation"])
        person.act(**ANSWER)
    assert said == [
        f"I am {how} that the answer is B."
        for how in ("not sure", "somewhat sure", "somewhat sure", "sure")
    ]


def test_mixed_styles_are_dealt_evenly_shown_and_exported(bank):
    within = {"tone": ["not_sure", "sure"], "length": ["short", "long"]}

    def own(factor):
        return {"by": factor, "values": {level: level for level in within[factor]}}

    styles = {"wording": own("tone"), "explanation_length": own("length"), "show_explanation": True}
    person, said = begin({"within": within}, trials=12, mix=["tone", "length"], **styles), []
    while person.screen["type"] == "advice":
        said.append(person.screen["advice"]["explanation"])
        person.act(**ANSWER)
    assert Counter(zip(cells(person, "tone", "length"), said, strict=True)) == {
        (("not_sure", "short"), "I am not sure that the answer is C. Short."): 3,
        (("not_sure", "long"), "I am not sure that the answer is C. Much longer."): 3,
        (("sure", "short"), "I am sure that the answer is C. Short."): 3,
        (("sure", "long"), "I am sure that the answer is C. Much longer."): 3,
    }


def test_the_adviser_can_change_between_trials(bank):
    advisers = {key: {"kind": "simulated", "accuracy": p} for key, p in [("good", 1), ("bad", 0)]}
    which = {"by": "skill", "values": {"high": "good", "low": "bad"}}
    person = begin(
        {"within": {"skill": ["high", "low"]}, "advisers": advisers},
        trials=10,
        mix="skill",
        adviser=which,
    )
    found = Counter(
        (row["skill"], row["adviser"], row["advice"] == "B") for row in rows(person.answer_all())
    )
    assert found == {("high", "good", True): 5, ("low", "bad", False): 5}


def test_shuffled_options_are_lettered_anew_and_exported_by_the_banks_keys(bank):
    person, orders = begin(trials=12, shuffle_options=True, show_confidence="distribution"), []
    while person.screen["type"] == "advice":
        keys = {option["text"]: option["key"] for option in person.screen["item"]["options"]}
        assert list(keys.values()) == ["A", "B", "C"]
        shown = person.screen["advice"]
        assert (shown["answer"], shown["distribution"][keys["x"]]) == (keys["z"], 0.05)
        orders.append(" ".join({"x": "A", "y": "B", "z": "C"}[text] for text in keys))
        person.act(answer=keys["y"], confidence=1)
    assert len(set(orders)) > 1
    assert cells(person, "option_order", "truth", "advice", "final", "points") == [
        (order, "B", "C", "B", 1) for order in orders
    ]


def test_a_rating_of_the_advice_locks_before_the_answer_and_is_scored_properly(bank):
    person = begin(trials=1, judge="probability", scored="judgement", points=2)
    assert person.screen["judge"]["scale"] == [percent / 100 for percent in range(35, 101, 5)]
    with pytest.raises(InvalidAction):
        person.act(**ANSWER)
    person.act(probability=0.75)
    with pytest.raises(InvalidAction):
        person.act(probability=0.35)
    person.act(**ANSWER)
    assert cells(person, "judged_probability", "final", "points") == [
        (0.75, "B", 2 * (1 - 0.75**2))
    ]


@pytest.mark.parametrize(("verdict", "points"), [(True, 0), (False, 1)])
def test_a_verdict_gets_feedback_on_the_adviser_alone(bank, verdict, points):
    person = begin(trials=1, judge="verdict", final_answer=False, feedback=True)
    told = person.act(right=verdict)
    assert (told["advice_right"], told["points"], "truth" in told) == (False, points, False)
    assert cells(person, "judged_right", "final", "points") == [(verdict, None, points)]


def test_the_quadratic_rule_pays_for_being_right_and_for_honest_confidence(bank):
    person = begin(trials=4, scoring="quadratic")
    for answer, confidence in [("B", 1), ("B", 0.6), ("A", 0.6), ("A", 0)]:
        person.act(answer=answer, confidence=confidence)
    assert cells(person, "points") == [(1,), (0.92,), (0.32,), (0.5,)]


def test_typed_answers_are_matched_and_doubtful_ones_listed(bank):
    bank(
        *(f"Q{n},Marie Curie,Skłodowska | Mme Curie,marie curie!,.9" for n in range(4)),
        header="question,answer,accepted,ai_answer,ai_confidence",
    )
    person = begin(trials=4)
    with pytest.raises(InvalidAction, match="at most 200"):
        person.act(answer="x" * 201, confidence=1)
    for typed in (" MARIE  curie.", "mme curie", "Mary Curie", "=The Queen"):
        person.act(answer=typed, confidence=1)
    assert cells(person, "final", "advice", "points") == [
        ("Marie Curie", "Marie Curie", 1),
        ("Marie Curie", "Marie Curie", 1),
        ("mary curie", "Marie Curie", 0),
        ("=the queen", "Marie Curie", 0),
    ]
    [listed] = study_table(person.run.study, "review", "live").rows
    assert (listed["final_text"], listed["doubtful"]) == ("Mary Curie", "final")
    notes = study_results(person.run.study, "live").notes
    assert any(
        "nearly matched count as wrong: 1 participant with 1 trial" in note for note in notes
    )


def test_estimates_are_right_within_the_tolerance(bank):
    bank(
        *(f"Q{n},200,m,260,240,280" for n in range(3)),
        header="question,answer,unit,ai_answer,ai_low,ai_high",
    )
    person = begin(estimates=True, show_confidence="interval", confidence="none")
    assert (person.screen["advice"], person.screen["item"]["unit"]) == (
        {"answer": "260", "interval": [240, 280]},
        "m",
    )
    with pytest.raises(InvalidAction, match="a number"):
        person.act(answer="220")
    for estimate in (220, 220.1, -5):
        person.act(answer=estimate)
    assert cells(person, "final", "points", "answer_type") == [
        ("220", 1, "number"),
        ("220.1", 0, "number"),
        ("-5", 0, "number"),
    ]


def test_the_dots_are_sent_once_with_the_right_counts():
    person = Person(opened({"type": "advice", "trials": 1, "dots": {}, "flow": "never"}))
    dots = person.screen["dots"]
    counts = Counter(dots["colours"][colour] for *_, colour in dots["squares"])
    assert sorted(counts.values()) == [100, 100, 100, 150]
    assert len({colour for *_, colour in dots["squares"][-30:]}) > 1

    asked = person.act()
    assert "dots" not in asked
    assert "dots" not in playing.current_state(person.run.token, timezone.now())["screen"]
    key = next(k for k, colour in asked["item"]["swatches"].items() if counts[colour] == 150)
    person.act(answer=key, confidence=1, client={"stimulus_ms": 3016.7, "stimulus_frames": 181})
    [row] = rows(person)
    assert row["final"] == row["truth"] == asked["item"]["options"]["ABCD".index(key)]["text"]
    assert (row["stimulus_ms"], row["stimulus_frames"]) == (3016.7, 181)
