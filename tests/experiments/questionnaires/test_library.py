import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core import audit, teams
from experiments.models import Questionnaire
from experiments.questionnaires.library import import_questionnaire
from experiments.studies import load_study
from relylab import UserError
from tests.experiments.builder.page import Page, data_of, design_of
from tests.support.database import draft
from tests.support.studies import CONSENT, DEBRIEF, advice, study_text, survey
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db

TABLE = "key,text,reverse,subscale\na,One,,x\nb,Two,yes,x\n"
COPY = {
    "type": "likert",
    "name": "my_scale",
    "text": "Rate these",
    "statements": {
        "a": {"text": "One", "subscale": "x"},
        "b": {"text": "Two", "reverse": "true", "subscale": "x"},
    },
    "scale": ["No", "Maybe", "Yes"],
    "score": "sum",
    "source": "Our lab (licence: CC0)",
}
ABOUT = {"name": "My scale", "text": "Rate these", "source": "Our lab", "licence": "CC0"}


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "scale.csv").write_text(TABLE)
    return path


def imported(file, **how):
    return import_questionnaire(file, labels=COPY["scale"], score="sum", **ABOUT, **how)


def test_commands_import_copy_and_keep_and_a_study_keeps_its_copy(cli, file):
    options = [part for name, value in ABOUT.items() for part in (f"--{name}", value)]
    said = cli("questionnaire", "import", file, *options, "--labels", "No|Maybe|Yes", "--score=sum")
    assert "2 statements on 3 points, 1 reverse-keyed, scored by the sum" in said.stdout
    assert "b: Two  [reverse-keyed, x]" in cli("questionnaire", "show", "My scale").stdout

    study = draft(CONSENT, advice(), DEBRIEF)
    use = ["questionnaire", "use", "My scale", "--study", "study"]
    cli(*use)
    cli(*use, "--step", "main", "--as", "after")
    assert "name of 2 questions" in cli(*use, "--step", "survey").stderr
    file.write_text("text\nOther")
    assert "Replaced" in cli("questionnaire", "import", file, "--name", "My scale").stdout
    _, block, added, _ = data_of(study)["timeline"]
    assert added == {"type": "survey", "questions": [COPY]}
    assert block["ask_at_end"] == [COPY | {"name": "after"}]

    cli("questionnaire", "save", "Kept", "--study", "study", "--question", "main.after")
    assert json.loads(cli("questionnaire", "list", "--json").stdout) == [
        {"name": "Kept", "source": COPY["source"], "licence": "", "statements": 2},
        {"name": "My scale", "source": "Our lab", "licence": "CC0", "statements": 1},
    ]


def test_a_refused_import_changes_nothing(file):
    imported(file)
    for how, message in [({"labels": ["Only"]}, "2 to 11 labels"), ({"score": None}, "`score`")]:
        with pytest.raises(UserError, match=message):
            import_questionnaire(file, name="My scale", **how)
    assert Questionnaire.objects.get().likert.score == "sum"


def test_its_team_alone_can_use_or_replace_it():
    owner, other = researcher("owner"), researcher("other")

    def upload(user, table=TABLE, **fields):
        sent = {"file": SimpleUploadedFile("s.csv", table.encode()), "name": "Ours"}
        address = "/admin/experiments/questionnaire/add/"
        return client_of(user).post(address, sent | {"score": "mean"} | fields, follow=True).text

    assert "line 2: the statement is empty" in upload(owner, "key,text\na,\nb,Two")
    assert "Added the questionnaire" in upload(owner)
    assert "tick the box" in upload(owner)
    assert "Choose another name." in upload(other, replace="on")

    study = load_study(study_text(DEBRIEF), "s.yaml", by=other).study
    assert "Ours" not in Page(client_of(other), study, "new-step/").text
    teams.set_member(ours := Questionnaire.objects.get(), other, "editor", by=owner)
    assert "Ours" in Page(client_of(other), study, "new-step/").text
    assert "Replaced the questionnaire" in upload(other, replace="on")
    assert [deed.who for deed in audit.history(ours)] == ["other", "owner", "owner"]


def test_the_builder_copies_it_into_a_new_step_or_a_list(admin_client, file):
    imported(file)
    study = draft(CONSENT)
    Page(admin_client, study, "new-step/?type=survey&questionnaire=My+scale").save()
    Page(admin_client, study, "new-step/?type=survey").press("My scale").save()
    assert [step["questions"] for step in data_of(study)["timeline"][1:]] == [[COPY], [COPY]]


def test_a_reverse_key_moves_with_its_statement(admin_client):
    study = draft(survey({"type": "likert", "name": "t", "statements": ["One", "Two"]}))
    page = Page(admin_client, study, "steps/0/")
    page.set("f.questions.0.statements.1.reverse", True).set("f.questions.0.score", "mean")
    page.press("up f.questions.0.statements.1").save()
    (question,) = data_of(study)["timeline"][0]["questions"]
    assert question["statements"] == [{"text": "Two", "reverse": "true"}, "One"]


def test_whatever_names_an_answer_is_offered_it_and_follows_its_new_name(admin_client):
    asked = survey({"type": "slider", "name": "liking"}, {"type": "self_or_ai", "name": "who"})
    quoting = {"type": "debrief", "text": "You got {{ main.right }}."}
    bound = advice(flow="bound", bound_by="survey.who")
    study = draft(asked, bound, quoting, moderators=["survey.liking"])
    page = Page(admin_client, study, "settings/study/").press("survey.liking")
    page.set("f.exclude.answers.0.at_most", "10").save()

    page = Page(admin_client, study, "steps/0/").set("f.name", "about")
    page.set("f.questions.0.name", "warmth").save()
    page = Page(admin_client, study, "steps/1/")
    assert '<option value="about.who" selected>' in page.text
    page.set("f.name", "task").save()
    design = design_of(study)
    assert design.moderators == ["about.warmth"]
    assert design.exclude.answers["about.warmth"].at_most == 10
    assert data_of(study)["timeline"][2]["text"] == "You got {{ task.right }}."
