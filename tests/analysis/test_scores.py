"""Scores in a run, in its exports, and in the rules that exclude people."""

import json

import pandas as pd
import pytest

from analysis.results import study_results
from analysis.tables import study_table
from participants.models import Run
from participants.remarks import broken_rules
from tests.support.database import Person, opened
from tests.support.studies import DEBRIEF, advice, survey

pytestmark = pytest.mark.django_db

SCALE = {
    "type": "likert",
    "name": "score",
    "text": "Rate these",
    "statements": ["One", {"text": "Two", "reverse": True}],
    "score": "mean",
    "shuffle": True,
}


def rate(person, score, **others):
    return person.act(answers={"score": {"1": score, "2": 6 - score}} | others)


def test_a_scale_repeats_in_a_loop_and_opens_a_step_of_its_own_pass():
    steps = [
        advice(trials=1, ask_at_end=[SCALE], ask=[{"questions": [SCALE]}]),
        survey(SCALE),
        DEBRIEF | {"when": {"survey.score": {"at_least": 4}}},
    ]
    study = opened({"for_each": "w", "order": "listed", "steps": steps}, within={"w": ["x", "y"]})
    person = Person(study)
    for scores, then in [((1, 2, 3), "advice"), ((3, 4, 5), "debrief")]:
        for _ in range(2):
            person.act(answer="A", confidence=0.5)
        assert [rate(person, score) for score in scores][-1]["type"] == then

    (row,) = study_table(study, "participants", "live").rows
    names = ["main-x", "survey-x", "main-y", "survey-y"]
    assert [row[f"{name}.score"] for name in names] == [2, 3, 4, 5]
    assert [row["asked.score"] for row in study_table(study, "trials", "live").rows] == [1, 3]


def test_rules_on_answers_exclude_the_same_people_everywhere(cli, tmp_path):
    job = {"type": "single", "name": "job", "options": ["Nurse", "Other"], "required": False}
    rules = {"survey.score": {"at_most": 1.5}, "survey.job": {"none_of": ["Nurse"]}}
    study = opened(survey(SCALE, job), advice(trials=1), exclude={"answers": rules})
    for name, score, job in [("low", 1, "Other"), ("other", 3, "Other"), ("silent", 2, None)]:
        person = Person(study, name)
        rate(person, score, job=job)
        person.answer_all()
    Person(study, "never began")

    people = study_table(study, "participants", "live", with_ids=True).rows
    assert {row["recruiter_id"]: row["excluded_for"] for row in people} == {
        "low": "answer:survey.score",
        "other": "answer:survey.job",
        "silent": None,
        "never began": None,
    }
    run = Run.objects.with_status().get(recruiter_id="low")
    assert broken_rules(run) == ["had survey.score of at most 1.5"]
    results = study_results(study, "live").to_dict()
    assert results["overall"]["participants"] == 1
    assert "by survey.score (1), by survey.job (1)" in str(results)

    cli("export", "study", "--out", file := tmp_path / "trials.csv")
    assert list(pd.read_csv(file)["excluded_for"].notna()) == [True, True, False]
    again = ["analyze", file, "--json", "--keep-excluded", "--exclude"]
    analysed = json.loads(cli(*again, "answers.survey.score.at_least=3").stdout)
    assert analysed["overall"]["participants"] == 2
    assert "has no column 'survey.job'" in cli(*again, "answers.survey.job=Other").stderr
