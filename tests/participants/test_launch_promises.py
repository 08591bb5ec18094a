"""What a study pays, beside what its texts say."""

from decimal import Decimal

import pytest

from experiments.earnings import pay_differs, promises
from experiments.presets import preset_designs
from experiments.studyfile.reader import read_study
from experiments.studyfile.spec import Bonus
from participants.bots import run_bots
from participants.launch_promises import is_capped, terms
from tests.support.database import draft
from tests.support.studies import advice, study_text

BONUS = {"cents_per_point": 3}
ARMS = {"arm": ["a", "b"]}
PUZZLES = {"type": "puzzles", "name": "main", "phase": "during", "ai": True}


def design(*steps, **settings):
    return read_study(study_text(*steps, **{"bonus": BONUS} | settings), "study.yaml").design


def told(text):
    return {"type": "instructions", "name": "rules", "text": text}


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (advice(), ["1 point ($0.03) for a right answer."]),
        (advice(practice=True), None),
        (advice(flow="watch"), None),
        (advice(estimates=True), ["1 point ($0.03) for an estimate within 10% of the truth."]),
        (
            advice(estimates=True, bands={10: 1, 2.5: 5}),
            [
                "5 points ($0.15) for an estimate within 2.5 of the truth.",
                "1 point ($0.03) for an estimate within 10 of the truth.",
            ],
        ),
        (
            advice(payoffs=[{"truth": "Ill", "answer": "Well", "points": -5}]),
            [
                "A loss of 5 points ($0.15) if the right answer is “Ill” and they answer “Well”.",
                "Otherwise, 1 point ($0.03) for a right answer.",
            ],
        ),
        (
            advice(payoffs=[{"right": True, "points": 2}, {"right": False, "points": 0}]),
            [
                "2 points ($0.06) if they are right.",
                "Otherwise, 0 points ($0.00) if they are not right.",
            ],
        ),
        (advice(payoffs=[{"right": True, "points": 2}]), ["2 points ($0.06) if they are right."]),
        (
            advice(flow="on_request", request_cost=0.5, points=10),
            [
                "10 points ($0.30) for a right answer.",
                "A loss of 0.5 points (1.5 cents) for each request for advice.",
            ],
        ),
        (advice(judge="verdict", final_answer=False), ["1 point ($0.03) for a right verdict."]),
        (
            PUZZLES | {"request_cost": 1, "charge": "if_solved"},
            [
                "1 point ($0.03) for a solved puzzle.",
                "A loss of 1 point ($0.03) for each request to the AI, if the puzzle is then "
                "solved.",
            ],
        ),
    ],
)
def test_each_way_of_paying_is_put_in_words(step, words):
    assert terms(design(step)).paid.get("The step “main”") == words


def test_conditions_and_parts_that_pay_differently_are_told_apart():
    part = {"steps": ["main"], "cents_per_point": 10, "cap_cents": 80}
    bonus = BONUS | {"parts": [part], "start_cents": 50, "cap_cents": 150, "currency": "GBP"}
    step = advice(points={"by": "arm", "values": {"a": 1, "b": 2}})
    assert terms(design(step, factors=ARMS, bonus=bonus)).paid == {
        "The step “main” (a)": ["1 point (£0.10) for a right answer."],
        "The step “main” (b)": ["2 points (£0.20) for a right answer."],
        "The bonus": [
            "Everyone starts with £0.50.",
            "In main, a point is worth £0.10, up to £0.80.",
            "Any other point is worth £0.03.",
            "It never goes below zero, or above £1.50.",
        ],
    }


def test_only_sentences_about_pay_are_picked_out():
    text = (
        "Pay close attention. It is right in 80 per cent of cases. A right answer\nearns "
        "$0.03. Good luck!\n\n- **9 cents** if close\n- Nothing else"
    )
    assert promises(design(told(text), advice())) == {
        "rules": ["A right answer earns $0.03.", "9 cents if close"]
    }


@pytest.mark.parametrize(
    ("text", "doubtful"),
    [
        ("You get 2 points, or 6 cents. Each earns $0.06. Es gibt 6 Cent.", 0),
        ("You are paid $2.50 for your time. Rate it on a 7-point scale.", 0),
        ("You get 5 points. That is 15 cents. Each earns $0.15. Son 15 céntimos.", 4),
    ],
)
def test_an_amount_that_no_rule_has_is_doubted(text, doubtful):
    assert terms(design(told(text), advice(points=2))).doubtful == doubtful


def test_every_preset_promises_what_it_pays():
    for preset in preset_designs():
        said = [each for sentences in terms(preset).promised.values() for each in sentences]
        assert [each.text for each in said if each.doubtful] == [], preset.slug


def test_only_a_change_to_what_is_earned_counts_as_one():
    old = design(advice())
    for step in (advice(name="other"), advice(feedback=True), advice(tolerance=0.3)):
        assert not pay_differs(old, design(step, factors=ARMS))
    for step in (advice(points=2), advice(scoring="quadratic"), advice(practice=True)):
        assert pay_differs(old, design(step))
    assert pay_differs(old, design(advice(), bonus=BONUS | {"start_cents": 5}))
    one, swapped = (
        design(advice(points={"by": "arm", "values": {"a": a, "b": b}}), factors=ARMS)
        for a, b in [(1, 2), (2, 1)]
    )
    assert pay_differs(one, swapped)


def test_a_parts_cap_counts_once_it_takes_something():
    part = {"steps": ["main"], "cents_per_point": 10, "cap_cents": 30}
    bonus = Bonus.model_validate(BONUS | {"parts": [part]})
    assert [is_capped(bonus, {"main": Decimal(points)}) for points in (3, 4)] == [False, True]


@pytest.mark.django_db
def test_the_checklist_shows_both_sides_and_bots_at_the_cap(admin_client):
    bonus = BONUS | {"start_cents": 20, "cap_cents": 10}
    study = draft(told("A right answer earns 4 cents, if x < y."), advice(), bonus=bonus)
    list(run_bots(study, 2))
    page = admin_client.get(f"/admin/experiments/study/{study.pk}/launch/")

    (line,) = (each for each in page.context["lines"] if each.title == "Points and bonus")
    assert line.state == "warns"
    assert "cap held back 2 of 2 bots" in page.text
    assert "1 point ($0.03) for a right answer." in page.text
    assert 'if x &lt; y.</bdi> <strong class="doubt">' in page.text
    assert f'href="/admin/experiments/study/{study.pk}/build/steps/0/">rules</a>' in page.text
