"""`relylab fit latent-ability`. Compiling is slow, so nearly all fits share one length of chain."""

import json
import re
import sys

import jax
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relylab
from benchmarks.recovery import latent_ability as recovery
from relylab import UserError
from relylab.fits.latent_ability import cautions, comparison, fit, sampler
from relylab.fits.latent_ability.cohort import cohort_of
from relylab.fits.latent_ability.posterior import Posterior
from relylab.models.latent_ability import Parameters, People
from tests.conftest import ROOT
from tests.relylab.fits.test_latent_ability_model import EXAMPLE, PERSON

QUICK = {name: getattr(recovery.SAMPLING, name) for name in ("chains", "draws", "warmup")}
FLAGS = [f"--{name}={value}" for name, value in QUICK.items()]


def study(count=150):
    """Those who work alone gain more. The count of requests is unrelated to anything."""
    generator, rows = np.random.default_rng(0), []
    for person in range(count):
        condition, ability = ["cheap", "dear", "unaided"][person % 3], generator.normal()
        solo = generator.uniform(0.2, 1)
        solo, requests = (1, None) if condition == "unaided" else (solo, generator.integers(1, 9))
        later = 0.5 * ability + 3 * (solo - 0.5) + generator.normal(0, 0.3)
        for phase, level in {"before": ability, "during": 0, "after": later}.items():
            right = np.clip(3 + 0.6 * (level + generator.normal(0, 0.6)), 0, 6)
            seconds = 90 * np.exp(-0.2 * (level + generator.normal(0, 0.6)))
            asked = (requests, seconds * solo) if phase == "during" else (None, seconds)
            rows.append((f"p{person:03}", condition, phase, right, seconds, *asked, level))
    roles = "participant condition phase objects_right seconds requests solo_seconds level"
    return pd.DataFrame(rows, columns=roles.split())


def cohort(frame, predictors=("solo",), conditions=False):
    return cohort_of(relylab.read_trials(frame), predictors, conditions=conditions)


@pytest.fixture(scope="module")
def fitted():
    return fit(study(), **QUICK)


def test_a_planted_association_is_found_and_called_one(fitted):
    found = fitted.to_dict()
    solo = found["overall"]["parameters"]["alpha_solo"]
    assert solo["low"] > 0.3
    assert solo["p_positive"] == 1
    assert found["overall"]["parameters"]["alpha_theta"]["high"] < 0
    assert found["diagnostics"]["r_hat"] < 1.05
    assert found["conditions"]["unaided"]["change"] > found["conditions"]["cheap"]["change"]
    assert "association" in fitted.text()
    assert max(map(len, fitted.text().splitlines())) <= 80


def test_each_persons_abilities_follow_their_true_ones(fitted):
    true = study().pivot(index="participant", columns="phase", values="level")
    found = pd.DataFrame(fitted.to_dict()["participants"]).T.drop(columns="condition").astype(float)
    assert found["before"].corr(true["before"]) > 0.85
    assert found["change"].corr(true["after"] - true["before"]) > 0.85


def test_the_points_are_the_data_and_not_drawn_towards_the_line(fitted):
    data = fitted.tables["change-in-ability"]
    points, line = (data[data["mark"] == mark] for mark in ("participant", "line"))
    slope, intercept = np.polyfit(points["solo"], points["change"], 1)
    assert line["change"].to_numpy() == pytest.approx(intercept + slope * line["solo"], abs=0.03)
    sigma_delta = fitted.to_dict()["overall"]["parameters"]["sigma_delta"]["mean"]
    assert (points["change"] - slope * points["solo"]).std() > sigma_delta + 0.1
    for name in ("change-in-ability", "coefficients"):
        assert fitted.report.figure(name).axes[0].get_xlabel()


def test_the_command_maps_columns_and_repeats_itself_in_any_row_order(cli, tmp_path, fitted):
    names = {"objects_right": "score", "phase": "part", "solo_seconds": "alone"}
    study().sample(frac=1, random_state=0).rename(columns=names).to_csv(tmp_path / "t.csv")
    maps = [f"--map={role}={column}" for role, column in names.items()]
    result = cli("fit", "latent-ability", tmp_path / "t.csv", *maps, *FLAGS, "--json")
    found, first = json.loads(result.stdout)["overall"], fitted.to_dict()["overall"]
    assert found["change"] == pytest.approx(first["change"], abs=0.02)
    assert "Sampling" in result.stderr


def test_the_seed_fixes_the_draws(fitted):
    assert fit(study(), **QUICK).to_dict() == fitted.to_dict()
    assert fit(study(), seed=1, **QUICK).to_dict()["overall"] != fitted.to_dict()["overall"]


@pytest.mark.django_db
def test_a_study_needs_no_mapping(cli):
    cli("study", "new", "puzzle-informativeness", "--slug", "s")
    cli("bots", "s", "-n", 10)
    result = cli("fit", "latent-ability", "--study", "s", "--source", "simulated", *FLAGS)
    assert "SIMULATED" in result.stdout
    assert "only 10 participants" in result.stdout


def test_indicators_and_the_held_out_comparison():
    compiled = sampler._chain._cache_size()
    found = fit(study(90), conditions=True, compare=True, chains=2, draws=40, warmup=80).to_dict()
    assert sampler._chain._cache_size() == compiled + 1
    assert found["against"] == "unaided"
    assert "alpha_condition[cheap]" in found["overall"]["parameters"]
    models = [row["model"] for row in found["comparison"]]
    assert set(models[:2]) == {"solo share", "solo share + condition"}
    assert models[2:] == ["request count", "first ability only", "constant change"]
    assert not found["diagnostics"]["converged"]
    assert "Raise --draws" in " ".join(found["cautions"])


def test_the_held_out_score_averages_densities_and_not_their_logs():
    draws = zip(EXAMPLE, EXAMPLE._replace(alpha_0=50.668), strict=True)
    posterior = Posterior(Parameters(*(np.array([both]) for both in draws)), 0)
    assert comparison.held_out(posterior, PERSON)[0, 0] == pytest.approx(-1.561428 - np.log(2))


def test_the_samplers_density_is_the_priors_times_the_likelihood():
    scales, others = np.array([0.4, 0.8, 0.7]), np.array([0.668, -0.531, -0.3, 0.3, 0.125])
    prior = stats.expon(scale=[0.5, 1, 1]).logpdf(scales).sum() + stats.norm.logpdf(others).sum()
    found = jax.jit(sampler._potential)(np.r_[np.log(scales), others], PERSON, 3.0, False)
    assert -float(found) == pytest.approx(prior + np.log(scales).sum() - 3 * 3.664234, abs=1e-4)


def test_bad_sampling_is_noticed():
    good = np.random.default_rng(0).normal(size=(4, 500))
    chains = {"good": good, "apart": good + np.arange(4)[:, None], "stuck": good * 0}
    table = pd.DataFrame({name: sampler.diagnose(draws) for name, draws in chains.items()}).T
    assert list(cautions.about_sampling(table[:1], divergences=0, chains=4)) == []
    unmixed, scarce, diverged = cautions.about_sampling(table, divergences=3, chains=4)
    assert "on apart, stuck." in unmixed
    assert "draws of apart" in scarce
    assert "3 draws diverged" in diverged


def test_use_that_goes_with_first_ability_is_noticed():
    ability, other = np.tile([-1.0, 1], 20), np.repeat([-1.0, 1], 20)
    outcomes = np.column_stack([ability, -ability] * 2)
    assert list(cautions.about_people(People(outcomes, other[:, None]), "solo")) == []
    (caution,) = cautions.about_people(People(outcomes, (other + ability)[:, None]), "solo")
    assert "r = 0.71" in caution


def test_both_tests_share_one_scale_and_controls_made_no_requests():
    frame = study()
    outcomes, requests = cohort(frame, ["requests"]).people("requests")
    tests = frame[frame["phase"] != "during"]
    assert outcomes[:, ::2].ravel() == pytest.approx(stats.zscore(tests["objects_right"], ddof=1))
    assert outcomes[:, 1::2].ravel() == pytest.approx(stats.zscore(np.log(tests.seconds), ddof=1))
    counts = frame[frame["phase"] == "during"]["requests"].fillna(0)
    assert requests[:, 0] == pytest.approx(stats.zscore(counts, ddof=1))


def test_people_who_lack_a_phase_are_left_out_and_counted():
    frame = study(30).drop([0, 2, 5, 7, 8, 10])
    found = cohort(frame)
    assert (len(found.table), found.left_out) == (26, 4)
    (note,) = found.notes
    assert "1 without a finished, timed puzzle in the phase 'before', 2 without" in note
    assert "1 without a solo share" in note
    assert cohort(frame, predictors=[]).people(None).predictors.shape == (27, 0)


def test_no_time_of_a_first_request_where_none_was_made_is_solo_work():
    frame = study(30)
    found = cohort(frame.assign(solo_seconds=frame["solo_seconds"].where(frame["requests"] > 0)))
    assert found.table["solo"].equals(cohort(frame).table["solo"])
    assert "(10) have a solo share of 1" in found.notes[0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(columns="phase"), {}, "--map phase="),
        (lambda t: t.drop(columns="solo_seconds"), {}, "--map solo_seconds=.*--predictor"),
        (lambda t: t.drop(columns="condition"), {"conditions": True}, "--map condition="),
        (lambda t: t.rename(columns={"objects_right": "final"}), {}, "--map objects_right="),
        (lambda t: t.replace({"before": "1", "after": "3"}), {}, "has 0: 30 without.*'before'"),
        (lambda t: t[:3], {}, "at least 10 participants"),
        (lambda t: t.assign(objects_right=6), {}, "same accuracy"),
        (lambda t: t.assign(solo_seconds=t["seconds"]), {}, "--predictor none"),
        (lambda t: t.assign(condition="one"), {"conditions": True}, "Leave out --conditions"),
        (lambda t: t, {"against": "unaded"}, "Did you mean 'unaided'"),
        (lambda t: t, {"predictor": "request"}, "Did you mean 'requests'"),
        (lambda t: t, {"chains": 1}, "--chains is 1"),
        (lambda t: t, {"seed": -1}, "--seed is -1"),
    ],
)
def test_mistakes_name_their_remedy(change, options, message):
    with pytest.raises(UserError, match=message):
        fit(change(study(30)), **options)


def test_without_the_extra_the_command_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "numpyro.infer", None)
    monkeypatch.delitem(sys.modules, sampler.__name__)
    monkeypatch.delattr(sampler.__name__)
    result = cli("fit", "latent-ability", "trials.csv")
    assert (result.exit_code, result.stdout) == (1, "")
    assert 'pip install ".[bayes]"' in result.stderr


def test_only_the_sampler_needs_the_extra():
    def importers(pattern):
        files = (path for top in ("relylab", "config") for path in (ROOT / top).rglob("*.py"))
        return [path.name for path in files if re.search(pattern, path.read_text("utf-8"))]

    assert importers(r"(?m)^\s*(from|import) (jax|numpyro|arviz)") == ["sampler.py"]
    assert importers(r"(?m)^from \S+latent_ability\b.*\bsampler\b") == ["comparison.py"]
    assert importers(r"(?m)^from \S+latent_ability\b.*\bcomparison\b") == []


def test_a_quick_recovery_study():
    found = recovery.recovery(studies := 10)
    for name, sd in {"alpha_0": 0.092, "alpha_theta": 0.072, "alpha_solo": 0.063}.items():
        assert abs(found[name]["bias"]) < 3 * sd / studies**0.5
        assert sd / 2 < found[name]["sd"] < sd * 2
        assert found[name]["coverage"] >= 0.8
