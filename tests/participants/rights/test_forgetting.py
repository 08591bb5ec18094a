"""Removing recruiters' IDs, and clearing the database's files."""

import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from core import audit
from core.models import Job
from participants.models import Run
from participants.pay.ledger import enter_finished
from participants.recruiters.models import Credit
from participants.rights import jobs, scrubbing
from participants.rights.models import Residue, Retention, Withdrawal
from participants.rights.withdrawing import withdraw
from tests.participants.rights.people import STEPS, finisher, stored
from tests.participants.rights.searching import files_with, tables_with
from tests.support.database import Person, opened
from tests.support.jobs import perform_all

pytestmark = pytest.mark.django_db(transaction=True)  # as VACUUM needs

BONUS = {"cents_per_point": 1, "currency": "GBP"}


def ago(days):
    return timezone.now() - timedelta(days=days)


def seen(run, days):
    Run.objects.filter(pk=run.pk).update(last_seen_at=ago(days))
    return run


def ids(study):
    return list(study.runs.order_by("pk").values_list("recruiter_id", flat=True))


def follow_the_schedule():
    jobs.remove_ids_that_are_due()
    perform_all()


def owing(study, run):
    enter_finished(study)
    entries = study.pay_entries.filter(run=run)
    assert entries.update(amount=50, state="owed")
    return entries


def test_ids_go_on_schedule_only_once_it_is_set(admin_client, client):
    study = opened(*STEPS)
    old = finisher(study, "id-old", params={"SESSION_ID": "id-old-session"})
    seen(old, 31), seen(finisher(study, "id-also"), 31), seen(finisher(study, "id-new"), 29)
    follow_the_schedule()
    assert ids(study) == ["id-old", "id-also", "id-new"]

    address = reverse("admin:study_retention", args=[study.pk])
    refused = admin_client.post(address, {"id_days": "0", "copy_days": "77", "save": "yes"}).text
    assert ("greater than or equal to 1" in refused, 'value="77"' in refused) == (True, True)
    admin_client.post(address, {"id_days": "30", "save": "yes"})
    follow_the_schedule()
    assert ids(study) == ["", "", "id-new"]
    assert tables_with('"id-old') == tables_with(old.code) == set()
    assert (old.trials.count(), stored(old).status) == (2, "completed")
    deed = audit.history(study).first()
    assert (deed.who, deed.text) == (
        "the schedule",
        "Removed the recruiter's ID of 2 participants.",
    )

    assert client.post("/s/study/start?participant=id-old").status_code == 403
    assert client.post("/s/study/start?participant=id-fresh").status_code == 303
    assert client.get(f"/r/{old.token}/state").status_code == 200
    client.post("/withdraw/", {"receipt": old.receipt, "confirm": "yes"})
    assert stored(old).status == "withdrawn"


def test_removing_now_spares_those_under_way_or_unpaid(admin_client):
    study = opened(*STEPS, bonus=BONUS)
    finisher(study, "settled")
    unpaid, uncredited = finisher(study, "unpaid"), finisher(study, "uncredited")
    owing(study, unpaid)
    study.pay_entries.exclude(run=unpaid).update(state="confirmed")
    Credit.objects.create(run=uncredited, next_try_at=ago(-1))
    Person(study, "active"), Person(study, "paused", ago(0.5)), Person(study, "gone", ago(2))
    Job.objects.all().delete()

    address = reverse("admin:study_remove_ids", args=[study.pk])
    asking = admin_client.get(address).text
    assert ("IDs of 2 participants" in asking, "4 will stay" in asking) == (True, True)
    admin_client.post(address, {"confirm": "yes"})
    perform_all()
    assert ids(study) == ["", "unpaid", "uncredited", "active", "paused", ""]
    assert audit.history(study).first().who == "admin"
    tab = admin_client.get(reverse("admin:study_participants", args=[study.pk])).text
    assert "4 IDs are stored, and 2 have been removed" in tab


def test_a_withdrawn_id_goes_as_soon_as_payment_is_done_with_it(client):
    study = opened(*STEPS, bonus=BONUS)
    owed = finisher(study, "owed")
    entries = owing(study, owed)
    withdraw(owed, by=None), withdraw(Person(study, "unfinished").run, by=None)
    assert ids(study) == ["owed", ""]
    assert client.post("/s/study/start?participant=unfinished").status_code == 403
    follow_the_schedule()
    assert (ids(study), entries.get().amount) == (["owed", ""], 50)
    entries.update(state="confirmed")
    follow_the_schedule()
    assert ids(study) == ["", ""]


def test_one_who_may_be_paid_by_hand_keeps_their_id_for_thirty_days():
    study = opened(*STEPS)
    Retention.objects.create(study=study, id_days=1)
    withdraw(seen(finisher(study, "ann"), 5), by=None)
    for days, expected in [(29, "ann"), (31, "")]:
        Withdrawal.objects.update(at=ago(days))
        follow_the_schedule()
        assert ids(study) == [expected]


def test_a_scrub_is_taken_up_after_a_crash_and_retried_until_the_files_are_clean(monkeypatch):
    study = opened(*STEPS)
    run, _ = finisher(study, "ann"), finisher(study, "bob")
    if connection.vendor == "sqlite":
        file = Path(connection.settings_dict["NAME"])
        monkeypatch.setattr(scrubbing, "WAIT_FOR_READERS_MS", 1)
        with closing(sqlite3.connect(file, isolation_level=None)) as other:
            # As an earlier version would have left an old report, in free pages.
            other.executescript("PRAGMA secure_delete=OFF; CREATE TABLE old (report)")
            other.execute("INSERT INTO old VALUES (?)", ["mark-ann " * 50_000])
            other.executescript("DROP TABLE old; PRAGMA wal_checkpoint(TRUNCATE); BEGIN")
            other.execute("SELECT count(*) FROM participants_event").fetchall()
            withdraw(run, by=None)
            perform_all()
            assert files_with(file.parent, "mark-ann")
    else:
        withdraw(run, by=None)
    assert Residue.objects.exists()

    Job.objects.all().delete()
    jobs.scrub_what_is_left()
    perform_all()
    assert not Residue.objects.exists()
    if connection.vendor == "sqlite":
        assert files_with(file.parent, "mark-ann") == set()
        assert files_with(file.parent, "mark-bob") == {file.name}


def test_a_large_sqlite_file_waits_for_a_quiet_moment_but_not_for_ever(monkeypatch):
    study = opened(*STEPS)
    withdraw(Person(study, "ann").run, by=None)
    answering = Person(study, "bob").run
    assert scrubbing.is_due()
    monkeypatch.setattr(scrubbing, "QUICK_BYTES", 0)
    assert scrubbing.is_due() == (connection.vendor != "sqlite")
    seen(answering, 0.01)
    assert scrubbing.is_due()
    seen(answering, 0)
    Residue.objects.update(since=ago(0.3))
    assert scrubbing.is_due()
