import json

import numpy as np
import pandas as pd
import pytest

from relylab.report.chapters import complementarity
from tests.relylab.report.support import drawn, parts_of

pytestmark = pytest.mark.filterwarnings("error")


def study(people=20, trials=20):
    """The AI knows just when it is right, and people follow it just then."""
    generator = np.random.default_rng(0)
    initial, advice = (generator.random((2, people * trials)) < 0.6) * 1
    return pd.DataFrame(
        {
            "participant": np.repeat(np.arange(people), trials),
            "truth": 1,
            "initial": initial,
            "initial_confidence": generator.uniform(0.5, 1, len(initial)),
            "advice": advice,
            "advice_confidence": 0.2 + 0.7 * advice,
            "final": initial | advice,
        }
    )


def chapter(table, **options):
    return parts_of(complementarity, table, **options)


def values(exhibit, condition="all", column="value"):
    return exhibit.data.set_index(["condition", "measure"]).loc[condition, column].to_dict()


def test_verdicts_and_shortfalls():
    best = study()
    finals = {
        "best": best["final"],
        "follows": best["advice"],
        "worst": best["initial"] & best["advice"],
    }
    parts = chapter(pd.concat(best.assign(condition=k, final=v) for k, v in finals.items()))
    found, either = values(parts["complementarity"], "follows"), best["final"].mean()
    assert [found[key] for key in ("ideal", "predicted_optimal", "either")] == pytest.approx(
        [either] * 3
    )
    shortfall = values(parts["team-gains"], "follows")["shortfall"]
    assert shortfall == pytest.approx(either - best["advice"].mean())
    assert list(parts["team-gains"].table["Did the team beat both?"]) == [
        "Yes: better than both",
        "Unclear: not clearly different from the person or the AI",
        "No: worse than the person and the AI",
    ]


def test_a_gain_that_rests_on_a_few_shared_items_is_unclear():
    """Everyone rescues the same one item of ten."""
    table = study(trials=10).assign(item=np.arange(200) % 10)
    table = table.assign(advice=(table["item"] > 3) * 1, final=(table["item"] > 2) * 1, initial=0)
    assert values(chapter(table)["team-gains"], column="low")["gain_over_ai"] < 0
    assert (
        values(chapter(table.drop(columns="item"))["team-gains"], column="low")["gain_over_ai"] > 0
    )


@pytest.mark.parametrize("without", [[], ["item"], ["item", "participant"]])
def test_row_order_changes_nothing(without):
    table = study().assign(item=np.arange(400) % 20).drop(columns=without)
    table["advice_confidence"] = np.random.default_rng(1).random(400).round(1)
    first, second = chapter(table), chapter(table.sample(frac=1, random_state=0))
    for name in ("complementarity", "team-gains"):
        pd.testing.assert_frame_equal(first[name].data, second[name].data, check_exact=True)


def test_without_confidence_it_says_what_is_missing():
    parts = chapter(study().drop(columns=["initial_confidence", "advice_confidence"]))
    assert set(values(parts["complementarity"])) == {"person", "ai", "team", "either"}
    assert "initial_confidence or advice_confidence" in parts["The ideal combiner"]


def test_one_confidence_is_enough():
    table = study().drop(columns="initial_confidence")
    exhibit = chapter(table)["complementarity"]
    assert values(exhibit)["ideal"] == pytest.approx(table["final"].mean())
    assert "no record of the person's confidence" in " ".join(exhibit.cautions)


def test_an_unaided_control_stands_for_the_person():
    table = study()
    control = table.assign(
        condition="control", participant=table["participant"] + 100, final=table["initial"]
    ).drop(columns=["advice", "advice_confidence"])
    both = pd.concat([table.assign(condition="aided"), control]).filter(regex="^(?!initial)")
    parts = chapter(both, unaided_condition=["control"])
    alone = table["initial"].mean()
    assert values(parts["complementarity"], "control") == pytest.approx({"person": alone})
    gain = values(parts["team-gains"], "aided")["gain_over_person"]
    assert gain == pytest.approx(table["final"].mean() - alone)
    assert "before advice" in parts["The ideal combiner"]
    assert "--unaided-condition" in chapter(both)["The person alone"]


def test_all_are_compared_on_the_same_trials():
    table = study().assign(advice_shown=np.arange(400) >= 30)
    table.loc[30:39, "final"] = None
    exhibit = chapter(table)["complementarity"]
    assert set(exhibit.data["n"]) == {360}
    assert values(exhibit)["person"] == pytest.approx(table["initial"][40:].mean())
    assert "Left out 40 trials" in exhibit.cautions[0]


def test_the_best_average_of_estimates():
    """Normal errors with SDs 2 and 1 are best mixed 1 to 4, which leaves an SD of √0.8."""
    errors = np.random.default_rng(0).normal(0, [[2], [1]], (2, 4000))
    table = pd.DataFrame({"initial": errors[0], "advice": errors[1], "final": errors.mean(axis=0)})
    parts = chapter(table.assign(truth=0, participant=table.index // 40), estimates=True)
    found = values(parts["complementarity"])
    assert found["best_weight"] == pytest.approx(0.8, abs=0.03)
    assert found["ideal"] == pytest.approx(np.sqrt(0.8 * 2 / np.pi), abs=0.02)
    assert found["person"] == pytest.approx(np.abs(errors[0]).mean())
    assert parts["team-gains"].table.iloc[0, -1] == "No: better than the person, worse than the AI"
    assert drawn(parts["complementarity"]).axes


def test_the_card_game(shared_data):
    folder = shared_data / "human-alignment"
    expected = json.loads((folder / "expected.json").read_text())["overall"]
    found = values(chapter(folder / "trials.csv", map={"truth": "outcome"})["complementarity"])
    for key, name in [("person", "initial"), ("ai", "ai"), ("team", "final")]:
        assert found[key] == pytest.approx(expected[f"accuracy_{name}"]["value"])
    assert found["person_auroc"] == pytest.approx(expected["calibration"]["initial"]["auroc"])
    rescued = expected["rair"]["of"] / expected["n_trials"]
    assert found["either"] == pytest.approx(expected["accuracy_initial"]["value"] + rescued)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.head(1),
        lambda table: table.head(20),
        lambda table: table.assign(initial=1, advice=1, final=1),
        lambda table: table.assign(truth=2),
        lambda table: table.assign(initial_confidence=0.5, advice_confidence=0.5),
        lambda table: table.drop(columns="final"),
        lambda table: table.assign(condition=["a", None] * 50, item=["x", None, "y", "z"] * 25),
        lambda table: table.assign(condition=["a", "b"] * 50, advice=[1, None] * 50),
        lambda table: table.assign(confidence_scale=["ordinal", "probability"] * 50),
        lambda table: table.assign(answer_type="number", initial=1, advice=1, final=1),
        lambda table: table.assign(answer_type="number").head(1),
    ],
)
def test_degenerate_tables(change):
    exhibit = chapter(change(study(people=5)))["complementarity"]
    assert np.isfinite(exhibit.data["value"]).all()
    assert "nan" not in exhibit.table.to_string()


def test_twelve_awkward_names_are_drawn():
    names = ["_x", "$1 or $2", "<b>", *(f"a very long name for a condition/{n}" for n in range(9))]
    exhibit = chapter(study(people=12).assign(condition=np.repeat(names, 20)))["complementarity"]
    assert len(drawn(exhibit).axes) == 12


def test_nothing_without_a_person_and_an_ai():
    assert chapter(study().filter(["truth", "advice"])) == {}
    apart = study(people=1).assign(advice=[1, None] * 10, initial=[None, 1] * 10)
    assert "No trial has" in chapter(apart.drop(columns="final"))["Person, AI and team"]
