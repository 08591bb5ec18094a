"""What bots make of each kind of screen, with nothing planted."""

from math import sqrt
from random import Random
from statistics import correlation, mean, variance

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.recovery import _truth
from relylab.models.judge import Judge
from stimuli.items import ItemClip
from tests.support.crowds import case, crowd, likert, rows_of
from tests.support.studies import advice, survey

FLAWLESS = Judge(skill=1, noise=0)
CHOICE = survey({"type": "self_or_ai", "name": "who"})


def accuracy(runs):
    return mean(row["final"] == row["truth"] for row in rows_of(runs))


def test_cases_are_told_apart_by_their_profiles():
    items = [case(n, question="Will they repay?", extra={"age": str(20 + n)}) for n in range(20)]
    step = advice(trials=20, flow="never", profile=["age"], shuffle_options=True)
    assert accuracy(crowd(step, items=items, judge=FLAWLESS)) == 1


def test_two_cases_that_look_alike_are_equally_hard():
    items = [case(n, question="Same", extra={"age": "30", "hidden": str(n)}) for n in range(2)]
    step = advice(trials=2, flow="never", profile=["age"])
    rows = rows_of(crowd(step, items=items, judge=FLAWLESS, size=150))
    for item in items:
        right = mean(row["final"] == row["truth"] for row in rows if row["item"] == item.id)
        assert right == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"play_to_end": True, "most_plays": 1, "deadline_seconds": 60},
        {"flow": "after_wait", "wait_seconds": 5},
        {"flow": "watch", "play_to_end": True, "feedback": True},
    ],
)
def test_each_clip_is_recognised_and_played_once(settings):
    clips = [ItemClip(file=f"{n}.mp3", kind="audio", size=1, seconds=4) for n in range(6)]
    items = [case(n, question="Listen", clip=clip) for n, clip in enumerate(clips)]
    step = advice(trials=6, first_answer=True, **settings)
    rows = rows_of(crowd(step, items=items, judge=FLAWLESS))
    played = [(row["clip_plays"], row["clip_finished"], row["clip_seconds"]) for row in rows]
    assert played == [(1, True, 4)] * 6
    assert all(row["initial"] == row["truth"] for row in rows)


@pytest.mark.parametrize(
    "settings",
    [{}, {"judge": "verdict"}, {"judge": "verdict", "final_answer": False}, {"flow": "watch"}],
)
def test_each_button_and_link_tempts_once_in_a_trial(settings):
    sources = {
        "explanation_sources": "One https://example.org/1 | Two https://example.org/2 | A book"
    }
    step = advice(trials=30, explain=[{"offer": "sources"}], **settings)
    runs = crowd(step, items=[case(n, extra=sources) for n in range(30)], size=10)
    rows = rows_of(runs)
    links = [row["links_followed"] for row in rows if row["explanation_opened"]]
    assert len(links) / len(rows) == pytest.approx(0.5, abs=0.1)
    assert mean(links) == pytest.approx(2 * 0.2, abs=0.15)


def test_questions_inside_a_block_are_answered_and_their_scales_follow_the_trait():
    step = advice(
        trials=2,
        ask=[{"at": "after_advice", "questions": [likert()]}],
        ask_at_end=[likert(), {"type": "slider", "name": "effort", "text": "?"}],
    )
    runs = crowd(step, size=100)
    at_end = [run.answers["main.calm"] for run in runs]
    assert correlation([run.rows[0]["asked.calm"] for run in runs], at_end) > 0.5
    assert all(0 <= run.answers["main.effort"] <= 100 for run in runs)


@pytest.mark.parametrize(("statements", "points"), [(6, 5), (3, 7), (8, 2)])
def test_a_scale_has_the_reliability_that_the_docs_give(statements, points):
    question = likert(statements=statements, scale=list("abcdefg"[:points]), shuffle=True)
    runs = crowd(survey(question), size=600)
    ratings = [[run.answers[f"survey.calm.{n + 1}"] for run in runs] for n in range(statements)]
    ratings[-1] = [points + 1 - rating for rating in ratings[-1]]
    total = variance(map(sum, zip(*ratings, strict=True)))
    alpha = statements / (statements - 1) * (1 - sum(map(variance, ratings)) / total)
    assert alpha == pytest.approx(_truth.alpha(statements, points), abs=0.04)


@pytest.mark.parametrize("points", range(4, 12))
def test_the_closed_form_of_alpha_is_near_the_integral(points):
    r = 0.6 / (1 + 25 / (12 * points**2))
    for k in 2, 6, 20:
        assert k * r / (1 + (k - 1) * r) == pytest.approx(_truth.alpha(k, points), abs=0.01)


def test_a_repeated_scale_measures_one_trait_and_another_scale_another():
    first = survey(likert(), likert("bold")) | {"name": "first"}
    runs = crowd(first, survey(likert()) | {"name": "again"}, size=500)
    calm, again, bold = (
        [run.answers[name] for run in runs] for name in ("first.calm", "again.calm", "first.bold")
    )
    assert correlation(calm, again) == pytest.approx(0.8 * _truth.alpha(6, 5), abs=0.08)
    assert abs(correlation(calm, bold)) < 3.5 / sqrt(500)


@pytest.mark.parametrize(("total", "related"), [(True, True), (False, False)])
def test_subscales_share_a_trait_only_if_they_make_a_total(total, related):
    statements = [{"text": f"S{n}", "subscale": "xy"[n % 2]} for n in range(6)]
    runs = crowd(survey(likert(total=total) | {"statements": statements}), size=200)
    x, y = ([run.answers[f"survey.calm.{name}"] for run in runs] for name in "xy")
    assert (correlation(x, y) > 0.4) == related


def percentiles(adviser_off=0):
    answers = [(n, n + adviser_off if n < 50 else n - adviser_off) for n in range(1, 101, 3)]
    return [case(n, options={}, answer=str(n), ai_answer=str(said)) for n, said in answers]


def share_choosing_ai(*before, **options):
    runs = crowd(*before, CHOICE, size=120, **options)
    return mean(run.answers["survey.who"] == "ai" for run in runs)


def test_with_no_results_to_go_on_the_choice_follows_trust():
    unseen = advice(trials=3, flow="watch", feedback=False)
    assert share_choosing_ai(unseen, judge=Judge(trust=0.2)) == pytest.approx(0.2, abs=0.12)


@pytest.mark.parametrize(
    ("items", "estimates", "chosen"),
    [
        ([case(n) for n in range(8)], False, True),
        ([case(n, ai_answer="BA"[n % 2]) for n in range(8)], False, False),
        (percentiles(1), True, True),
        (percentiles(45), True, False),
    ],
)
def test_the_choice_goes_by_how_the_watched_adviser_did(items, estimates, chosen):
    step = advice(trials=8, flow="watch", feedback=True, estimates=estimates)
    share = share_choosing_ai(step, items=items)
    assert share > 0.6 if chosen else share < 0.4


def test_a_bot_that_saw_itself_fail_hands_over():
    # They all look alike, so it does much worse than it expects to.
    options = dict(zip("ABCD", "wxyz", strict=True))
    items = [case(n, question="Same", options=options, answer="ABCD"[n % 4]) for n in range(8)]
    step = advice(trials=8, flow="never", feedback=True)
    assert share_choosing_ai(step, items=items, judge=Judge(skill=0.9)) > 0.65


@pytest.mark.parametrize("first_answer", [True, False])
def test_a_bound_block_is_played_whichever_way_the_choice_went(first_answer):
    bound = advice(flow="bound", bound_by="survey.who", first_answer=first_answer, feedback=True)
    runs = crowd(CHOICE, bound, size=20)
    found = {(run.answers["survey.who"], row["delegated"]) for run in runs for row in run.rows}
    assert found == {("ai", True), ("self", False)}


def test_estimates_of_a_bounded_quantity_stay_in_range_and_miss_alike_at_both_ends():
    step = advice(trials=34, flow="never", estimates=True, bands={5: 5, 10: 4})
    pairs = [
        (float(row["truth"]), float(row["final"]))
        for row in rows_of(crowd(step, items=percentiles(), size=20))
    ]
    assert all(1 <= guess <= 100 for _, guess in pairs)
    low = mean(abs(guess - truth) for truth, guess in pairs if truth < 30)
    high = mean(abs(guess - truth) for truth, guess in pairs if truth > 70)
    assert low == pytest.approx(17, abs=4)
    assert high == pytest.approx(17, abs=4)


@given(st.floats(0, 0.95), st.integers(1, 100), st.sampled_from([None, (1, 100)]))
def test_half_of_a_judges_own_estimates_beat_its_usual(skill, truth, within):
    judge, rng = Judge(skill=skill), Random(0)
    guesses = (judge.estimate(rng, truth, within) for _ in range(400))
    beaten = mean(judge.beats_usual(guess, truth, within) for guess in guesses)
    assert beaten == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    "manipulation",
    [
        {"profile": ["age"]},
        {"explain": "explanation"},
        {"payoffs": [{"right": False, "points": -5}]},
        {"text": "Think hard."},
    ],
)
def test_a_setting_that_tells_a_bot_nothing_changes_no_answer(manipulation):
    items = [case(n, explanation="Because.", extra={"age": str(n)}) for n in range(10)]

    def answers(**settings):
        rows = rows_of(crowd(advice(trials=10, **settings), items=items, size=3))
        return [(row["initial"], row["final"], row["final_confidence"]) for row in rows]

    assert answers(**manipulation) == answers()


def test_asking_for_confidence_does_not_change_how_advice_is_taken():
    def finals(scale):
        runs = crowd(advice(trials=40, confidence=scale), size=5)
        return [row["final"] for row in rows_of(runs)]

    # A rating is rounded to 1%, which can tip a rare trial.
    assert mean(a == b for a, b in zip(finals("none"), finals("probability"), strict=True)) > 0.98
