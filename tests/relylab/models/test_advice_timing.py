import json

import pytest

import relylab

pytestmark = pytest.mark.filterwarnings("error")

SMALL = "simulate", "advice-timing", "--people=50", "--map-points=2"
QUICK = {"people": 300, "map_points": 2}


def test_the_reference_values(cli):
    found = json.loads(cli(*SMALL, "--unaided=0.8,0.65", "--people=500", "--json").stdout)
    expected = {"never": 0.75, "always": 0.8334, "by_kind": 0.8171, "pomdp": 0.8369}
    for policy, accuracy in expected.items():
        assert found["policies"][policy]["accuracy"] == pytest.approx(accuracy, abs=1e-4)
    assert found["bound"] == pytest.approx(0.8369, abs=5e-5)
    assert found["policies"]["by_kind"]["offered"] == {"familiar": 0, "unfamiliar": 1}
    assert found["source"] == "simulated"
    assert "calibration and not replication" in found["summary"]


@pytest.mark.parametrize(
    "option",
    [
        *("unaided=0.9,0.5", "kinds=a,b", "chain=0.5,0.5/0.5,0.5", "first=1,0", "advice=0.8"),
        *("start=0.3", "trials=9", "random-rate=0.2", "offer-on=familiar", "threshold=0.9"),
        *("auroc=0.9", "assume-unaided=0.5,0.5", "assume-chain=0,1/1,0", "assume-advice=0.5"),
        *("assume-start=0,0.1", "assume-trials=3", "people=40", "map-points=3", "seed=1"),
    ],
)
def test_every_option_matters(cli, option):
    def run(*options):
        found = json.loads(cli(*SMALL, "--trials=8", "--advice=0.9", "--json", *options).stdout)
        return found["policies"], found["map"]

    assert run(f"--{option}") != run()


def test_a_planner_who_thinks_people_always_need_help_does_as_always_offering_does():
    found = relylab.simulate_advice_timing(assume_unaided=[0.1, 0.1], people=2_000, map_points=2)
    policies = found.to_dict()["policies"]
    assert policies["pomdp_as_assumed"]["accuracy"] == pytest.approx(0.8476, abs=0.004)
    assert policies["pomdp"]["accuracy"] == pytest.approx(0.9155, abs=1e-4)


def test_the_map_has_the_reference_cell_and_cells_where_planning_wins():
    cells = relylab.simulate_advice_timing(people=50, map_points=6).tables["advice-timing-map"]
    cells = cells.set_index(["easiest", "hardest"])
    assert cells.loc[(0.8, 0.65), "best_rule"] == "always"
    assert cells.loc[(0.8, 0.65), "gain"] == pytest.approx(0.8369 - 0.8334, abs=2e-4)
    assert cells.loc[(0.95, 0.35), "best_rule"] == "by_kind"
    assert cells["gain"].max() > 0.02


@pytest.mark.parametrize("unaided", [[0.6], [0.7, 0.7], [1, 0.6, 0.3, 0]])
def test_any_number_of_kinds(unaided):
    found = relylab.simulate_advice_timing(unaided=unaided, trials=6, **QUICK)
    mean = sum(unaided) / len(unaided)
    assert found.to_dict()["policies"]["never"]["accuracy"] == pytest.approx(mean)
    assert "SIMULATED DATA" in found.text()


def test_it_says_why_confidence_can_beat_the_bound():
    options = {"unaided": [0.7], "advice": 0.7, "auroc": 0.95}
    found = relylab.simulate_advice_timing(**options, **QUICK)
    assert found.values["policies"]["confidence"]["accuracy"] > 0.72
    assert found.values["bound"] == pytest.approx(0.7)
    assert "beats the bound" in found.notes[0]


def test_the_figures():
    report = relylab.simulate_advice_timing(**QUICK).report
    (accuracy,) = report.figure("advice-timing-accuracy").axes
    assert {"76.7%", "84.8%", "91.4%", "91.5%"} <= {text.get_text() for text in accuracy.texts}
    _, off = report.figure("advice-timing-engagement").axes
    (always,) = (line for line in off.lines if line.get_label() == "Always")
    assert always.get_ydata()[-1] == pytest.approx(0.4514, abs=5e-5)
    # Perfect advice is always confident, so that line lies on this one, and must leave it gaps.
    (confident,) = (line for line in off.lines if line.get_label().startswith("Confidence"))
    assert (always._unscaled_dash_pattern, confident._unscaled_dash_pattern) == (
        (0, (5, 5)),
        (5, (5, 5)),
    )
    assert len(report.figure("advice-timing-map").axes[0].patches) == 3


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--unaided=95,40", "--unaided: 95.0 won't do"),
        ("--chain=0.5,0.5", "--chain: The chain needs a row for each of the 2 kinds"),
        ("--chain=0.5,0.6/0.5,0.5", "--chain: A row of the chain needs 2 shares that add up to 1"),
        ("--start=0.9,0.5", "--start: Engagement can't run from 0.9 to 0.5"),
        ("--start=0.1,0.2,0.7", "--start: Give the lowest and the highest"),
        ("--kinds=a,a", "--kinds needs 2 different names"),
        ("--offer-on=unfamilar", "Did you mean 'unfamiliar'?"),
        ("--assume-unaided=0.5", "--assume-unaided: Give 2 numbers"),
        ("--advice=nan", "--advice"),
        ("--people=500000 --trials=100", "Ask for fewer --people or --trials"),
    ],
)
def test_refusals(cli, option, message):
    result = cli(*SMALL, *option.split())
    assert result.exit_code
    assert message in result.stderr
