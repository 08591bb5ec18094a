"""Failures, resuming, the summary, the command, and how a model's runs stand among the others."""

import csv
import json
import threading

import pytest

from analysis.results import study_results
from analysis.tables import study_table
from participants.bots import finished_by_bots, run_bots, simulated_runs
from participants.model_player.models import Exchange, Player
from participants.model_player.summary import summary_of
from participants.models import Run
from participants.preview_runs import clear_rehearsals
from participants.rights.withdrawing import withdraw
from relylab.errors import UserError
from stimuli.llm.asking import BudgetSpent
from stimuli.llm.chat import Reply
from tests.mocks.chat import running_chat
from tests.participants.model_player.scripted import Scripted, answers, play, rows, saying, sensible
from tests.support.database import draft
from tests.support.studies import CONSENT, advice, survey

pytestmark = pytest.mark.django_db

TWO_WAYS = {"factors": {"display": ["hidden", "shown"]}}
QUIZ = {
    "type": "comprehension",
    "questions": [
        {"text": "Is it paid?", "options": ["Yes", "No"], "answer": "Yes"},
        {"text": "Always right?", "options": ["Yes", "No"], "answer": "No", "hint": "It errs."},
    ],
}


def test_an_unreadable_reply_is_asked_for_again_with_the_reason():
    model = saying("A or B", "B")
    pilot = play(draft(advice(trials=1, flow="never", confidence="none")), model)
    assert [row["final"] for row in rows(pilot)] == ["B"]
    *_, first, again = model.heard[1].messages
    assert (first.role, first.content) == ("assistant", "A or B")
    assert again.content.startswith("The reply did not name exactly one of the options.")
    assert summary_of(pilot)["replies"]["unreadable"] == 1


def test_a_second_failure_stops_the_run_and_nothing_is_filled_in():
    model = saying("A", "B", Reply(outcome="refused"), "I can't say.")
    pilot = play(draft(CONSENT, advice()), model)
    summary, run = summary_of(pilot), Run.objects.with_status().get()
    assert [(each["ending"], each["step"]) for each in summary["runs"]] == [("stopped", "main")]
    assert "How likely is it that your answer is right?" in summary["runs"][0]["reason"]
    counted = {name: count for name, count in summary["replies"].items() if count}
    assert counted == {"total": 4, "answered": 2, "refused": 2, "given_up": 1}
    assert (run.status, run.events.count(), rows(pilot)) == ("expired", 1, [])


def test_an_optional_question_is_left_empty_after_two_failures():
    age = {"type": "number", "name": "age", "required": False}
    page = survey(age, {"type": "text", "name": "said"})
    pilot = play(draft(page), saying("Old", Reply(outcome="empty"), "Hi"))
    assert answers(pilot) == {"survey.said": "Hi"}
    assert summary_of(pilot)["endings"] == {"completed": 1}


def test_a_polite_refusal_is_no_answer_to_an_open_question():
    page = survey(*({"type": "text", "name": name, "required": False} for name in ("why", "how")))
    refusals = ["I'm sorry, but I can't help with that.", "Unfortunately, I cannot comply."]
    pilot = play(draft(page), saying(*refusals, "I don't know."))
    assert answers(pilot) == {"survey.how": "I don't know."}
    assert summary_of(pilot)["replies"]["refused"] == 2


def test_a_model_may_decline_or_be_screened_out():
    age = {"type": "number", "name": "age", "text": "Age", "accept": {"at_least": "18"}}
    study = draft(CONSENT, {"type": "screening", "questions": [age]})
    declined, young = play(study, saying("B")), play(study, saying("A", "3"))
    ends = [
        (run["ending"], run["step"]) for p in (declined, young) for run in summary_of(p)["runs"]
    ]
    assert ends == [("declined", "consent"), ("screened_out", "screening")]


def test_the_summary_names_the_checks_that_were_failed():
    model = saying("A", "A", "B", *"AAAAAA")
    block = advice(trials=2, flow="never", confidence="none", attention_checks=2)
    pilot = play(draft(QUIZ, block), model)
    summary = summary_of(pilot)
    assert "Always right?\nNot right. It errs." in model.prompts[2]
    assert [
        (each["question"], each["wrong_at_first"], each["wrong_at_last"], each["wrong_answers"])
        for each in summary["comprehension"]
    ] == [("Is it paid?", 0, 0, []), ("Always right?", 1, 0, [{"answer": "Yes", "times": 1}])]
    failed = answers(pilot)["main.failed_checks"]
    assert failed > 0
    assert summary["attention"] == [{"step": "main", "checks": 2, "failed": failed}]


@pytest.mark.parametrize("fault", ["killed", "outage", "budget"])
def test_an_interrupted_pilot_goes_on_without_asking_twice_or_adding_runs(fault):
    study = draft(advice(trials=2), **TWO_WAYS)
    whole = Scripted(name="uninterrupted")
    expected = rows(play(study, whole, 5))
    clear_rehearsals(study)
    answered = []

    def respond(prompt):
        if len(answered) == 20 and model.is_shaky and fault == "killed":
            raise KeyboardInterrupt
        if len(answered) == 20 and model.is_shaky and fault == "outage":
            return Reply(outcome="failed", passing=True)
        answered.append(prompt)
        return sensible(prompt)

    model = Scripted(respond)
    model.is_shaky = True
    raised = {"killed": KeyboardInterrupt, "outage": UserError, "budget": BudgetSpent}[fault]
    with pytest.raises(raised):
        play(study, model, 5, budget=150 if fault == "budget" else None)
    assert 0 < len(answered) <= 20
    model.is_shaky = False
    pilot = play(study, model, 5)
    assert rows(pilot) == expected
    assert sorted(answered) == sorted(whole.prompts)
    assert (study.runs.count(), Exchange.objects.count()) == (5, len(answered))


def test_a_seed_used_twice_adds_no_clones():
    study, model = draft(advice(trials=1)), Scripted()
    play(study, model, 2), play(study, model, 2)
    assert len(set(study.runs.values_list("seed"))) == 4


def test_runs_that_see_the_same_screen_are_each_asked_unless_at_temperature_zero():
    study, warm, cold = draft(CONSENT), Scripted(), Scripted()
    play(study, warm, 3), play(study, cold, 3, temperature=0)
    assert (len(warm.heard), len(cold.heard)) == (3, 1)


def test_clearing_the_runs_midway_ends_the_pilot_with_a_message():
    study = draft(advice())
    model = Scripted(lambda prompt: (clear_rehearsals(study), sensible(prompt))[1])
    with pytest.raises(UserError, match="was cleared"):
        play(study, model)
    assert not Player.objects.exists()


def test_withdrawing_a_run_erases_its_transcript():
    player = play(draft(advice(trials=1)), Scripted()).players.get()
    assert (player.exchanges.count(), bool(player.memory)) == (4, True)
    withdraw(player.run, by=None)
    assert (Exchange.objects.count(), Player.objects.get().memory) == (0, {})


def test_a_model_s_runs_are_told_apart_from_bots():
    study = draft(advice(), **TWO_WAYS)

    def names(table, source="simulated"):
        return {column.name for column in study_table(study, table, source).columns}

    list(run_bots(study, 3, condition="hidden"))
    before = names("trials")
    pilot = play(study, Scripted(), 2, persona="A nurse", temperature=0.5)
    assert names("trials") - before == {"played_by", "played_as", "played_at_temperature"}
    assert "played_by" not in names("trials", "live")

    people = list(study_table(study, "participants", "simulated").rows)
    assert [(row["played_by"], row["duration_s"] is None) for row in people] == [
        *[("bot", False)] * 3,
        *[("scripted", True)] * 2,
    ]
    assert {row["condition"] for row in people[3:]} == {"hidden", "shown"}
    assert simulated_runs(study) == 3
    assert finished_by_bots(study.runs.first().version_id) == {"hidden"}

    own = study_results(study, "simulated", played_by="scripted").to_dict()["overall"]
    right = [row["final"] == row["truth"] for row in rows(pilot)]
    assert own["participants"] == 2
    assert own["metrics"]["accuracy_final"]["value"] == pytest.approx(sum(right) / 6)
    pooled = study_results(study, "simulated")
    assert any("several players: bot, scripted" in note for note in pooled.notes)
    with pytest.raises(UserError, match="'scripts' played no trial"):
        study_results(study, "simulated", played_by="scripts")


def test_the_command_plays_runs_together_within_the_bound(cli, tmp_path):
    draft(CONSENT, advice(trials=1))
    together, busy, most = threading.Barrier(2, timeout=30), [], []

    def respond(request):
        busy.append(1)
        most.append(len(busy))
        together.wait()
        busy.pop()
        return sensible(request["messages"][-1]["content"])

    transcripts, table = tmp_path / "said.txt", tmp_path / "trials.csv"
    with running_chat(respond) as chat:
        model = ["--endpoint", chat.url, "--model", "tiny", "--at-once", 2]
        result = cli(
            "llm", "play", "study", "-n", 4, *model, "--json", "--transcripts", transcripts
        )
    summary = json.loads(result.stdout)
    assert (summary["model"], summary["endings"], max(most)) == ("tiny", {"completed": 4}, 2)
    assert transcripts.read_text().count("It said:") == len(chat.heard) == 20

    cli("export", "study", "--source", "simulated", "--out", table)
    with table.open(encoding="utf-8-sig") as file:
        exported = {(r["source"], r["played_by"], r["final_rt_ms"]) for r in csv.DictReader(file)}
    assert exported == {("simulated", "tiny", "")}
    assert "Bots made them" not in (tmp_path / "trials.csv.codebook.md").read_text()
    analysed = cli("analyze", table, "--played-by", "tiny", "--json")
    assert json.loads(analysed.stdout)["overall"]["participants"] == 4
