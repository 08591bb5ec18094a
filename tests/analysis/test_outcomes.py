"""A study's scores, moderators and scales, from its runs to its exports, results and report."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from analysis.exclusions import rule_broken_by
from analysis.results import splits, study_report, study_results
from analysis.tables import study_table
from experiments.builder.answers import answer_names
from experiments.builder.draft import Draft
from experiments.studies import load_study, new_study
from experiments.studyfile.reader import read_study
from participants.bots import run_bots
from relylab import UserError
from tests.analysis.psychds_support import contents, data_file, exported, rows_of
from tests.analysis.test_psychds_scripts import check_agreement, out, reproduce  # noqa: F401
from tests.support.database import Person, draft, opened
from tests.support.studies import advice, study_text

pytestmark = pytest.mark.django_db

TYPED = {"type": "text", "name": "words", "text": "Why?"}
BASIS = {"type": "single", "name": "basis", "text": "How?", "options": ["fact", "hunch", "-1"]}
CHOICE = {"type": "self_or_ai", "name": "whose", "text": "Whose answers count?"}
AGE = {"type": "number", "name": "age", "text": "Age?", "min": 18}


def scale(name, *more, reverse=False, **settings):
    statements = {"a": "One", "b": "Two", "c": {"text": "Three", "reverse": reverse}}
    question = {"type": "likert", "name": "score", "text": "Rate", "score": "mean"}
    questions = [question | {"statements": statements}, *more]
    return {"type": "survey", "name": name, "questions": questions} | settings


def everything():
    study = draft(
        scale("trait", AGE),
        advice(name="watch", trials=1, flow="watch", first_answer=True),
        {
            "for_each": "display",
            "steps": [advice(trials=2, ask=[{"questions": [BASIS, TYPED]}]), scale("after")],
        },
        {"type": "survey", "name": "choice", "questions": [CHOICE]},
        advice(name="bound", trials=2, flow="bound", bound_by="choice.whose"),
        within={"display": ["hidden", "shown"]},
        factors={"tone": ["plain", "warm"]},
        moderators=["trait.score"],
    )
    list(run_bots(study, 8, seed=1))
    return study


def test_an_export_carries_the_scores_and_analyses_like_its_study(cli, tmp_path):
    study, simulated = everything(), ("--source", "simulated")
    for table in ("trials", "participants"):
        cli("export", "study", "--table", table, "--out", tmp_path / f"{table}.csv", *simulated)
    people = pd.read_csv(tmp_path / "participants.csv").set_index("participant")
    for row in pd.read_csv(tmp_path / "trials.csv").fillna({"display": ""}).to_dict("records"):
        own = people.loc[row["participant"]]
        assert row["outcome.trait.score"] == row["moderator.trait.score"] == own["trait.score"]
        assert row["outcome.choice.whose"] == own["choice.whose"]
        assert row["outcome.after.score:display"] == pytest.approx(
            own.get(f"after-{row['display']}.score", np.nan), nan_ok=True
        )

    of_file, of_study = (
        json.loads(cli("analyze", *origin, "--json").stdout)
        for origin in ([tmp_path / "trials.csv"], ["--study", "study", *simulated])
    )
    for key in ("overall", "conditions", "contrasts", "moderators", "outcomes"):
        assert of_file[key] == of_study[key]
    share = of_study["overall"]["metrics"]["outcome.choice.whose=ai"]
    assert (share["value"], share["n"]) == (people["choice.whose"].eq("ai").mean(), 8)
    assert len(of_study["scales"]) == 3

    split = study_results(study, "simulated", by=["display"], moderator="trait.age")
    [paired] = (each for each in split.differences if each.metric.startswith("outcome."))
    assert paired.value == pytest.approx(
        (people["after-shown.score"] - people["after-hidden.score"]).mean()
    )
    assert split.moderators["trait.age"].mean == pytest.approx(people["trait.age"].mean())


def test_the_scripts_reproduce_scores_and_typed_text_stays_out_of_the_results(out, reproduce):  # noqa: F811
    keys, _ = check_agreement(everything(), "simulated", out, reproduce)
    assert keys >= {"outcome.after.score:display", "asked.basis=-1", "bound_own_accuracy"}
    files = contents(out)
    assert b"asked.words" in files["README.md"]
    assert b"asked.words" not in files["results/relylab.json"]


def test_an_id_typed_in_a_trial_is_kept_out_of_a_data_set(tmp_path):
    person = Person(
        opened(advice(trials=1, flow="never", ask=[{"questions": [TYPED]}])), "5f3a9c7e1b"
    )
    person.act(answer="A", confidence=0.5)
    person.act(answers={"words": "I am 5F3A9C7E1B"})
    [row] = rows_of(data_file(exported(person.run.study, tmp_path / "out"), "trials"))
    assert row["asked.words"] == "I am [ID removed]"


def take_part(study, name, ratings, rt_ms=5000):
    person = Person(study, name)
    person.act(client={"rt_ms": rt_ms}, answer="A", confidence=0.5)
    person.act(answers={"score": dict(zip("abc", ratings, strict=True))})


def alpha(ratings):
    covariances = np.cov(np.transpose(ratings))
    return 3 / 2 * (1 - np.trace(covariances) / covariances.sum())


def test_reliability_minds_exclusions_and_versions(admin_client):
    block, rules = advice(trials=1, flow="never"), {"median_seconds_under": 1}
    study = opened(block, scale("s"), exclude=rules)
    ratings = [(1, 1, 5), (2, 1, 5), (3, 3, 3), (4, 5, 2), (5, 4, 1), (5, 5, 1)]
    for number, each in enumerate(ratings):
        take_part(study, f"first {number}", each)
    take_part(study, "hasty", (1, 5, 5), rt_ms=10)
    mended = study_text(block, scale("s", reverse=True), exclude=rules, moderators=["s.score"])
    mended = mended.replace("Three", "Not three")  # with other words, it is another scale
    load_study(mended, "study.yaml", by=None)
    study.refresh_from_db()
    for number, each in enumerate(ratings[1:]):
        take_part(study, f"second {number}", each)

    report = study_report(study, "live")
    before, after = report.results.scales
    assert (before.participants, before.alpha) == (6, pytest.approx(alpha(ratings)))
    keyed = [(a, b, 6 - c) for a, b, c in ratings[1:]]
    assert (after.participants, after.alpha) == (5, pytest.approx(alpha(keyed)))
    assert (before.doubtful_items[0], after.doubtful_items) == ("s.score.c", [])
    assert "keyed the wrong way" in " ".join(report.exhibits["scale-reliability"].cautions)
    assert "measured after the trials began" in report.exhibits["moderator-1"].cautions[0]

    page = admin_client.get(f"/admin/experiments/study/{study.pk}/results/").text
    for words in (
        "has 2 forms",
        "moderators were changed",
        "Change per SD of s.score",
        f"{after.alpha:.2f}",
    ):
        assert words in page
    assert "--version" in " ".join(report.notes)
    assert "--version" not in page
    assert "--by" not in page


def test_mending_a_key_scores_earlier_runs_again():
    block, rules = advice(trials=1, flow="never"), {"answers": {"s.score": {"at_most": 1.2}}}
    study = opened(block, scale("s"), exclude=rules)
    ratings = [(1, 1, 5), (2, 1, 5), (3, 3, 3), (4, 5, 2), (5, 4, 1)]
    for number, each in enumerate(ratings):
        take_part(study, f"first {number}", each)
    load_study(study_text(block, scale("s", reverse=True), exclude=rules), "study.yaml")
    study.refresh_from_db()
    take_part(study, "second", (5, 5, 1))

    keyed = [(a, b, 6 - c) for a, b, c in [*ratings, (5, 5, 1)]]
    for name, score in [("participants", "s.score"), ("trials", "outcome.s.score")]:
        table = study_table(study, name, "live")
        rows = list(table.rows)
        assert [row[score] for row in rows] == pytest.approx(np.mean(keyed, axis=1))
        assert [bool(row["excluded_for"]) for row in rows] == [True] + [False] * 5
        assert "scored again" in next(c.description for c in table.columns if c.name == score)
    assert rule_broken_by(study.runs.earliest("pk"))
    results = study_results(study, "live", resamples=100)
    [form] = results.scales
    assert (form.participants, form.alpha) == (5, pytest.approx(alpha(keyed[1:])))
    assert "keying of 's.score' was changed" in " ".join(results.notes)


@pytest.mark.parametrize(
    ("name", "message"),
    [("s.scor", "no step collects the answer 's.scor'.*s.score"), ("s.words", "neither a number")],
)
def test_a_moderator_must_be_an_answer_that_can_be_one(name, message):
    with pytest.raises(UserError, match=message):
        read_study(study_text(scale("s", TYPED), moderators=[name]), "study.yaml")


def test_a_reference_must_be_a_condition_and_is_left_out_when_unset():
    tones = {"tone": ["plain", "warm"]}
    with pytest.raises(UserError, match=r"no condition 'wram'.*warm"):
        read_study(study_text(advice(), factors=tones, reference="wram"), "study.yaml")
    assert "reference" not in read_study(study_text(advice()), "study.yaml").design.model_dump()


def test_the_builder_lists_conditions_and_only_answers_that_can_moderate(admin_client):
    study = draft(scale("s", TYPED, BASIS, AGE), advice(), factors={"tone": ["plain", "warm"]})
    offered = answer_names(Draft.of(study.text))["moderators"]
    assert list(offered) == ["s.score.a", "s.score.b", "s.score.c", "s.score", "s.age"]
    page = admin_client.get(f"/admin/experiments/study/{study.pk}/build/settings/study/").text
    assert re.search(r'(?s)<select[^>]*name="[^"]*reference"(?:(?!</select>).)*"warm"', page)


def test_todays_reference_serves_earlier_runs(admin_client):
    block, tones = advice(trials=2), {"tone": ["plain", "warm"]}
    study = draft(block, factors=tones)
    list(run_bots(study, 4, seed=1))
    load_study(study_text(block, factors=tones, reference="warm"), "study.yaml", by=None)
    page = admin_client.get(f"/admin/experiments/study/{study.pk}/results/?source=simulated").text
    assert "plain − warm" in page
    assert "warm − plain" not in page
    assert '/build/settings/study/">Choose the reference condition' in page


def test_trials_can_be_split_by_what_they_showed():
    study = new_study("tabular-explanations", slug="cases").study
    list(run_bots(study, 5, seed=1))
    for column in ("profile_shown", "explanations_offered"):
        assert column in splits(study, "simulated")
        assert study_results(study, "simulated", by=[column], resamples=100).conditions
