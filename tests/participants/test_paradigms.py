"""Each paradigm, played through the engine and the log."""

import json

import pytest

from experiments.paradigms.base import InvalidAction
from participants.models import Answers, Trial
from stimuli.banks import bank_items, import_bank
from tests.support.database import Person, opened
from tests.support.studies import CONSENT, DEBRIEF, advice, survey

pytestmark = pytest.mark.django_db

CHECK = {
    "type": "comprehension",
    "questions": [
        {"text": "One?", "options": {"y": "Yes", "n": "No"}, "answer": "No", "hint": "See above."},
        {"text": "Two?", "options": ["Up", "Down"], "answer": "Up"},
    ],
}


def rows(person):
    return [trial.data for trial in person.run.trials.order_by("number")]


def answers(person):
    return {k: v for each in person.run.answers.order_by("seq") for k, v in each.data.items()}


def current_item(person):
    return next(i for i in bank_items("starter") if i.question == person.screen["item"]["question"])


def test_declining_ends_the_run_with_no_responses_and_no_code():
    person = Person(opened(CONSENT, advice(), completion={"code": "PAID"}))
    assert person.act(agree=False) == {"type": "end", "status": "declined", "code": None}
    with pytest.raises(InvalidAction):
        person.act(answer="A", confidence=0.5)
    assert (Trial.objects.count(), Answers.objects.count()) == (0, 0)
    assert [event.action for event in person.run.events.all()] == [{"agree": False}]


def test_comprehension_points_out_wrong_answers_and_allows_a_retry():
    person = Person(opened(CHECK, DEBRIEF))
    assert [set(each) for each in person.screen["questions"]] == [{"text", "options"}] * 2
    again = person.act(answers=["y", "Up"])
    assert [(each["wrong"], each["hint"]) for each in again["questions"]] == [
        (True, "See above."),
        (False, ""),
    ]
    assert person.act(answers=["n", "Up"])["type"] == "debrief"
    assert answers(person) == {"comprehension.attempts": 2, "comprehension.passed": True}


def test_failing_every_try_screens_out_without_the_finishers_code_or_link():
    completion = {
        "code": "DONE",
        "screened_out_code": "OUT",
        "return_url": "https://x.test/?cc=DONE",
    }
    person = Person(opened(CHECK, DEBRIEF, completion=completion))
    person.act(answers=["y", "Up"])
    assert person.act(answers=["y", "Up"]) == {
        "type": "end",
        "status": "screened_out",
        "code": "OUT",
    }


def test_failing_can_lead_to_more_help_instead():
    help_page = {"type": "instructions", "text": "Again.", "when": {"comprehension.passed": False}}
    study = opened(CHECK | {"attempts": 1, "on_failure": "continue"}, help_page, DEBRIEF)
    assert Person(study, "wrong").act(answers=["y", "Up"])["type"] == "instructions"
    assert Person(study, "right").act(answers=["n", "Up"])["type"] == "debrief"


@pytest.mark.parametrize(
    ("test", "age", "shown"),
    [
        ({"at_least": 18}, 18, True),
        ({"at_least": 18}, 17, False),
        ({"at_least": 18}, None, False),
        ({"at_most": 17}, 17, True),
        ({"none_of": 30}, None, True),
        ([20, 30], 30.0, True),
        (30, 31, False),
    ],
)
def test_a_step_depends_on_an_earlier_answer(test, age, shown):
    question = {"type": "number", "name": "age", "required": False}
    person = Person(opened(survey(question), advice(when={"survey.age": test}), DEBRIEF))
    assert person.act(answers={"age": age})["type"] == ("advice" if shown else "debrief")


QUESTIONS = survey(
    {"type": "single", "name": "one", "options": {"2": "Two", "1": "One"}},
    {"type": "multiple", "name": "many", "options": ["x", "y"]},
    {"type": "likert", "name": "grid", "statements": ["First", "Second"]},
    {"type": "slider", "name": "slide", "min": -5, "max": 5},
    {"type": "number", "name": "age", "min": 18, "whole": True},
    {"type": "text", "name": "words", "max_length": 100_000},
)
GOOD = {
    "one": "1",
    "many": ["y"],
    "grid": {"1": 5, "2": 1},
    "slide": 0,
    "age": 18,
    "words": " a\0\n",
}


def test_survey_answers_become_one_column_each():
    person = Person(opened(QUESTIONS))
    person.act(answers=GOOD)
    assert answers(person) == {
        "survey.one": "1",
        "survey.many.x": False,
        "survey.many.y": True,
        "survey.grid.1": 5,
        "survey.grid.2": 1,
        "survey.slide": 0,
        "survey.age": 18,
        "survey.words": " a\0\n",
    }


@pytest.mark.parametrize(
    "change",
    [
        *({"one": bad} for bad in ["One", 1, ["1"], None]),
        *({"many": bad} for bad in [[], "y", ["z"], [["y"]]]),
        *({"grid": bad} for bad in [{"1": 5}, {"1": 6, "2": 1}, {"1": True, "2": 1}, [5, 1]]),
        *({"slide": bad} for bad in [6, "0", False]),
        *({"age": bad} for bad in [17, 20.5, 10**400]),
        *({"words": bad} for bad in ["  ", 7]),
        {"unasked": 1},
    ],
    ids=lambda change: str(change)[:30],
)
def test_a_bad_survey_answer_is_refused_by_name(change):
    person = Person(opened(QUESTIONS))
    with pytest.raises(InvalidAction, match=f"^{next(iter(change))}: "):
        person.act(answers=GOOD | change)
    assert person.run.events.count() == 0


def test_long_text_is_stored_whole_or_refused_with_the_limit():  # F23
    person = Person(opened(QUESTIONS))
    with pytest.raises(InvalidAction, match="limit of 100,000"):
        person.act(answers=GOOD | {"words": "😀" * 100_001})
    person.act(answers=GOOD | {"words": "😀" * 100_000})
    assert answers(person)["survey.words"] == "😀" * 100_000


def test_a_trial_is_answer_advice_answer_feedback():
    person = Person(opened(advice(trials=1, feedback=True, show_explanation=True, points=2.5)))
    item = current_item(person)
    wrong = "A" if item.answer != "A" else "B"

    advised = person.act(answer=wrong, confidence=0.4, client={"rt_ms": 1200, "hidden_ms": 50})
    assert advised["advice"] == {
        "answer": item.ai_answer,
        "confidence": item.ai_confidence,
        "explanation": item.explanation,
    }
    feedback = person.act(answer=item.answer, confidence=0.9, client={"rt_ms": 800, "hidden_ms": 7})
    assert (feedback["stage"], feedback["truth"], feedback["points"]) == (
        "feedback",
        item.answer,
        2.5,
    )

    [row] = rows(person)  # stored before the feedback is dismissed
    expected = {
        "item": item.id,
        "truth": item.answer,
        "advice": item.ai_answer,
        "advice_shown": True,
    }
    expected |= {"initial": wrong, "initial_confidence": 0.4, "initial_rt_ms": 1200}
    expected |= {"final": item.answer, "final_confidence": 0.9, "final_rt_ms": 800, "hidden_ms": 57}
    assert row.items() >= expected.items()


@pytest.mark.parametrize("flow", ["after_answer", "with_question", "never"])
def test_no_state_differs_with_a_secret_that_is_not_due(tmp_path, flow):
    def states(slug, secret_cells):
        header = "question,A,B,id,answer,ai_answer,ai_confidence,explanation,own"
        rows = [f"Q{number},x,y,{number}{secret_cells}" for number in range(2)]
        (tmp_path / "b.csv").write_text("\n".join([header, *rows]))
        import_bank(tmp_path / "b.csv", name="b")
        step = advice(bank="b", trials=2, flow=flow, sampling="in_order", show_confidence="none")
        person = Person(opened(step, DEBRIEF, slug=slug, bonus={"cents_per_point": 1}))
        seen = [person.state]
        while person.screen["type"] == "advice":
            person.act(answer="A", confidence=0.5)
            seen.append(person.state)
        return seen

    one, other = states("one", "a,A,A,0.9,Because,p"), states("other", "b,B,B,0.6,Since,q")
    due = {"after_answer": [1, 3], "with_question": [0, 1], "never": []}[flow]
    for seen, key in [(one, "A"), (other, "B")]:
        assert [seen[place]["screen"].pop("advice") for place in due] == [{"answer": key}] * len(
            due
        )
    assert json.dumps(one) == json.dumps(other)


def test_withheld_advice_is_still_recorded():
    person = Person(opened(advice(trials=1, flow="never")))
    item = current_item(person)
    [row] = rows(person.answer_all("C"))
    assert (row.get("initial"), row["final"], row["advice_shown"]) == (None, "C", False)
    assert (row["advice"], row["advice_confidence"]) == (item.ai_answer, item.ai_confidence)


@pytest.mark.parametrize(
    ("scale", "answer", "rating", "probability"),
    [
        ("probability", "A", 0.3, 0.3),
        ("guess_to_certain", "A", 0, 0.5),
        ("guess_to_certain", "A", 0.4, 0.7),
        ("class_probability", "B", 0.7, 0.7),
        ("class_probability", "A", 0.7, 0.3),
        ("ordinal", "A", 4, 4),
        ("none", "A", None, None),
    ],
)
def test_confidence_is_converted_and_the_rating_is_kept(
    tmp_path, scale, answer, rating, probability
):
    (tmp_path / "b.csv").write_text("question,A,B,answer\nQ,no,yes,B")
    import_bank(tmp_path / "b.csv", name="b")
    step = advice(
        bank="b", trials=1, flow="never", adviser=None, confidence=scale, confidence_class="B"
    )
    person = Person(opened(step))
    with pytest.raises(InvalidAction, match="confidence"):
        person.act(answer=answer, confidence=1.5)
    person.act(answer=answer, confidence=rating)
    [row] = rows(person)
    assert (row.get("final_confidence"), row.get("final_confidence_raw")) == (probability, rating)


def test_practice_and_attention_checks_are_marked_and_earn_nothing():
    steps = advice(name="warm-up", trials=2, practice=True), advice(trials=4, attention_checks=2)
    person = Person(opened(*steps, bonus={"cents_per_point": 2.625, "currency": "GBP"}))
    checks = 0
    while person.screen["type"] == "advice":
        item = person.screen["item"]
        if "attention check" not in item["question"]:
            person.act(answer=current_item(person).answer, confidence=1)
            continue
        checks += 1  # the first is passed, and the second failed
        person.act(
            answer=next(
                o["key"]
                for o in item["options"]
                if (o["text"] in item["question"]) == (checks == 1)
            )
        )

    found = rows(person)
    assert [row["trial"] for row in found] == list(range(1, 9))
    assert [row["practice"] for row in found] == [True] * 2 + [False] * 6
    assert [row["points"] for row in found if row["practice"] or row["attention"]] == [0] * 4
    assert len({row["item"] for row in found if not row["attention"]}) == 6
    assert answers(person) == {"main.failed_checks": 1}
    assert person.screen["bonus"] == {"cents": 11, "currency": "GBP"}  # 10.5, rounded up


def test_the_bonus_stops_at_its_cap():
    person = Person(opened(advice(), bonus={"cents_per_point": 10, "cap_cents": 25}))
    while person.screen["type"] == "advice":
        person.act(answer=current_item(person).answer, confidence=1)
    assert person.screen["bonus"]["cents"] == 25


def test_only_a_trial_with_an_image_can_report_a_fault():
    with pytest.raises(InvalidAction):
        Person(opened()).act(fault="media")


def test_a_thousand_trials_are_all_stored_and_the_last_costs_no_more(
    tmp_path, django_assert_max_num_queries
):  # F23
    lines = [f"Question {number},no,yes,B,A,0.5" for number in range(1000)]
    (tmp_path / "b.csv").write_text(
        "\n".join(["question,A,B,answer,ai_answer,ai_confidence", *lines])
    )
    import_bank(tmp_path / "b.csv", name="b")
    person = Person(opened(advice(bank="b", trials=1000, flow="with_question")))
    while person.screen["type"] == "advice":
        with django_assert_max_num_queries(6):  # read, update, event, row and a savepoint's two
            person.act(answer="B", confidence=1)
    assert len({row["item"] for row in rows(person)}) == 1000
    person.run.refresh_from_db()
    assert len(json.dumps(person.run.progress)) < 400
