import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import relylab
from relylab import UserError
from relylab.fits.combination import region, shapes
from relylab.models.combination.formula import Pair
from relylab.models.combination.simulation import simulate

pytestmark = pytest.mark.filterwarnings("error")

WHAT_IF = {"person_accuracy": 0.6, "ai_accuracy": 0.8, "person_auroc": 0.6, "ai_auroc": 0.6}
SUMMARIES = pd.DataFrame(
    {
        "Human accuracy": ["70%", "60%", "60%", ""],
        "AI accuracy": [0.7, 0.8, 0.8, 0.8],
        "Human AUC": [0.75, 0.7, 0.6, 0.6],
        "sensitivity": [0.75, 0.85, 0.6, 0.6],
        "cov": [0.08, None, 0.1, 0],
        "team accuracy": [0.775, 0.835676, None, 0.8],
        "task": ["x", "x", "y", "y"],
    }
)


@pytest.fixture
def brief(monkeypatch):
    """A short simulation and a coarse region, for tests that look at neither."""
    monkeypatch.setattr(shapes, "check", partial(shapes.check, trials=100))
    monkeypatch.setattr(region, "STEPS", 3)


def fit(*data, **options):
    return relylab.fit("combination", *data, **options)


def trials(pair, count):
    """People of 50 trials each, who always follow the AI."""
    drawn = simulate(pair, count, np.random.default_rng(0))
    return pd.DataFrame(
        {
            "participant": [f"p{row // 50}" for row in range(count)],
            "truth": 1,
            "initial": drawn["person"] * 1,
            "initial_confidence": drawn["person_confidence"],
            "advice": drawn["ai"] * 1,
            "advice_confidence": drawn["ai_confidence"],
            "final": drawn["ai"] * 1,
        }
    )


@pytest.mark.usefixtures("brief")
def test_trials_give_back_the_pair_that_made_them():
    table = trials(Pair(0.7, 0.7, 0.75, 0.75, 0.08), 10_000)
    found = fit(table).to_dict()
    overall = found["overall"]
    for key in ("predicted", "predicted_optimal", "ideal", "ideal_published"):
        assert overall[key] == pytest.approx(0.765, abs=0.012)
    assert overall["predicted_independent"] == pytest.approx(0.805, abs=0.012)
    assert overall["covariance"] == pytest.approx(table["initial"].cov(table["advice"], ddof=0))
    assert overall["shortfall"] == pytest.approx(overall["ideal"] - table["final"].mean())
    assert overall["ai_auroc"] == pytest.approx(
        roc_auc_score(table["advice"], table["advice_confidence"])
    )
    # A calibrated AI is worth following once it is surer than the person is accurate.
    assert overall["switch_above"] == pytest.approx(0.7, abs=0.02)

    own = table[table["participant"] == "p7"]
    assert found["participants"]["p7"]["person_accuracy"] == pytest.approx(own["initial"].mean())
    assert found["participants"]["p7"]["person_auroc"] == pytest.approx(
        roc_auc_score(own["initial"], own["initial_confidence"])
    )
    assert found["participant_means"]["ideal"]["value"] == pytest.approx(overall["ideal"])


@pytest.mark.usefixtures("brief")
def test_the_command_takes_ratings_and_splits(cli, tmp_path):
    table = trials(Pair(0.6, 0.8, 0.7, 0.85), 400).drop(columns="final")
    table["initial_confidence"] = pd.qcut(table["initial_confidence"], 7, labels=False) + 1
    table["half"] = ["first", "overall"] * 200
    table.to_csv(tmp_path / "t.csv", index=False)
    command = "fit", "combination", tmp_path / "t.csv", "--confidence-scale=ordinal", "--by=half"

    found = json.loads(cli(*command, "--json", "--calibration=pooled").stdout)
    half = table[table["half"] == "overall"]
    assert found["conditions"]["overall"]["person_auroc"] == pytest.approx(
        roc_auc_score(half["initial"], half["initial_confidence"])
    )
    assert (found["overall"]["trials"], found["overall"]["shortfall"]) == (400, None)
    assert found["calibration"] == "pooled"


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.head(1),
        lambda table: table.assign(initial=1, advice=1),
        lambda table: table.assign(initial_confidence=0.5, advice_confidence=1),
        lambda table: table.drop(columns="participant"),
        lambda table: table.assign(condition=["a" * 60, "b"] * 50, advice=[1, None, 0, None] * 25),
    ],
    ids=["one trial", "all right", "constant confidence", "nobody named", "a control"],
)
@pytest.mark.usefixtures("brief")
def test_degenerate_trials(change):
    found = fit(change(trials(Pair(0.6, 0.8, 0.7, 0.85), 100)))
    json.dumps(found.to_dict(), allow_nan=False)
    assert "nan" not in found.text()
    assert max(map(len, found.text().splitlines())) <= 80


@pytest.mark.usefixtures("brief")
def test_the_public_pairs(shared_data):
    folder = shared_data / "human-ai-pairs"
    expected = json.loads((folder / "expected.json").read_text())
    result = fit(folder / "pairs.csv", by="model")
    found = result.to_dict()
    wanted = {
        "pairs": expected["rows"],
        "participants": expected["n_participants"],
        "predicted": expected["means"]["predicted"],
        "observed": expected["means"]["sim_acc"],
        "person_auroc": expected["means"]["hu_auc"],
        "correlation": expected["pearson_r_sim_acc_predicted"],
        **{key: expected[key] for key in ("mean_error", "mae", "rmse")},
        **{key: value["value"] for key, value in expected.items() if "complementary" in key},
    }
    assert {key: found["overall"][key] for key in wanted} == pytest.approx(wanted, abs=1e-7)
    first = [pair["predicted"] for pair in found["pairs"][:10]]
    assert first == pytest.approx(expected["predicted_first_10_rows"], abs=1e-7)
    assert list(found["conditions"]) == expected["models"]
    assert f"applies to {expected['rows_with_hu_auc_below_half']} pairs" in " ".join(found["notes"])
    assert result.report.figure("predicted-and-observed").axes


@pytest.mark.usefixtures("brief")
def test_summaries_with_other_names_and_gaps():
    table = SUMMARIES.assign(source="simulated")
    found = fit(table, map={"ai_auroc": "sensitivity", "condition": "task"}).to_dict()
    for key, last in [("predicted", 0.797780), ("predicted_optimal", 0.8)]:
        values = [pair[key] for pair in found["pairs"]]
        assert values == pytest.approx([0.765, 0.845676, last], abs=1e-6)
    assert found["overall"]["mae"] == pytest.approx(0.01, abs=1e-6)
    assert found["conditions"]["y"]["mae"] is None
    assert found["source"] == "simulated"
    assert "Left out row 3" in " ".join(found["notes"])


def test_a_what_if_and_its_region(cli):
    options = "--person-accuracy=.55 --person-auroc=.5 --ai-accuracy=.666667 --ai-auroc=.76025"
    result = cli("fit", "combination", *options.split(), "--rival-accuracy=.555556", "--json")
    found = json.loads(result.stdout)["overall"]
    assert found["predicted"] == pytest.approx(0.7107, abs=5e-5)
    assert found["inversion"]["rival_auroc"] == pytest.approx(0.902, abs=5e-4)
    # An AI that knows when it is right adds its accuracy on the 45% that the person misses.
    assert found["inversion"]["lowest_accuracy"] == pytest.approx(0.1607 / 0.45, abs=2e-4)
    assert abs(found["shapes"]["normal"]["published_error"]) < 0.003


def test_the_boundary_is_where_teams_tie():
    found = fit(**WHAT_IF | {"ai_auroc": 0.8}, covariance=0.05)
    points = found.tables["inversion"].set_index("part")
    assert len(points.loc["boundary"]) > 10
    assert np.allclose(points.loc["boundary", "team"], points.loc["this AI", "team"], atol=1e-4)
    assert any(each.get_hatch() for each in found.report.figure("inversion").axes[0].collections)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (None, {"ai_accuracy": 0.7}, "add --person-accuracy, --person-auroc, --ai-auroc"),
        (None, WHAT_IF | {"ai_accuracy": 80}, "--ai-accuracy: 80 isn't from 0 to 1"),
        (None, WHAT_IF | {"ai_auroc": float("nan")}, "--ai-auroc: nan isn't"),
        (None, WHAT_IF | {"covariance": 0.3}, "from -0.08 to 0.12"),
        (None, WHAT_IF | {"by": "task"}, "--by doesn't apply"),
        (None, WHAT_IF | {"calibration": "poled"}, "Did you mean 'pooled'"),
        (SUMMARIES, {"covariance": 0.0}, "--covariance doesn't apply"),
        (SUMMARIES, {}, "lacks ai_auroc. Add --map ai_auroc=COLUMN.*sensitivity"),
        (SUMMARIES.assign(ai_auc=0.7, cov=0.2), {}, "row 1: 0.2 isn't from -0.08 to 0.12"),
        (SUMMARIES.assign(ai_auc=None), {}, "no row with both"),
        (pd.DataFrame({"truth": [1], "initial": [1], "advice": [2]}), {}, "initial_confidence"),
        (pd.DataFrame({"truth": [1], "initial": [1]}), {"estimates": True}, "numeric estimates"),
    ],
)
def test_mistakes(data, options, message):
    with pytest.raises(UserError, match=message):
        fit(data, **options)
