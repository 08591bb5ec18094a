import json

import numpy as np
import pytest

import relylab
from relylab.models.cascade import Community, Scenario, simulate

pytestmark = pytest.mark.filterwarnings("error")

# From a separate implementation: the final mean, and the share of 2,000 runs that cascade.
EXPECTED = {
    "no_robot": [(0.591, 0.88), (0.309, 0), (0.257, 0), (0.251, 0)],
    "silent": [(0.694, 1), (0.341, 0), (0.261, 0), (0.251, 0)],
    "signalling": [(0.895, 1), (0.663, 0.99), (0.328, 0), (0.258, 0)],
}
SMALL = "simulate", "cascade", "--runs", 20, "--events", 30


def test_the_whole_table(cli):
    found = json.loads(cli("simulate", "cascade", "--thresholds=0.1,0.3,0.5,0.7", "--json").stdout)
    assert found["source"] == "simulated"
    assert "relylab's own" in found["summary"]
    for condition, cells in EXPECTED.items():
        for own, (mean, share) in zip(found["conditions"][condition], cells, strict=True):
            assert own["mean_propensity"] == pytest.approx(mean, abs=0.01)
            assert own["cascade_share"] == pytest.approx(share, abs=0.03)


def test_an_event_moves_exactly_its_observers():
    """Baselines are all but 0 and each observer goes straight to 1, so the mean counts them."""
    community = Community(people=7, events=1, baseline_beta=1e12, learning_rate=1)
    spread = simulate(community, [Scenario(0, robot_rate=1)], 200, np.random.default_rng(0))
    assert spread.final == pytest.approx(5 / 7)


def test_where_all_rescues_are_noticed_the_mean_has_a_closed_form():
    spread = simulate(Community(events=100), [Scenario(0, 1)], 50, np.random.default_rng(0))
    start = spread.course[0, 0]
    expected = 1 - (1 - start) * (1 - 0.1 * 5 / 50) ** np.arange(101)
    assert spread.course[:, 0] == pytest.approx(expected, abs=0.005)
    assert spread.course[-1] == pytest.approx(spread.final.mean(axis=0))


def test_a_threshold_depends_on_the_seed_and_not_on_the_other_thresholds():
    def at(*thresholds, seed=0):
        found = relylab.simulate_cascade(thresholds=thresholds, runs=20, events=30, seed=seed)
        return found.to_dict()["conditions"]["silent"][0]

    assert at(0.2) == pytest.approx(at(0.6, 0.2))
    assert at(0.2) != pytest.approx(at(0.2, seed=1))


def test_every_parameter_is_an_option_that_matters(cli):
    def run(*options):
        return json.loads(cli(*SMALL, "--json", *options).stdout)

    usual = run()
    for name, value in usual["parameters"].items():
        other = "0.33" if name == "thresholds" else value + 1 if type(value) is int else value / 2
        assert run(f"--{name.replace('_', '-')}={other}")["conditions"] != usual["conditions"]


def test_the_report():
    found = relylab.simulate_cascade(thresholds=[0.1, 0.3], runs=20, events=30)
    assert "SIMULATED DATA" in found.text()
    means, _ = found.report.figure("cascade-by-threshold").axes
    signalling = found.to_dict()["conditions"]["signalling"]
    (line,) = (each for each in means.lines if each.get_label() == "Signalling robot")
    assert list(line.get_ydata()) == [each["mean_propensity"] for each in signalling]
    last = found.report.figure("cascade-over-events").axes[-1].lines[2].get_ydata()[-1]
    assert last == pytest.approx(signalling[-1]["mean_propensity"])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--thresholds=0.1,high", "should be numbers"),
        ("--thresholds=,", "should be numbers"),
        ("--thresholds=1.5", "--thresholds: 1.5 won't do"),
        ("--thresholds=", "--thresholds"),
        ("--robot-rate=nan", "--robot-rate"),
        ("--people=6", "Raise --people or lower --observers"),
        ("--runs=1000000", "Ask for fewer --runs"),
        ("--seed=-1", "--seed"),
    ],
)
def test_refusals(cli, option, message):
    result = cli(*SMALL, option)
    assert result.exit_code
    assert message in result.stderr


def test_a_misspelt_parameter():
    with pytest.raises(relylab.UserError, match="Did you mean 'thresholds'"):
        relylab.simulate_cascade(threshold=0.3)
