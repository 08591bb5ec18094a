"""A model beside people."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

import relylab
from relylab.metacognition.items import table_of
from relylab.metacognition.monitoring import GAUGES
from relylab.metacognition.people import comparison
from relylab.metacognition.people.matching import match
from relylab.metacognition.people.resampling import Crossed, EachPerson
from tests.relylab.metacognition.support import (
    METHOD,
    measured,
    rated,
    simulated,
    simulated_people,
)

MODEL = rated([0.9, 0.8, 0.7, 0.6], [1, 1, 0, 0])


def trials(*rows, **columns):
    """Of one person, on q0 and the items after it."""
    frame = pd.DataFrame(rows or columns)
    known = {"participant": "ada", "truth": "A", "item": [f"q{n}" for n in range(len(frame))]}
    return frame.assign(**{name: value for name, value in known.items() if name not in frame})


def matched(frame, evidence=MODEL):
    return match(relylab.read_trials(frame), table_of(evidence))


@pytest.fixture(scope="module")
def study():
    evidence = simulated(60, methods=[METHOD])
    people = simulated_people(evidence, 12, 25)
    return evidence, people, measured(evidence, people)["people"]


def test_each_person_is_set_beside_the_model_on_their_own_items(study):
    evidence, people, found = study
    model = {each.item: each.confidence[METHOD] for each in evidence.answers}
    people = people.assign(
        model=people["item"].map(model),
        right=people["initial"] == people["truth"],
        model_right=people["advice"] == people["truth"],
    )

    for key, peer in {"auroc": roc_auc_score, "brier": brier_score_loss}.items():
        expected = pd.DataFrame(
            {
                "person": peer(own["right"], own["initial_confidence"]),
                "model": peer(own["model_right"], own["model"]),
            }
            for _, own in people.groupby("participant")
        )
        versus = found["confidence"]["measures"][key]
        apart = expected["model"] - expected["person"]
        assert pd.DataFrame(versus["each"].values()).to_numpy() == pytest.approx(
            expected.to_numpy()
        )
        assert versus["difference"]["value"] == pytest.approx(apart.mean())
        assert versus["model_higher_than"] == pytest.approx((apart > 0).mean())

    both = pd.crosstab(people["model_right"], people["right"]).to_numpy()
    assert list(found["answers"]["overlap"].values()) == both.ravel()[::-1].tolist()
    crowd = people.groupby("item")[["initial_confidence", "model"]].mean().round(9)
    assert found["confidence"]["correlation"] == pytest.approx(stats.spearmanr(crowd).statistic)


def test_the_order_of_people_s_rows_does_not_matter(study):
    evidence, people, found = study
    assert measured(evidence, people.sample(frac=1, random_state=0))["people"] == found


@pytest.mark.parametrize("key", GAUGES)
def test_weighting_an_item_is_the_same_as_repeating_it(key):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"participant": np.arange(60) // 20, "item": np.arange(60) % 20})
    confidence, right = rng.integers(0, 11, 60) / 10, rng.integers(0, 2, 60).astype(float)
    times, tally = rng.integers(0, 3, 20), GAUGES[key].tally

    found = EachPerson(tally(confidence, right), Crossed.of(frame)).weighted(times[:, None])

    drawn = [20 * person + np.repeat(range(20), times) for person in range(3)]
    assert found[:, 0] == pytest.approx([tally(confidence[r], right[r]).value for r in drawn])


@pytest.mark.parametrize("varies", ["item", "participant"])
def test_an_interval_allows_for_both_items_and_people(varies):
    """With answers that depend on one of them alone, it is that of 40 units, not 1,600."""
    grid = pd.MultiIndex.from_product([range(40)] * 2, names=["participant", "item"]).to_frame()
    frame = grid.assign(initial=np.where(grid[varies] % 2, "A", "B"), truth="A")
    frame = frame.assign(item="q" + frame["item"].astype(str)).reset_index(drop=True)
    evidence = rated([0.9] * 40, [1] * 40)

    found = comparison.answers(matched(frame, evidence), table_of(evidence)).accuracy.difference

    expected = stats.ttest_1samp([0, 1] * 20, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=0.02)


def test_an_interval_from_two_people_stays_within_what_is_possible():
    frame = trials(participant=["ada", "ada", "ben", "ben"], initial=list("ABAA"))

    found = comparison.answers(matched(frame), table_of(MODEL)).accuracy.difference

    assert (found.low, found.high) == (-1, 1)


def test_the_worked_example_of_the_two_gaps():
    right = [1, 1, 0, 1, 0, 0, 1, 0]
    evidence = rated([0.95, 0.85, 0.65, 0.62, 0.45, 0.35, 0.55, 0.30], right)
    people = trials(
        advice=["A" if each else "B" for each in right],
        judged_probability=[0.9, 1, 0.9, 0.75, 0.8, 0.6, 0.7, 0.75],
    )

    found = measured(evidence, people)["people"]

    assert found["answers"] is None
    gaps = [[g["people"], g["model"], g["gap"]["value"]] for g in found["gaps"].values()]
    assert np.ravel(gaps) == pytest.approx([0.375, 0.2525, 0.1225, 0.625, 0.875, 0.25])


def test_ratings_of_another_adviser_give_no_gaps_even_where_it_agrees():
    own = trials(advice=list("AABB"), judged_probability=[0.5] * 4, condition=["model"] * 4)
    other = own.assign(advice=list("AAAB"), participant="ben", condition="other")

    found = matched(pd.concat([own, other]))

    assert set(found.judged["participant"]) == {"ada"}
    assert "leave out 4 ratings" in found.notes[-1]


def test_only_unaided_answers_count():
    found = matched(
        trials(
            {"initial": "B", "initial_confidence": 0.6, "final": "A", "advice_shown": True},
            {"final": "A", "final_confidence": 0.7, "advice_shown": False},
            {"final": "A", "final_confidence": 0.8, "advice_shown": True},
            {"final": "A", "final_confidence": 0.9, "advice_shown": False, "requested": False},
        )
    )

    assert found.own[["item", "right", "probability"]].to_numpy().tolist() == [
        ["q0", 0, 0.6],
        ["q1", 1, 0.7],
    ]


def test_repeats_changed_items_and_strangers_are_left_out():
    frame = trials(
        item=["q0", "q0", "q1", "elsewhere"],
        trial=[2, 1, 3, 4],
        truth=list("AACA"),
        initial=list("ABCA"),
    )

    found = matched(frame)

    assert found.own[["item", "right"]].to_numpy().tolist() == [["q0", 0]]
    assert "on 1 item were left out" in found.notes[0]
    assert "1 answer to an item that the person had met before" in found.notes[1]


def test_ordinal_ratings_are_compared_only_by_their_order():
    frame = trials(initial=list("ABAB"), initial_confidence=[7, 2, 5, 5])

    found = measured(MODEL, relylab.read_trials(frame, confidence_scale="ordinal"))

    measures = found["people"]["confidence"]["measures"]
    assert (measures["auroc"]["people"], measures["auroc"]["model"]) == (0.875, 1)
    assert measures["ece"]["people"] is measures["ece"]["model"] is None


def test_unequal_accuracy_is_warned_of_and_simulated_people_stamp_the_report():
    frame = trials(initial=list("AAAB"), initial_confidence=[0.9] * 4).assign(source="simulated")

    found = relylab.assess(MODEL, relylab.read_trials(frame, source="simulated"))

    assert any("(50%) and people's (75%) differ by over 10" in note for note in found.notes)
    assert found.report.stamp == "SIMULATED DATA"


@pytest.mark.parametrize(
    ("frame", "why"),
    [
        (trials(initial=["A"]).drop(columns="item"), "lacks item"),
        (trials(initial=["A"], item=["elsewhere"]), "no trial on an item"),
        (trials(advice=["A"], final=["A"]), "answered these items unaided"),
    ],
)
def test_people_who_cannot_be_compared_are_explained(frame, why):
    found = relylab.assess(MODEL, frame)

    assert found.to_dict()[METHOD]["people"]["answers"] is None
    assert why in found.report.missing["The model and each person"]
