"""Each check, on something that is really wrong."""

import os
import shutil
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from PIL import Image

from core import vault
from core.models import Job
from experiments.models import Study
from operations.backup.folder import NAME
from operations.doctor import background, backups, database, files, safety
from tests.operations.doctor.said import levels, said
from tests.support.database import draft, opened
from tests.support.jobs import echo
from tests.support.studies import advice

PUBLIC = "https://study.example.org"


def ago(**time):
    return timezone.now() - timedelta(**time)


def test_a_data_folder_that_cannot_be_made_or_is_open_to_all(settings, tmp_path):
    settings.HOME, settings.PUBLIC_URL = tmp_path / "home", PUBLIC
    assert "doesn't exist yet" in said(files.data_folder, "advice")
    settings.HOME.mkdir(mode=0o700)
    (key := settings.HOME / "secret-key").touch()
    key.chmod(0o644)
    assert levels(files.data_folder) == {"ok"}
    settings.HOME.chmod(0o755)
    assert "can read secret-key" in said(files.data_folder, "fault")
    settings.HOME = key / "below-a-file"
    assert "nothing can be stored" in said(files.data_folder, "fault")


def test_a_file_that_another_account_made(settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    (tmp_path / "media").mkdir(mode=0o500)
    if os.geteuid() == 0:  # whom no mode stops
        monkeypatch.setattr(os, "access", lambda path, _: bool(path.stat().st_mode & 0o200))
    assert f"can't change {tmp_path / 'media'}" in said(files.data_folder, "fault")


@pytest.mark.parametrize(("free", "level"), [(50e6, "fault"), (1e9, "advice"), (50e9, "ok")])
def test_a_filling_disk(monkeypatch, free, level):
    usage = shutil.disk_usage(".")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    assert levels(files.disk) == {level}


def test_too_few_open_files(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (1024, 1024))
    assert "only 1,024 files" in said(files.open_files, "advice")
    monkeypatch.setattr("resource.getrlimit", lambda _: (1024, -1))
    assert not levels(files.open_files)


@pytest.mark.django_db
def test_a_lost_image(cli, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    for colour in ("red", "blue"):
        Image.new("RGB", (4, 4), colour).save(tmp_path / f"{colour}.png")
    (tmp_path / "bank.csv").write_text(
        "question,A,B,answer,ai_answer,ai_confidence,image\n"
        "Red?,yes,no,A,A,0.9,red.png\nBlue?,yes,no,A,B,0.6,blue.png\n"
    )
    assert cli("bank", "import", tmp_path / "bank.csv", "--name", "colours").exit_code == 0
    study = opened(advice(bank="colours", trials=2))
    assert levels(files.images) == {"ok"}

    next(settings.MEDIA_ROOT.iterdir()).unlink()
    assert f"'{study.slug}' (open) lacks 1 image," in said(files.images, "fault")
    Study.objects.update(status="closed")
    assert levels(files.images) == {"advice"}


@pytest.mark.django_db
def test_tables_that_are_behind_or_ahead(settings):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("a_plug_in_that_was_removed", "0001_initial")
    assert levels(database.tables) == {"ok"}
    recorder.record_unapplied("sessions", "0001_initial")
    assert "1 update behind" in said(database.tables, "advice")
    settings.PUBLIC_URL = PUBLIC
    assert "1 update behind" in said(database.tables, "fault")
    settings.PUBLIC_URL = ""
    recorder.record_applied("core", "9999_later")
    assert "A newer relylab has changed this database (core.9999_later)" in said(
        database.tables, "fault"
    )


@pytest.mark.django_db
def test_stuck_and_failed_jobs(settings):
    settings.PUBLIC_URL = PUBLIC
    first, second = (Job.objects.filter(pk=echo.enqueue(n=n).pk) for n in range(2))
    assert levels(background.jobs) == {"ok"}
    Job.objects.update(created_at=ago(hours=1))
    assert "taken up 2 jobs" in said(background.jobs, "fault")
    first.update(status="running", leased_until=ago(hours=-1))
    assert levels(background.jobs) == {"ok"}

    Job.objects.update(status="failed", finished_at=ago(days=1), error="about A1B2")
    second.update(finished_at=ago(days=8))
    assert ": 1 × test.echo." in said(background.jobs, "advice")
    assert "A1B2" not in said(background.jobs, "advice")


@pytest.mark.parametrize("name", ["SECRET_KEY", "METRICS_TOKEN"])
@pytest.mark.parametrize("secret", ["changeme", "ab" * 30])
def test_a_weak_key(settings, name, secret):
    settings.PUBLIC_URL = PUBLIC
    assert levels(safety.keys) == {"ok"}
    setattr(settings, name, secret)
    assert "could be guessed" in said(safety.keys, "fault")
    assert secret not in said(safety.keys, "fault")


@pytest.mark.django_db
def test_a_changed_key(settings):
    study = draft()
    vault.keep(study, "Prolific token", "canary")
    assert levels(safety.stored_tokens) == {"ok"}
    settings.SECRET_KEY += "!"
    assert f"The Prolific token of '{study.slug}' can't" in said(safety.stored_tokens, "fault")


def test_debugging_is_a_fault_only_in_public(settings):
    settings.DEBUG = True
    assert levels(safety.debugging) == {"advice"}
    settings.PUBLIC_URL = PUBLIC
    assert levels(safety.debugging) == {"fault"}


@pytest.mark.django_db
def test_no_administrator_or_one_with_only_a_password(settings):
    settings.PUBLIC_URL = PUBLIC
    User.objects.create(username="gone", is_superuser=True, is_active=False)
    assert "`relylab admin`" in said(safety.administrator, "fault")
    assert not levels(safety.second_factor)
    User.objects.create(username="here", is_superuser=True)
    assert levels(safety.administrator) == {"ok"}
    assert "lets in 1 administrator." in said(safety.second_factor, "advice")


def test_djangos_warnings_and_errors(settings):
    assert levels(safety.djangos_checks) == {"ok"}
    settings.SECURE_CONTENT_TYPE_NOSNIFF = False
    settings.CSRF_TRUSTED_ORIGINS = ["no-scheme"]
    assert "security.W006" in said(safety.djangos_checks, "advice")
    assert "4_0.E001" in said(safety.djangos_checks, "fault")


@pytest.mark.django_db
def test_backups_that_are_off_impossible_or_late(settings, tmp_path):
    settings.PUBLIC_URL, settings.BACKUP_DIR = PUBLIC, None
    assert "RELYLAB_BACKUP_DIR" in said(backups.schedule, "advice")
    settings.BACKUP_DIR = tmp_path / "a-file"
    settings.BACKUP_DIR.touch()
    assert levels(backups.schedule) == {"fault"}

    settings.BACKUP_DIR, settings.BACKUP_EVERY = tmp_path, timedelta(days=1)
    assert levels(backups.schedule) == levels(backups.latest) == {"ok"}
    draft()
    assert levels(backups.latest) == {"advice"}
    Study.objects.update(created_at=ago(days=9))
    assert "No backup has been made" in said(backups.latest, "fault")
    (tmp_path / ago(days=3).strftime(NAME)).touch()
    assert "3 days ago" in said(backups.latest, "fault")
    (tmp_path / ago(hours=25).strftime(NAME)).touch()
    assert levels(backups.latest) == {"ok"}
