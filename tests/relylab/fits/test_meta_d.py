import json

import numpy as np
import pandas as pd
import pytest

import relylab
from relylab.fits.meta_d.ratings import to_levels

pytestmark = pytest.mark.filterwarnings("error")

MEASURES = ["d_prime", "criterion", "meta_d", "m_ratio", "log_likelihood"]


def mapped(truth, answer, confidence):
    roles = {"truth": truth, "initial": answer, "initial_confidence": confidence}
    return [f"--map={role}={column}" for role, column in roles.items()]


def observers(people=4, trials=200, seed=0):
    """Ideal observers with a d′ of 1.5, who rate their confidence from 1 to 7."""
    generator = np.random.default_rng(seed)
    truth = generator.choice([-1, 1], people * trials)
    evidence = generator.normal(0.75 * truth)
    return pd.DataFrame(
        {
            "participant": np.repeat([f"p{n}" for n in range(people)], trials),
            "truth": np.where(truth > 0, "B", "A"),
            "initial": np.where(evidence > 0, "B", "A"),
            "initial_confidence": np.ceil(np.abs(evidence) * 3).clip(max=7),
        }
    )


def fitted(data, **options):
    return relylab.fit("meta-d", data, **options).to_dict()


def assert_matches(found, expected):
    assert found["d_prime"] == pytest.approx(expected["d_prime"], abs=1e-6)
    keys = [key for key in MEASURES if key in expected]
    assert [found[key] for key in keys] == pytest.approx([expected[key] for key in keys], abs=1e-3)


@pytest.mark.parametrize("has_people", [False, True])
def test_published_examples(shared_data, cli, tmp_path, has_people):
    folder = shared_data / "meta-d-reference"
    counts = pd.read_csv(folder / "counts.csv")
    for name, case in json.loads((folder / "expected.json").read_text())["cases"].items():
        own = counts[counts["case"] == name]
        trials = own.loc[own.index.repeat(own["count"])]
        trials.assign(**{"participant": "only"} if has_people else {}).to_csv(tmp_path / "t.csv")
        options = mapped("stimulus", "response", "rating") + ["--no-padding"] * (
            not case["padding"]
        )
        found = json.loads(cli("fit", "meta-d", tmp_path / "t.csv", *options, "--json").stdout)
        assert list(found["participants"]) == ["only"] * has_people
        for fit in (found["overall"], *found["participants"].values()):
            assert_matches(fit, case["published"])
            assert_matches(fit, case["recomputed"])


def public(shared_data, cli, name, *options):
    folder, roles = shared_data / "confidence", mapped("Stimulus", "Response", "Confidence")
    found = json.loads(cli("fit", "meta-d", folder / name, *roles, *options, "--json").stdout)
    return found, json.loads((folder / "expected.json").read_text())[name]


def test_every_participant_who_gave_probabilities(shared_data, cli):
    found, expected = public(shared_data, cli, "data_Hainguerlot_2018.csv")
    assert found["participants"].keys() == expected["by_participant"].keys()
    for name, own in expected["by_participant"].items():
        assert_matches(found["participants"][name], own)
    means = found["overall"]["mean_over_participants"]
    assert_matches(
        {key: mean["value"] for key, mean in means.items()}, expected["mean_over_participants"]
    )
    # One has a d′ of 0.22, and the other was always certain.
    assert [name for name, own in found["participants"].items() if not own["reliable"]] == [
        "11",
        "63",
    ]
    assert found["overall"]["mean_over_reliable"]["m_ratio"]["n"] == 63


def test_every_participant_who_gave_ratings(shared_data, cli):
    found, expected = public(shared_data, cli, "data_Adler_2018_Expt1.csv", "--by", "Task")
    for name, own in expected["task_A_by_participant"].items():
        assert_matches(found["participants"][name]["conditions"]["A"], own)
    means = found["conditions"]["A"]["mean_over_participants"]
    assert_matches(
        {key: mean["value"] for key, mean in means.items()},
        expected["task_A_mean_over_participants"],
    )


def test_the_command_prints_tables_that_fit_a_terminal_and_draws(cli, tmp_path):
    observers().assign(condition=["_x", "$1 or $2"] * 400).to_csv(tmp_path / "t.csv")
    run = cli("fit", "meta-d", tmp_path / "t.csv", "--figures", tmp_path)
    assert "7 levels" in run.stdout
    assert "under 400 trials for 4 participants" in run.stdout
    assert max(map(len, run.stdout.splitlines())) <= 80
    assert (tmp_path / "meta-d-by-participant.svg").exists()


def test_only_the_order_of_confidence_matters():
    trials = observers()
    stated = trials.assign(initial_confidence=1 - 0.5 ** trials["initial_confidence"])
    assert fitted(stated[::-1])["participants"] == fitted(trials)["participants"]


def test_without_participants_the_interval_is_that_of_independent_trials():
    trials = observers(people=1, trials=400).drop(columns="participant")
    found = fitted(trials)
    alone = fitted(trials.assign(participant=range(400)))["overall"]["intervals"]
    for name, interval in found["overall"]["intervals"].items():
        assert interval == pytest.approx(alone[name])
    assert "--map participant" in found["notes"][-1]


@pytest.mark.parametrize(
    ("confidence", "wanted", "sizes"),
    [
        (np.arange(100) / 100, None, [25] * 4),
        (np.arange(100) / 100, 5, [20] * 5),
        (np.arange(11) / 10, None, [1] * 11),
        (np.append(np.arange(12) / 20, [1] * 88), None, [12, 88]),
        (np.array([0.1 * 3, 0.3, 0.5]), None, [2, 1]),
        (np.array([1.0, 1, 4]), 4, [2, 0, 0, 1]),
    ],
)
def test_levels_never_split_ties(confidence, wanted, sizes):
    level, ranges = to_levels(confidence, wanted)
    assert np.bincount(level, minlength=len(ranges)).tolist() == sizes


@pytest.mark.parametrize("kind", ["final", "advice"])
def test_other_answers_are_fitted_if_asked_for_or_if_they_are_all_there_is(kind):
    trials = observers()
    other = trials.rename(columns=lambda name: name.replace("initial", kind))
    found = fitted(other)
    assert found["overall"] == fitted(trials)["overall"]
    assert f"--answers {kind}" in " ".join(found["notes"])
    both = other.assign(initial="C", initial_confidence=0.5)
    assert fitted(both, answers=kind)["overall"] == found["overall"]


def test_a_ratio_near_chance_is_withheld_from_the_table_and_flagged_in_the_json():
    trials = observers()
    trials.loc[:639, "truth"] = ["A", "B"] * 320
    fit = relylab.fit("meta-d", trials)
    overall = fit.to_dict()["overall"]
    assert 0 < overall["d_prime"] < 0.5
    assert overall["m_ratio"] == pytest.approx(overall["meta_d"] / overall["d_prime"])
    assert overall["reliable"] is False
    assert fit.report.exhibits["meta-d"].table["M-ratio"].tolist() == ["–"]


def test_trials_that_are_left_out_are_counted():
    trials = observers().assign(block=["x", None] * 400)
    trials.loc[:9, "initial_confidence"] = None
    found = fitted(trials, by="block")
    assert (found["overall"]["trials"], found["conditions"]["x"]["trials"]) == (790, 395)
    assert "Left out 10 trials" in " ".join(found["notes"])
    assert "no condition (395)" in " ".join(found["notes"])


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"initial": list("ABCD") * 200}, {}, r"two alternatives.*4 \(a, b, c, d\).*AUROC"),
        ({"initial_confidence": 3}, {}, "3 on every trial"),
        ({"initial": lambda trials: trials["truth"]}, {}, "Every answer is right"),
        ({"truth": "A"}, {}, "same on every trial"),
        ({"initial_confidence": None}, {}, "--map initial_confidence="),
        ({"initial_confidence": [0.5] * 799 + [-99]}, {}, "isn't a probability"),
        ({"truth": 1, "initial": 2, "answer_type": "number"}, {}, "numeric estimates"),
        (
            {"initial_confidence": [0.5, 3] * 400, "confidence_scale": ["", "ordinal"] * 400},
            {},
            "share no order",
        ),
        ({}, {"levels": 1}, "from 2 to 20"),
        ({}, {"answers": "finall"}, "Did you mean 'final'"),
    ],
)
def test_refusals_give_their_reason(changes, options, message):
    with pytest.raises(relylab.UserError, match=message):
        fitted(observers().assign(**changes), **options)
