"""The report's chapter on puzzles."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import relylab
from relylab.analysis.scored import score
from relylab.analysis.solvers import solvers
from relylab.report.chapters import puzzles
from relylab.report.chapters.puzzles import matched, overstated
from tests.relylab.report.support import drawn, parts_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
HARM, BOOST = 0.5, 1


def study(count):
    """Weak solvers lean on help, which lifts their score. Heavy use costs HARM objects later."""
    generator = np.random.default_rng(0)
    skill, offered = generator.uniform(-1, 1, count), np.arange(count) % 2 == 0
    heavy = generator.random(count) < special.expit(-2.5 * skill)
    asks = np.where(offered, np.where(heavy, 4, 1), np.nan)
    person, puzzle = np.repeat(np.arange(count), 5), np.tile(np.arange(5), count)
    shifts = {"before": 0, "during": BOOST * offered, "after": 0.5 - HARM * (offered & heavy)}
    phases = []
    for phase, shift in shifts.items():
        requests = np.where(offered[person] & (phase == "during"), puzzle < asks[person], np.nan)
        seconds = generator.normal(60, 3, len(person))
        columns = {
            "participant": person,
            "condition": np.where(offered, "ai", "no-ai")[person],
            "phase": phase,
            "objects_right": generator.normal((3 + skill + shift)[person], 0.1),
            "seconds": seconds,
            "requests": requests,
            "solo_seconds": np.where(requests > 0, seconds / 2, seconds),
        }
        phases.append(pd.DataFrame(columns))
    return pd.concat(phases, ignore_index=True)


@pytest.fixture(scope="module")
def found():
    return parts_of(puzzles, study(400))


def test_a_participants_own_measures_and_kind_of_use():
    rows = [("a", 6, 120, 2, 30), ("a", 4, 90, 0, 90), ("a", 6, 60, 1, 45)]
    rows += [("b", 6, 60, int(puzzle < 2), 60) for puzzle in range(5)]
    rows += [("c", 6, 60, 0, 60), ("d", 6, 60, None, 60), ("e", 6, 60, None, 60)]
    roles = ["participant", "objects_right", "seconds", "requests", "solo_seconds"]
    frame = pd.DataFrame(rows, columns=roles).assign(phase=["during"] * 10 + ["before"])
    table = solvers(score(relylab.read_trials(frame)))
    own = table.loc["a", ["reward_rate_during", "solo_share_during", "usage_fraction_during"]]
    assert own.tolist() == pytest.approx([3.5556, 0.6667, 2 / 3], abs=5e-5)
    assert table["use"].fillna("").tolist() == ["heavy", "light", "non-user", "control", ""]


@pytest.mark.parametrize(("name", "means"), [("puzzle-performance", 18), ("puzzle-help", 4)])
def test_each_mean_is_the_mean_of_the_points_beside_it(found, name, means):
    data, keys = found[name].data, ["measure", "phase", "condition"]
    points = data[data["mark"] == "participant"].groupby(keys)["value"].agg(["mean", "size"])
    listed = data[data["mark"] == "mean"].set_index(keys).loc[points.index]
    assert len(listed) == means
    assert listed[["value", "n"]].to_numpy() == pytest.approx(points.to_numpy())


def test_matching_removes_a_confound_and_leaves_the_effect(found):
    frame = study(400)
    later = frame[frame["phase"] == "after"].groupby("participant")["objects_right"].mean()
    asks = frame.groupby("participant")["requests"].sum()
    data = found["puzzle-matched-users"].data.query("measure == 'puzzle_accuracy_after'")
    differences = data[data["of"] == "difference"].set_index("use")["value"]
    for kind, requests, effect in [("light", 1, 0), ("heavy", 4, -HARM)]:
        assert abs(later[asks == requests].mean() - later[asks == 0].mean() - effect) > 0.2
        assert differences[kind] == pytest.approx(effect, abs=0.07)

    balance = found["puzzle-matching-balance"].data.query("covariate == 'puzzle_accuracy_before'")
    assert (balance["before"].abs() > 0.4).all()
    assert (balance["after"].abs() < 0.1).all()
    assert (balance["pairs"] + balance["unmatched"]).sum() == 200
    assert "association" in found["puzzle-matched-users"].definition


def test_a_differences_interval_is_the_paired_one(found):
    data = found["puzzle-matched-users"].data.query(
        "use == 'heavy' & measure == 'reward_rate_after'"
    )
    pairs = data[data["mark"] == "participant"].pivot(index="pair", columns="of", values="value")
    expected = stats.ttest_rel(pairs["users"], pairs["controls"]).confidence_interval()
    assert data[data["of"] == "difference"].iloc[0][["low", "high"]].tolist() == pytest.approx(
        expected
    )


def test_assisted_performance_overstates_only_the_users(found):
    data = found["puzzle-overstatement"].data
    means = data[data["mark"] == "mean residual"].set_index("group")
    assert means.loc["Users", "high"] < 0 < means.loc["Non-users", "low"]
    residuals = data[data["mark"] == "participant"].groupby("group")["value"].mean()
    assert residuals.to_dict() == pytest.approx(means["value"][:2].to_dict())


def test_every_figure_is_drawn(found):
    figures = [drawn(exhibit) for exhibit in found.values() if exhibit.draw]
    assert [len(figure.axes) for figure in figures] == [3, 3, 3, 2]


def test_people_without_a_last_test_are_counted():
    parts = parts_of(puzzles, study(40).query("participant > 2 or phase != 'after'"))
    assert "lack of a test: 3 participants" in parts["puzzle-matching-balance"].definition
    assert "lack of a phase: 3 participants" in parts["puzzle-overstatement"].cautions[-1]


def test_users_unlike_any_control_are_not_compared():
    frame = study(20)
    parts = parts_of(
        puzzles, frame.assign(objects_right=np.where(frame["condition"] == "ai", 1, 6))
    )
    assert "No user has a control" in parts[matched.TITLE]
    assert parts["puzzle-matching-balance"].data["pairs"].eq(0).all()


def test_what_is_missing_says_why():
    frame = study(20)
    assert (
        "leave their requests empty"
        in parts_of(puzzles, frame.fillna({"requests": 0}))[matched.TITLE]
    )
    nobody_asked = parts_of(puzzles, frame.assign(requests=frame["requests"] * 0))
    assert "Nobody" in nobody_asked[matched.TITLE]
    assert "both users" in nobody_asked[overstated.TITLE]
    assert parts_of(puzzles, pd.DataFrame({"truth": ["A"], "final": ["A"]})) == {}


ODD_NAMES = ["_x", "$1 or $2", "<b>", *(f"a rather long name/of level {n}" for n in range(9))]
AWKWARD = {
    "one participant": lambda t: t[t["participant"] == 0],
    "one of each": lambda t: t[t["participant"] < 2],
    "one trial": lambda t: t[:1],
    "no participant": lambda t: t.drop(columns="participant"),
    "no phase": lambda t: t.drop(columns="phase"),
    "no time": lambda t: t.drop(columns=["seconds", "solo_seconds"]),
    "all right, at one pace": lambda t: t.assign(objects_right=6, seconds=60, solo_seconds=60),
    "all wrong": lambda t: t.assign(objects_right=0),
    "no time taken": lambda t: t.assign(seconds=0, solo_seconds=0),
    "odd names": lambda t: t.assign(condition=t["participant"].map(dict(enumerate(ODD_NAMES)))),
}
DRAWN = ("one trial", "all right, at one pace", "odd names")


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables(name):
    performance = parts_of(puzzles, AWKWARD[name](study(12)))["puzzle-performance"]
    if name in DRAWN:
        labels = [text for each in drawn(performance).legends for text in each.get_texts()]
        assert len(labels) in (0, performance.data["condition"].nunique())
