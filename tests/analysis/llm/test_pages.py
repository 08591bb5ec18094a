import csv
import json
import re

import pytest
from django.urls import reverse

from analysis.llm.jobs import evaluate, make_report
from analysis.llm.models import Evaluation
from core import teams
from core.models import Job
from participants.rights.withdrawing import withdraw
from relylab.metacognition import recalibration
from relylab.report.document import Report
from stimuli.advised import advised_by
from stimuli.banks import bank_items, get_bank, install_starter_bank
from stimuli.llm.models import Provider
from tests.analysis.llm.conftest import ITEMS, knows_the_even_ones, quiz
from tests.support.database import Person, opened
from tests.support.jobs import perform_all
from tests.support.studies import advice
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db
FORM = {"provider": "mock", "budget": 10**6, "methods": ["option-probabilities"]}
FORM |= {"top": 100, "samples": 10, "penalty": 1}


@pytest.fixture
def owner():
    return researcher("owner")


@pytest.fixture
def bank(owner, tmp_path, chat, monkeypatch):
    # Drawing takes seconds, and has tests of its own.
    monkeypatch.setattr(Report, "html", lambda report, _: f"{report.source}: {report.in_brief}")
    Provider.objects.create(name="mock", endpoint=chat.url, model="<b>mock</b>x")
    return quiz(tmp_path, by=owner)


def at(name, *keys):
    return reverse(f"admin:stimuli_bank_{name}", args=[each.pk for each in keys])


def evaluated(client, bank, **settings):
    progress = client.post(at("metacognition", bank), FORM | settings).url
    perform_all()
    return client.get(progress, follow=True)


def test_from_the_form_to_an_adviser(owner, bank, tmp_path):
    client = client_of(owner)
    page = evaluated(client, bank).text

    evaluation = Evaluation.objects.get()
    assert "The metacognition of &lt;b&gt;mock" in page
    assert "<b>mock" not in page + client.get(at("metacognition", bank)).text
    table = client.get(at("evaluation_table", bank, evaluation)).text
    assert sum(row["right"] == "True" for row in csv.DictReader(table.splitlines())) == ITEMS / 2
    calls = client.get(at("evaluation_calls", bank, evaluation)).getvalue().splitlines()
    assert sorted(json.loads(line)["reply"]["text"] for line in calls) == ["A"] * 20 + ["B"] * 20

    bank.items.filter(code="q1").update(question="Something else?")
    saving = at("evaluation_adviser", bank, evaluation)
    refused = client.post(saving, {"method": "option-probabilities", "name": "main"})
    assert "holds imported advice" in refused.text
    client.post(saving, {"method": "option-probabilities", "name": "mended"})
    answers = [advised_by("mended", item).ai_answer for item in bank_items("quiz")[:4]]
    assert answers == ["A", None, "A", "B"]


def test_a_cases_columns_are_ticked_and_shown(admin_client, bank, chat):
    loans = get_bank(install_starter_bank("starter-loans"))
    page = admin_client.get(at("metacognition", loans))
    assert page.context["form"].initial["columns"][:2] == ["income", "amount"]

    chat.respond = lambda request: "A"
    page = evaluated(admin_client, loans, limit=1, columns=["months"])

    assert re.search(r"\?\nMonths: \d+\nA\. ", chat.heard[0]["messages"][0]["content"])
    assert "Columns not shown</dt><dd>income, amount, debt_share" in page.text
    assert "no log-probabilities" in page.text


def test_a_spent_budget_stops_the_job_and_the_next_goes_on(owner, bank, chat):
    client = client_of(owner)
    assert "budget of 100 tokens is spent" in evaluated(client, bank, budget=100, limit=10).text
    assert "Stopped" in client.get(at("metacognition", bank)).text
    assert 0 < len(chat.heard) < 10

    evaluated(client, bank, limit=10)
    assert (len(chat.heard), Evaluation.objects.count()) == (10, 1)


def test_a_comparison_is_for_the_studys_team_and_goes_with_a_withdrawal(owner, bank):
    study, colleague = opened(advice(bank="quiz", trials=2)), researcher("colleague")
    teams.set_member(study, owner, "owner")
    teams.set_member(bank, colleague, "editor")
    leaver, _ = (Person(study, name).answer_all() for name in ("one", "two"))
    client, outsider = client_of(owner), client_of(colleague)

    assert f"Beside the participants of {study}" in evaluated(client, bank).text
    evaluation = Evaluation.objects.get()
    report = at("comparison", bank, evaluation, make_report.jobs(evaluation).get())
    assert client.get(report).text.startswith("live: ")
    assert outsider.get(report).status_code == 404
    own = outsider.post(at("evaluation", bank, evaluation), {"people": f"live {study}"})
    assert "valid choice" in own.text
    assert f"participants of {study}" not in own.text

    withdraw(leaver.run, by=owner)
    assert not Job.objects.filter(kind=make_report.name).exists()
    assert client.get(at("evaluation", bank, evaluation)).status_code == 200


def test_asking_again_keeps_the_settings(owner, bank):
    client = client_of(owner)
    wanted = {"budget": 100, "limit": 10, "top": 20, "samples": 3, "shuffle": True}
    stopped = evaluated(client, bank, **wanted)
    again = f"{at('metacognition', bank)}?like={evaluate.jobs(bank).get().pk}"
    assert again in stopped.text
    form, sent = client.get(again).context["form"], FORM | wanted | {"probes": [], "columns": []}
    assert {name: form[name].value() for name in sent} == sent


def test_a_recalibration_that_did_harm_is_warned_of(owner, bank, monkeypatch):
    monkeypatch.setattr(recalibration, "side_of", lambda change: 1)
    client = client_of(owner)
    assert "worse when recalibrated" in evaluated(client, bank).text
    saving = at("evaluation_adviser", bank, Evaluation.objects.get())
    page = client.post(saving, {"method": "option-probabilities", "name": "mended"}, follow=True)
    assert "made the confidence by option-probabilities worse" in page.text
    assert "has no explanations" in page.text


def test_a_recalibrated_adviser_shares_explanations_of_the_same_answer(owner, bank, chat, cli):
    def respond(request):
        if "Explain why" in request["messages"][-1]["content"]:
            return "It rhymes."
        is_first = len(request["messages"]) == 1
        return "C" if is_first and "Riddle 1?" in str(request) else knows_the_even_ones(request)

    client = client_of(owner)
    evaluated(client, bank)
    chat.respond = respond
    cli(
        "llm",
        "advise",
        "--bank",
        "quiz",
        "--provider",
        "mock",
        "--method",
        "stated-label",
        "--afresh",
    )
    saving = at("evaluation_adviser", bank, Evaluation.objects.get())
    page = client.post(saving, {"method": "option-probabilities", "name": "mended"}, follow=True)

    assert [message.level_tag for message in page.context["messages"]] == ["success"]
    reasons = [advised_by("mended", item).explanation for item in bank_items("quiz")[:3]]
    assert reasons == ["It rhymes.", "", "It rhymes."]
