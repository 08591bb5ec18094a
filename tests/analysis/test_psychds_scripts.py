"""The exported scripts, run as a reader of the data set would run them."""

import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
import warnings
from datetime import timedelta
from functools import cache

import numpy as np
import pytest
from django.utils import timezone
from scipy.special import expit

from analysis.psychds.headline import HEADLINE, SCRIPTS
from analysis.results import study_results
from participants.bots import run_bots
from participants.models import Trial
from relylab.metrics import METRICS
from stimuli.banks import import_bank
from tests.analysis.psychds_support import data_file, exported, rows_of
from tests.support.database import Person, draft, opened
from tests.support.studies import advice

pytestmark = pytest.mark.django_db


@cache
def has_lme4():
    found = "quit(status = !nzchar(system.file(package = 'lme4')))"
    return shutil.which("Rscript") and subprocess.run(["Rscript", "-e", found]).returncode == 0


@pytest.fixture
def out(tmp_path):
    return tmp_path / "a data set"


@pytest.fixture(params=["python", "r"])
def reproduce(request, out, tmp_path, monkeypatch, capsys):
    """Runs a script from another folder, and gives whether it succeeded and what it said."""

    def in_r(*arguments):
        command = ["Rscript", out / "analysis" / "reproduce.R", *arguments]
        done = subprocess.run(command, env=os.environ | {"LC_ALL": "C"}, capture_output=True)
        return done.returncode == 0, (done.stdout + done.stderr).decode()

    def in_python(*arguments):  # in this process, which spares seconds of imports
        monkeypatch.setattr(sys, "argv", ["reproduce.py", *arguments])
        try:
            with warnings.catch_warnings(record=True):  # of variances that are 0
                runpy.run_path(out / "analysis" / "reproduce.py", run_name="__main__")
        except SystemExit as stop:
            return not stop.code, f"{capsys.readouterr().out}{stop.code}"
        return True, capsys.readouterr().out

    if request.param == "r" and not has_lme4():
        pytest.skip("needs Rscript and lme4: apt-get install r-cran-lme4")
    monkeypatch.chdir(tmp_path)
    return in_r if request.param == "r" else in_python


def check_agreement(study, source, out, reproduce, *arguments):
    """The script's numbers are the file's, and the file's are those of the study's analysis."""
    results = study_results(study, source).to_dict()
    expected = {
        (name, key): (found["value"], found["n"])
        for name, group in ({"": results["overall"]} | results["conditions"]).items()
        for key, found in group["metrics"].items()
        if HEADLINE.fullmatch(key)
    }
    assert expected == {
        (row["condition"].lstrip("'"), row["metric"]): (
            pytest.approx(float(row["value"])) if row["value"] else None,
            int(row["n"]),
        )
        for row in rows_of(exported(study, out, source) / "results" / "headline.csv")
    }
    succeeded, said = reproduce(*arguments)
    assert succeeded, said
    assert f"All {len(expected)} headline numbers agree" in said
    assert "could not be fitted" not in said
    return {key for (_, key), (_, n) in expected.items() if n}, said


def effect_of(said, *names):
    line = re.search(rf"(?m)^ *{' +'.join(names)} +(\S+) +(\S+) +(\S+)$", said)
    assert line, said
    return [float(number) for number in line.groups()]


def test_every_flow_of_advice_with_rows_left_out(out, reproduce):
    flows = {"NA": "never", "007": "on_request", "+1": "delegation", "é": "after_answer"}
    policies = dict(zip(flows, ["never", "confidence", "random", "confidence"], strict=True))
    study = draft(
        advice(name="practice", trials=1, practice=True),
        advice(trials=4, attention_checks=1, flow={"by": "help", "values": flows}),
        advice(name="budget", trials=2, flow="on_request", request_budget=1, when={"help": "007"}),
        advice(name="rate", trials=2, judge="probability", when={"help": "é"}),
        advice(name="verdict", trials=8, judge="verdict", when={"help": "é"}),
        {"type": "survey", "questions": [{"type": "self_or_ai", "name": "who", "text": "Whose?"}]},
        advice(name="bound", trials=1, flow="bound", bound_by="survey.who", when={"help": "NA"}),
        advice(name="timed", trials=2, timing={"by": "help", "values": policies}, switch_off=True),
        factors={"help": list(flows)},
        exclude={"focus_losses_over": 8},
    )
    list(run_bots(study, 8, seed=3))
    trials = Trial.objects.filter(number=2).order_by("pk")
    for trial, change in zip(trials, [{"focus_losses": 9}, {"fault": "media"}], strict=False):
        trial.data |= change
        trial.save()

    keys, said = check_agreement(study, "simulated", out, reproduce, "judgement_accuracy")
    of_labels = {key for key, each in METRICS.items() if each.answers == ("labels",)}
    others = {"request_rate", "delegation_rate", "outcome.survey.who=ai"}
    assert keys == {*filter(HEADLINE.fullmatch, of_labels), *others}
    assert "focus_losses" in {row["excluded_for"] for row in rows_of(data_file(out, "trials"))}
    assert "left the page more than 8 times" in (out / "README.md").read_text()
    assert "SIMULATED DATA" in said
    assert "model of judgement_accuracy" in said


def test_ratings_of_certainty(out, reproduce):
    study = draft({"type": "certainty", "bank": "starter-pairs", "trials": 8})
    list(run_bots(study, 2, seed=1))
    keys, _ = check_agreement(study, "simulated", out, reproduce)
    assert keys == {"same_direction", "rated_up", "rated_down"}


def test_typed_text_and_a_time_out_from_one_person(tmp_path, out, reproduce):
    bank = "question,answer,ai_answer\na,NA,NA\nb,007,7\nc,7,null\nd,x,y\ne,x,x\n"
    (tmp_path / "bank.csv").write_text(bank)
    import_bank(tmp_path / "bank.csv", name="typed")
    settings = {"sampling": "in_order", "show_confidence": "none", "deadline_seconds": 60}
    person = Person(study := opened(advice(bank="typed", trials=5, **settings)))
    for answer in ["NA", "NA", "7", "007", "7.0", "null", '="a",\n\\"', "é", "x"]:
        person.act(answer=answer, confidence=0.5)
    person.act(timezone.now() + timedelta(minutes=5))

    _, said = check_agreement(study, "live", out, reproduce)
    assert re.search(r"\(overall\) +accuracy_final +0.50* +4 ", said)
    assert "No mixed model" in said


def test_estimates_with_a_within_factor_and_one_condition(out, reproduce):
    shown = {"by": "größe", "values": {"point": "none", "range": "interval"}}
    estimates = {"bank": "starter-estimates", "estimates": True, "adviser": "guess"}
    study = draft(
        advice(name="choices", trials=1),
        advice(trials=6, mix="größe", show_confidence=shown, **estimates),
        within={"größe": ["point", "range"]},
        advisers={"ai": {"kind": "recorded"}, "guess": {"kind": "estimator", "error": 0.2}},
    )
    list(run_bots(study, 4, seed=1))
    keys, said = check_agreement(study, "simulated", out, reproduce)
    assert keys == {"initial_mae", "advice_mae", "final_mae", "weight_of_advice"}
    assert "model of weight_of_advice" in said
    assert effect_of(said, r"\S+", "range", "point")


def test_puzzles(out, reproduce):
    def phase(name, **settings):
        return {
            "type": "puzzles",
            "name": name,
            "phase": name,
            "puzzles": 3,
            "min_puzzles": 3,
        } | settings

    study = draft(phase("before"), phase("during", ai=True), phase("after"))
    list(run_bots(study, 3, seed=1))
    keys, said = check_agreement(study, "simulated", out, reproduce)
    assert {"reward_rate_before", "usage_fraction_during", "share_solved_after"} <= keys
    assert effect_of(said, "phase", "before", "after")


def planted_study(people, items):
    """Log-odds of a right answer are 1.5 higher in b, and vary by person, item and both."""
    study = opened(advice(trials=1, flow="with_question"), factors={"group": ["a", "b"]})
    runs = [Person(study, str(number)).answer_all().run for number in range(people)]
    # Neither chance in assignment nor random pseudonyms may change the numbers.
    runs.sort(key=lambda run: run.condition)
    for number, run in enumerate(runs):
        run.pseudonym = f"p{number}"
        run.save()
    usual = Trial.objects.first().data | {"truth": "A", "advice": "A"}
    Trial.objects.all().delete()

    rng, treated = np.random.default_rng(1), np.array([[run.condition == "b"] for run in runs])
    by_item = rng.normal(0, 0.7, items) + rng.normal(0, 0.4, (2, items))[treated[:, 0] * 1]
    chances = expit(-0.5 + 1.5 * treated + rng.normal(0, 0.6, (people, 1)) + by_item)
    finals = np.where(rng.random(chances.shape) < chances, "A", "B")
    Trial.objects.bulk_create(
        Trial(run=run, number=n, data=usual | {"item": f"q{n}", "trial": n, "final": str(final)})
        for run, answers in zip(runs, finals, strict=True)
        for n, final in enumerate(answers, start=1)
    )
    noise = rng.normal(0, np.sqrt(0.7**2 + 0.4**2 + 0.6**2), 100_000)
    return study, (expit(1 + noise) - expit(-0.5 + noise)).mean()


def test_the_mixed_model_finds_a_planted_effect_where_relylab_does(out, reproduce):
    study, planted = planted_study(people=40, items=20)
    _, said = check_agreement(study, "live", out, reproduce)
    effect, low, high = effect_of(said, "condition", "b", "a")
    contrast = study_results(study, "live").contrasts.set_index("metric").loc["accuracy_final"]
    assert 0 < low < planted < high
    assert effect == pytest.approx(contrast["value"], abs=0.01)
    assert [low, high] == pytest.approx([contrast["low"], contrast["high"]], abs=0.025)


def test_a_value_or_a_denominator_that_differs_fails_the_script(out, reproduce):
    study = opened(advice(trials=3, flow="with_question"))
    Person(study).answer_all()
    path = exported(study, out) / "results" / "headline.csv"
    header, first, second, *rest = (line.split(",") for line in path.read_text().splitlines())
    first[2], second[5] = str(float(first[2]) + 1e-6), "4"
    unknown = ["", "no_such_metric", "0.5", "", "", "3"]
    path.write_text(
        "".join(f"{','.join(row)}\n" for row in [header, first, second, unknown, *rest])
    )
    succeeded, said = reproduce()
    assert not succeeded
    assert f"3 of {len(rest) + 3} numbers DIFFER" in said


def test_the_python_script_needs_only_pandas_and_statsmodels():
    nodes = list(ast.walk(ast.parse((SCRIPTS / "reproduce.py").read_text(encoding="utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    outside = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    assert outside == {"numpy", "pandas", "statsmodels"}
