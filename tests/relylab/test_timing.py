"""Trials on which a policy or a switch decided whether advice came. All counts are by hand."""

import re

import pandas as pd
import pytest

import relylab
from relylab.report.build import make_report

COLUMNS = ["item_kind", "initial", "final", "offered", "offer_reason", "dismissed", "ai_off"]
# The truth and the advice are always A.
TRIALS = {
    "by-kind": [
        ("easy", "A", "A", False, "kind not listed", None, False),
        ("easy", "B", "B", False, "kind not listed", None, False),
        ("hard", "B", "A", True, "kind listed", False, False),
        ("hard", "A", "A", True, "kind listed", True, False),
        ("hard", "B", "B", True, "kind listed", None, True),
    ],
    "never": [
        ("easy", "A", "A", False, "never", None, False),
        ("hard", "B", "B", False, "never", None, True),
    ],
    "random": [
        ("hard", "B", "A", True, "drawn", False, False),
        ("hard", "B", "B", False, "not drawn", None, False),
    ],
}


def table(*conditions):
    frame = pd.concat(
        pd.DataFrame(TRIALS[name], columns=COLUMNS).assign(
            condition=name, participant=f"{name}{person}", trial=lambda own: own.index
        )
        for name in conditions
        for person in range(2)
    )
    shown = frame["offered"] & ~frame["ai_off"]
    return frame.assign(truth="A", advice="A", advice_shown=shown).reset_index(drop=True)


def measured(frame):
    results = relylab.analyze(frame, resamples=100)
    return {
        name: {key: (each.value, each.n // 2) for key, each in group.metrics.items() if each.n}
        for name, group in results.conditions.items()
    }, " ".join(results.notes)


def test_the_rates_of_timing():
    found = measured(table("by-kind"))[0]["by-kind"]
    assert found["offer_rate"] == (3 / 5, 5)
    assert found["needless_offer_rate"] == (1 / 2, 2)
    assert found["errors_reached"] == (1 / 3, 3)
    assert found["dismissal_rate"] == (1 / 2, 2)
    assert found["ai_off_rate"] == (1 / 5, 5)


def test_only_a_silence_that_owes_nothing_to_the_item_or_the_person_is_a_baseline():
    found, notes = measured(table(*TRIALS))
    assert {name: own.get("accuracy_withheld") for name, own in found.items()} == {
        "by-kind": None,
        "never": (1 / 2, 2),
        "random": (0, 1),
    }
    assert found["by-kind"]["accuracy_aided"] == (3 / 5, 5)
    assert found["by-kind"]["agreement_unaided"] == (1 / 2, 2)  # where advice was seen
    assert "On 6 trials, a timing policy kept silent" in notes


def test_reliance_as_assigned_counts_silent_trials_under_every_policy_that_advises():
    found, _ = measured(table(*TRIALS))
    assert [own.get("switch") for own in found.values()] == [(1, 1), None, (1, 1)]
    assigned = [own.get("switch_as_assigned") for own in found.values()]
    assert assigned == [(1 / 3, 3), None, (1 / 2, 2)]


def test_with_no_first_answers_the_gain_sets_all_of_a_policys_trials_against_the_control():
    found, _ = measured(table("by-kind", "never").drop(columns="initial"))
    assert found["by-kind"]["gain_over_person"][0] == pytest.approx(3 / 5 - 1 / 2)
    alone, _ = measured(table("by-kind").drop(columns="initial"))
    assert "gain_over_person" not in alone["by-kind"]


def test_a_lone_column_or_a_factor_with_such_a_name_is_left_alone():
    plain = table("by-kind").filter(["participant", "condition", "truth", "advice", "final"])
    assert "offer_rate" not in measured(plain.assign(offered="$5"))[0]["by-kind"]
    export = plain.assign(source="live", version="v1", dismissed="early", block="main")
    assert "dismissal_rate" not in measured(export)[0]["by-kind"]


def test_the_report_splits_offers_by_kind_and_warns_of_reliance_on_chosen_trials():
    exhibits = make_report(table("by-kind")).exhibits
    cells = exhibits["timing-by-kind"].data.set_index(["measure", "kind"])["value"]
    assert cells["offer_rate"].to_dict() == {"easy": 0, "hard": 1}
    assert cells["shown_rate"].to_dict() == {"easy": 0, "hard": 2 / 3}
    course = exhibits["timing-over-trials"].data.query("measure == 'ai_off_rate'")
    assert course["value"].tolist() == [0, 0, 0, 0, 1]
    assert "weren't picked at random" in exhibits["reliance"].cautions[0]


def test_the_brief_leads_with_each_policys_accuracy_and_pools_no_comparison():
    frame = table(*TRIALS)
    frame.loc[frame["participant"] == "by-kind1", "item_kind"] = frame["item_kind"].str.title()
    report = make_report(frame)
    lead, *rest = report.in_brief
    assert re.sub(r" \[.*?\]", "", lead) == (
        "Final accuracy, over trials with and without advice, was 0.600 in “by-kind”, 0.500 in "
        "“never” and 0.500 in “random”."
    )
    assert not re.search("without it|before advice|on offer", " ".join(rest))
    assert set(report.exhibits["timing-by-kind"].data["kind"]) == {"easy", "hard"}
