"""What a researcher meets: the example, the checklist, the transcript and the exports."""

import csv
import io
import json

import pytest
from django.urls import reverse
from django.utils import timezone

import relylab
from analysis.psychds import DataSet
from analysis.reading import study_trials
from analysis.tables import study_table
from experiments.studies import load_study, open_study
from participants import effects
from participants.bots import run_bots
from participants.launch_evidence import gather
from participants.launch_list import checklist
from participants.preview_runs import clear_rehearsals
from relylab.errors import UserError
from stimuli.banks import install_starter_bank
from tests.experiments.builder.page import Page, data_of
from tests.mocks.chat import Said, running_chat
from tests.support.chats import add_provider, chat_block
from tests.support.database import Person, draft, opened
from tests.support.docs import code_blocks
from tests.support.studies import CONSENT, advice

pytestmark = pytest.mark.django_db
RECRUITER_ID = "5f8a1c2b9d3e4f6a7b8c9d0e"


@pytest.fixture
def example():
    install_starter_bank()
    return load_study(code_blocks("assistant.md", "yaml")[0], "study.yaml").study


@pytest.fixture
def chatted():
    """Someone whose first reply repeats what they wrote, and whose second fails."""
    typed = f"=<b>I am {RECRUITER_ID}</b>"
    replies = iter([f"Hello {typed}", Said(status=500)])
    with running_chat(lambda asked: next(replies)) as model:
        add_provider(model.url)
        person = Person(opened(chat_block()), RECRUITER_ID)
        for message in (typed, "And?"):
            person.act(message=message)
            effects.settle(person.run.token, timezone.now())
    person.act(answer="A")
    return person.run


def assistant_line(study):
    return next(
        (each for each in checklist(*gather(study)) if each.title == "Live assistant"), None
    )


def test_bots_play_the_example_with_no_model_and_are_marked(example):
    assert list(run_bots(example, 2, seed=1)) == ["completed"] * 2
    messages = list(study_table(example, "messages", "simulated").rows)
    assert {row["simulated_reply"] for row in messages} == {True}
    firm = {(row["tone"], "firmly" in row["prompt"]) for row in messages}
    assert firm == {("assured", True), ("hedging", False)}
    trials = study_trials(example, "simulated")
    assert trials["assistant_messages"].sum() == trials["assistant_points"].sum() == len(messages)
    assert clear_rehearsals(example) == 2


def test_an_answer_after_a_chat_is_no_unaided_baseline():
    add_provider("http://127.0.0.1:9/v1")
    aided = advice(name="aided", flow="with_question", confidence="none", trials=2)
    study = opened(aided, chat_block(step={"adviser": "ai"}))
    person = Person(study)
    for _ in range(4):
        person.act(answer="A")
    trials = study_trials(study, "live")

    def has_baseline(frame):
        return "agreement_unaided" in json.dumps(relylab.analyze(frame).to_dict()["overall"])

    assert not has_baseline(trials)
    assert has_baseline(trials.assign(advice_shown=trials["block"] == "aided"))


def test_a_condition_with_only_a_chat_is_not_offered_as_an_unaided_one(cli):
    flows = {"by": "help", "values": {"card": "with_question", "chat": "never"}}
    chat = {"by": "help", "values": {"chat": {"provider": "helper"}}, "otherwise": None}
    study = draft(advice(flow=flows, assistant=chat), factors={"help": ["card", "chat"]})
    list(run_bots(study, 2, seed=1))
    notes = cli("analyze", "--study", "study", "--source", "simulated").stderr
    assert "whose advice_shown is empty (3)" in notes
    assert "Nobody saw advice" not in notes


def test_the_builder_adds_one_with_a_prompt_for_each_condition(admin_client):
    add_provider("http://127.0.0.1:9/v1")
    study = draft(advice(), factors={"tone": ["warm", "cool"]})
    page = Page(admin_client, study, "steps/0/").press("Add assistant")
    assert (
        "Preview. Write"
        not in page.text.partition("f.assistant.system_prompt")[2].partition(
            "f.assistant.knows_question"
        )[0]
    )
    page.set("f.assistant.provider", "helper").press("vary f.assistant.system_prompt tone")
    page.set("Assistant, System prompt, warm", "Be warm.")
    page.set("Assistant, System prompt, cool", "Be cool.").save()
    prompts = {"by": "tone", "values": {"warm": "Be warm.", "cool": "Be cool."}}
    saved = data_of(study)["timeline"][0]["assistant"]
    assert saved == {"provider": "helper", "system_prompt": prompts}


def test_a_study_opens_only_with_a_model_that_can_stream(example):
    assert assistant_line(example).state == "blocks"
    with pytest.raises(UserError, match="no language model 'lab-model'"):
        open_study(example)
    add_provider("", "local")
    assert "has no endpoint" in assistant_line(draft(chat_block("local"))).details[0]
    add_provider("http://127.0.0.1:9/v1", "lab-model")
    assert assistant_line(open_study(example)).state == "passes"


def test_the_consent_should_say_where_messages_go():
    add_provider("http://127.0.0.1:9/v1")
    line = assistant_line(draft(CONSENT, chat_block()))
    assert (line.state, "'helper'" in line.why) == ("warns", True)
    assert assistant_line(draft(CONSENT, advice(), slug="plain")) is None


def test_the_admin_shows_the_transcript_as_text_and_says_that_replies_fail(chatted, admin_client):
    page = admin_client.get(reverse("admin:participants_run_change", args=[chatted.pk])).text
    assert f"Hello =&lt;b&gt;I am {RECRUITER_ID}" in page
    assert "<b>I am" not in page
    assert "manner of a heron" in page
    page = admin_client.get(reverse("admin:experiments_study_change", args=[chatted.study_id])).text
    assert "Of the latest 2 replies, 1 failed" in page


def test_the_table_is_guarded_and_has_a_codebook(chatted, cli, tmp_path):
    file = tmp_path / "messages.csv"
    assert cli("export", "study", "--table", "messages", "--out", file).exit_code == 0
    rows = list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))
    assert [(row["message"][:5], row["outcome"]) for row in rows] == [
        ("'=<b>", "answered"),
        ("And?", "failed"),
    ]
    assert "`raw_reply`" in (tmp_path / "messages.csv.codebook.md").read_text()


def test_a_shared_data_set_has_the_messages_and_nobodys_id(chatted):
    files = {
        name: b"".join(parts).decode() for name, parts in DataSet(chatted.study, "live").files()
    }
    assert files["data/study-study_description-messages_data.csv"].count("[ID removed]") == 2
    assert not any(RECRUITER_ID in text for text in files.values())
    assert "`message`, `reply`" in files["README.md"]
