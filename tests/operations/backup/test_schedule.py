import os
import runpy
from datetime import timedelta

import pytest
from django.utils import timezone

from core.models import Job
from operations import jobs
from operations.backup import latest, schedule
from participants.rights.models import Retention
from participants.rights.withdrawing import withdraw
from relylab.errors import UserError
from tests.conftest import ROOT
from tests.operations.backup.sites import in_one_line, lose_everything
from tests.participants.rights.people import STEPS, finisher, stored
from tests.support.database import Person, opened
from tests.support.jobs import perform_all


@pytest.fixture
def folder(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"
    settings.BACKUP_EVERY, settings.BACKUP_KEEP = timedelta(hours=24), timedelta(days=14)
    settings.BACKUP_DIR.mkdir()
    return settings.BACKUP_DIR


def name_at(days_ago):
    return f"relylab-scheduled-{timezone.now() - timedelta(days_ago):%Y%m%dT%H%M%S}Z.zip"


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def test_one_is_made_however_many_servers_ask_and_only_its_own_files_expire(folder, settings):
    old, killed = name_at(14.1), f".{name_at(3)}.0123abcd.partial"
    staying = {name_at(13.9), name_at(-300), f"{old}.keep", f"copy of {old}", "mine.zip"}
    for name in (old, killed, *staying):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    staying.add(under_way := f".{name_at(0)}.0123abcd.partial")
    (folder / under_way).touch()

    jobs.keep_backups()  # an empty site may be about to be restored from these
    assert not Job.objects.exists()
    opened()
    for _ in range(2):
        jobs.keep_backups()
    assert names_in(folder) == {old, killed, *staying}

    began = timezone.now().replace(microsecond=0)
    perform_all()
    jobs.keep_backups()
    assert names_in(folder) == {Job.objects.get().result["file"], *staying}
    assert began <= latest() <= timezone.now()
    assert not schedule.is_due(latest() + timedelta(hours=23))
    assert schedule.is_due(latest() + timedelta(hours=24))

    settings.BACKUP_DIR = None
    assert (latest(), schedule.is_due(timezone.now())) == (None, False)


def test_one_that_would_fill_the_disk_gives_up_and_is_tried_later(folder, monkeypatch):
    monkeypatch.setattr(schedule, "LEAVE_FREE", 10**18)
    opened()
    for _ in range(2):
        jobs.keep_backups()
        perform_all()
    assert "nearly full" in Job.objects.get().error
    assert names_in(folder) == set()

    Job.objects.update(finished_at=timezone.now() - timedelta(minutes=16))
    jobs.keep_backups()
    assert Job.objects.unfinished().exists()


def test_someone_who_withdrew_after_a_scheduled_backup_stays_withdrawn(folder, cli, settings):
    study = opened(*STEPS)
    ann, bob = finisher(study, "ann"), finisher(study, "bob")
    jobs.keep_backups()
    perform_all()
    [backup] = folder.glob("*.zip")
    for run in (ann, later := Person(study, "later").run):
        withdraw(run, by=None)
    jobs.note_withdrawals()

    lose_everything()
    settings.BACKUP_DIR = None
    assert "and erased again: 1." in in_one_line(cli("restore", backup).stdout)
    assert (stored(ann).status, stored(bob).status) == ("withdrawn", "completed")

    # The restored site has never heard of the later one, whom a newer backup might hold.
    settings.BACKUP_DIR = folder
    cli("withdraw", "study", "bob", "--yes")
    listed = (folder / "relylab-withdrawn.csv").read_text()
    assert all(run.pseudonym in listed for run in (ann, bob, later))


def test_participants_are_promised_no_less_time_than_backups_last(folder, client, settings):
    run = Person(opened()).run
    Retention.objects.create(study=run.study, copy_days=7)
    assert "this many days: 14." in client.get(f"/r/{run.token}/withdraw").text
    settings.BACKUP_DIR = None
    assert "this many days: 7." in client.get(f"/r/{run.token}/withdraw").text


def test_wrong_settings_are_named(monkeypatch):
    monkeypatch.setenv("RELYLAB_BACKUP_DIR", "backups")
    for hours, said in [
        ("daily", "whole number"),
        ("0", "whole number"),
        ("999", "before the next"),
    ]:
        monkeypatch.setenv("RELYLAB_BACKUP_EVERY_HOURS", hours)
        with pytest.raises(UserError, match=said):
            runpy.run_path(ROOT / "config" / "settings" / "backups.py")
