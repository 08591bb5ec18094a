"""Withdrawal: what goes, what stays, and who may ask for it."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from analysis import erasing
from analysis.jobs import make_dataset, make_report
from analysis.results import attrition, study_report
from analysis.tables import study_table
from core import audit, teams
from core.jobs.attempts import claim
from core.models import Job, JobFile
from experiments.paradigms.base import Client
from participants import log, protocol, signals
from participants.models import FailedCheck, Run
from participants.pay import comparing
from participants.remarks import add_remark
from participants.rights import guesses, views
from participants.rights.models import Retention
from participants.rights.receipts import in_groups
from participants.rights.withdrawing import withdraw
from tests.participants.rights.people import STEPS, finisher, stored
from tests.participants.rights.searching import tables_with
from tests.support.database import Person, opened
from tests.support.studies import survey
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db

SAYING = survey({"type": "text", "name": "said"})


@pytest.fixture
def study():
    return opened(*STEPS)


def test_everything_of_theirs_goes_and_nothing_of_anyone_elses(study, admin_user, admin_client):
    run, other = finisher(study, "ann"), finisher(study, "bob")
    add_remark(run, "excluded", by=admin_user, text="She wrote mark-ann")
    FailedCheck.objects.create(run=run, step="main", kind="attention")
    names = {f"participants_{name}" for name in ("event", "answers", "browsererror")}
    assert tables_with("mark-ann") == names | {"participants_remark"}

    assert withdraw(run, by=admin_user)
    assert not withdraw(run, by=admin_user)
    assert (tables_with("mark-ann"), tables_with("mark-bob")) == (set(), names)
    # A table that is added later must be erased too, or be named here.
    kept = {
        relation.related_model._meta.label
        for relation in Run._meta.get_fields(include_hidden=True)
        if relation.auto_created and not relation.concrete
        if relation.related_model.objects.filter(**{relation.field.name: run}).exists()
    }
    assert kept == {"participants.Remark", "rights.Withdrawal"}
    assert other.trials.count() == 2

    bare = stored(run)
    assert (bare.status, bare.withdrawal.was) == ("withdrawn", "completed")
    assert (bare.step, bare.duration, bare.last_seen_at) == ("", None, run.started_at)
    assert (bare.progress["earned"], bare.progress["trials"]) == ({}, 0)
    said = [(deed.who, deed.text) for deed in audit.history(study).filter(kind="deletion")]
    assert said == [("admin", f"Erased the responses of the participant {run.pseudonym}.")]
    assert "responses were erased" in admin_client.get(run_page(run)).text


def run_page(run):
    return reverse("admin:participants_run_change", args=[run.pk])


def test_they_are_still_counted_and_cannot_start_again(study, admin_client):
    run, _ = finisher(study, "ann"), finisher(study, "bob")
    withdraw(run, by=None)
    again = Person(study, "ann")
    assert (again.run, again.screen["status"], again.screen["code"]) == (run, "withdrawn", None)
    assert again.screen["had_finished"]
    assert not again.state["consented"]
    assert comparing.with_list(study, ["ann", "bob"]).agreed == 2

    [counted] = attrition(study, "live")
    assert (counted["started"], counted["completed"], counted["withdrawn"]) == (2, 1, 1)
    assert "1 withdrew" in admin_client.get(reverse("admin:study_monitor", args=[study.pk])).text
    row = next(study_table(study, "participants", "live").rows)
    assert (row["participant"], row["status"]) == (run.pseudonym, "withdrawn")
    assert {row.get(name) for name in ("last_step", "duration_s", "points")} == {None}


def test_the_reports_flow_names_them_ahead_of_any_rule():
    study = opened(*STEPS, exclude={"incomplete": True})
    withdraw(finisher(study, "ann"), by=None)
    Person(study, "bob")
    flow = study_report(study, "live").exhibits["participant-flow"].data.iloc[0].to_dict()
    assert list(flow.values())[1:] == [2, 1, 1, 0]
    assert list(flow)[1:3] == ["Started", "Withdrew their data"]


def test_a_failure_midway_erases_nothing(study):
    def fail(**signal):
        raise RuntimeError

    run = Person(study).run
    signals.forgetting_ids.connect(fail)
    try:
        with pytest.raises(RuntimeError):
            withdraw(run, by=None)
    finally:
        signals.forgetting_ids.disconnect(fail)
    assert (stored(run).status, run.plan.count()) == ("active", 5)


def test_an_action_or_an_error_that_was_on_its_way_stores_nothing():
    run, now = Person(opened(SAYING)).run, timezone.now()
    action = {"answers": {"said": "mark-late"}}
    read = log.read_run(run.token)
    move = read.play.act(read.progress, action, Client(), now)
    withdraw(run, by=None)
    assert not log.append([log.Response(read, move, action, {})], now)
    protocol.report_error(run.token, "application/json", b'{"message": "mark-late"}', "")
    assert (tables_with("mark-late"), stored(run).status) == (set(), "withdrawn")


@pytest.mark.django_db(transaction=True)
def test_withdrawing_while_they_answer():
    study = opened(*[SAYING | {"name": f"page{number}"} for number in range(12)])

    def answer(run, seq):
        body = f'{{"seq": {seq}, "action": {{"answers": {{"said": "mark-racing"}}}}}}'
        return protocol.act(run.token, "application/json", body.encode()).status

    def answer_all(run):
        try:
            return {answer(run, seq) for seq in range(1, 12)}
        finally:
            connection.close()

    for name in "abcd":
        run = Person(study, name).run
        assert answer(run, 0) == 200
        with ThreadPoolExecutor(1) as thread:
            statuses = thread.submit(answer_all, run)
            withdraw(run, by=None)
        assert statuses.result() <= {200, 409, 503}
    assert tables_with("mark-racing") == set()


def test_what_was_made_from_them_goes_even_while_it_is_being_made(study):
    run = finisher(study, "ann")

    def done(kind, subject, **arguments):
        job = kind.enqueue(subject, slug=subject.slug, **arguments)
        Job.objects.filter(pk=job.pk).update(status="done")
        return JobFile.objects.create(job=job, name="file", content=b"made").pk

    done(make_report, study, source="live", by=[])
    of_bots = done(make_dataset, study, source="simulated")
    of_another = done(make_dataset, opened(slug="another"), source="live")
    Job.objects.unfinished().delete()
    under_way = make_dataset.enqueue(study, slug=study.slug, source="live")
    attempt = claim()
    attach = attempt.attach
    attempt.attach = lambda *file: (withdraw(run, by=None), attach(*file))
    attempt.perform()

    assert set(JobFile.objects.values_list("pk", flat=True)) == {of_bots, of_another}
    assert not make_report.jobs(study).exists()
    under_way.refresh_from_db()
    assert (under_way.status, under_way.error) == ("failed", erasing.OVERTAKEN)


def test_a_receipt_withdraws_only_once_confirmed_and_opens_nothing_else(study, client):
    run = finisher(study, "ann")
    Retention.objects.create(study=study, copy_days=45)
    typed = f" {in_groups(run.receipt).lower().replace('-', ' – ')} "
    assert client.get("/withdraw/", {"receipt": typed, "confirm": "yes"}).status_code == 200
    client.get(f"/r/{run.token}/withdraw", {"confirm": "yes"})
    asking = client.post("/withdraw/", {"receipt": typed})
    assert "Erase your answers?" in asking.text
    assert "this many days: 45" in asking.text
    assert not any(each in asking.text for each in (run.token, run.code, run.pseudonym, "mark-"))
    assert client.get(f"/r/{run.receipt}/state").status_code == 404
    assert stored(run).status == "completed"

    for _ in range(2):  # F2
        done = client.post("/withdraw/", {"receipt": typed, "confirm": "yes"})
        assert (done.status_code, "You have withdrawn" in done.text) == (200, True)
    assert stored(run).status == "withdrawn"
    assert audit.history(study).get(kind="deletion").who == "the participant"
    assert "You have withdrawn" in client.get(f"/r/{run.token}/consent").text


def test_wrong_receipts_are_throttled_without_shutting_everyone_out(study, client, monkeypatch):
    seconds = [0]
    monkeypatch.setattr(views, "guesses", guesses.Guesses())
    monkeypatch.setattr(guesses, "monotonic", lambda: seconds[0])
    near, far = Person(study, "near").run, Person(study, "far").run
    Run.objects.filter(pk=near.pk).update(receipt="AB" + "9" * 14)
    Run.objects.filter(pk=far.pk).update(receipt="CD" + "9" * 14)

    def status(receipt):
        return client.post("/withdraw/", {"receipt": receipt}).status_code

    assert [status(each) for each in ("", "\0", "short", "<b>" * 9)] == [400] * 4
    assert [status("AB" + digit * 14) for digit in "2345679"] == [400] * 5 + [429] * 2
    assert status("CD" + "9" * 14) == client.get(f"/r/{near.token}/withdraw").status_code == 200
    seconds[0] = 61
    assert status("AB" + "9" * 14) == 200


def test_a_follow_up_is_offered_too(study, client, admin_client):
    first = finisher(study, "ann")
    later = opened(*STEPS, slug="later", title="Week two", entry={"follow_up": {"of": "study"}})
    second, address = finisher(later, "ann"), f"/r/{first.token}/withdraw"
    asking = admin_client.get(reverse("admin:study_withdraw", args=[study.pk]), {"run": first.pk})
    assert "Week two" in asking.text
    assert "Week two" in client.get(address).text
    assert "Week two" in client.post(address, {"confirm": "yes"}).text
    assert stored(second).status == "completed"
    client.post(address, {"confirm": "yes", "everywhere": "on"})
    assert tables_with("mark-ann") == set()


def test_an_owner_finds_and_withdraws_them_and_gets_the_list(study):
    run, owner, editor = finisher(study, "ann"), researcher("owner"), researcher("editor")
    teams.set_member(study, owner, "owner", sees_ids=True)
    teams.set_member(study, editor, "editor", sees_ids=True)
    client = client_of(owner)
    confirm = reverse("admin:study_withdraw", args=[study.pk])
    listed = reverse("admin:study_withdrawn", args=[study.pk])
    for who in ("ann", run.pseudonym.lower(), in_groups(run.receipt)):
        assert client.post(confirm, {"who": who}).url == f"{confirm}?run={run.pk}"
    missing = client.post(confirm, {"who": "anne"}).text
    assert ("Nobody in the study" in missing, 'value="anne"' in missing) == (True, True)
    Person(study, "ann", recruiter="mturk")
    assert "several participants" in client.post(confirm, {"who": "ann"}).text

    body, elsewhere = {"run": run.pk, "confirm": "yes"}, Person(opened(slug="another")).run
    assert client_of(editor).post(confirm, body).status_code == 403
    assert client.post(confirm, body | {"run": elsewhere.pk}).status_code == 404
    assert f"{confirm}?run={run.pk}" in client.get(run_page(run)).text
    client.get(confirm, body)
    assert stored(run).status == "completed"
    assert client.post(confirm, body).url == run_page(run)
    rows = client_of(editor).get(listed).text.split()
    assert [row.split(",")[0] for row in rows] == ["participant", run.pseudonym]


@pytest.mark.django_db(transaction=True)
def test_the_command_asks_first(study, cli):
    run = finisher(study, "ann")
    assert cli("withdraw", "study", "ann").exit_code == 1
    assert "Nobody in the study" in cli("withdraw", "study", "anne", "--yes").stderr
    assert stored(run).status == "completed"
    assert "Erased the responses" in cli("withdraw", "study", "ann", "--yes").stdout
    assert tables_with("mark-ann") == set()
    assert "already" in cli("withdraw", "study", run.receipt).stdout
