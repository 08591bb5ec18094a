"""The whole examination, from the command and from the admin."""

import json
import os
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest
from django.contrib.auth.models import User

from operations.doctor import examination
from operations.doctor.examination import Check, examine
from operations.doctor.findings import ok
from tests.support.site import COMMAND


def doctor(home, **variables):
    environment = os.environ | {"RELYLAB_HOME": str(home), "DATABASE_URL": ""} | variables
    done = subprocess.run(
        [COMMAND, "doctor", "--json"], env=environment, capture_output=True, text=True
    )
    assert done.stderr == ""
    return done.returncode, json.loads(done.stdout)


def checks_at(level, report):
    return [each["check"] for each in report["findings"] if each["level"] == level]


@pytest.mark.django_db(transaction=True)
def test_a_pilot_is_healthy_with_advice_until_something_breaks(cli, admin_user, settings):
    result = cli("doctor", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["healthy"]) == (0, True), report
    assert {"address", "backups"} <= {*checks_at("advice", report)}
    assert checks_at("skipped", report) == []
    assert all(each["remedy"] for each in report["findings"] if each["level"] != "ok")

    settings.REDIS_URL = "redis://:canary/password@127.0.0.1"
    result = cli("doctor")
    assert result.exit_code == 1
    assert "REDIS_URL can't be read" in result.stdout
    assert "1 fault to mend" in result.stdout
    assert "canary" not in result.output


def test_it_changes_nothing(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "relylab.sqlite3")) as empty:
        empty.execute("CREATE TABLE unrelated (text)")
    before = file.read_bytes()
    status, report = doctor(tmp_path)
    assert status == 0
    assert "tables" in checks_at("advice", report)
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_bytes() == before


def test_it_goes_on_past_malformed_settings_and_prints_no_secret(tmp_path):
    (tmp_path / "secret-key").write_text("canary-key")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        status, report = doctor(
            tmp_path,
            DATABASE_URL="postgres://relylab:canary/password@127.0.0.1/relylab",
            REDIS_URL=f"redis://:canary-password@127.0.0.1:{refusing.getsockname()[1]}",
            RELYLAB_URL="study example",
            RELYLAB_LOG_FORMAT="xml",
            RELYLAB_LOG_LEVEL="info",
        )
    assert (status, report["healthy"]) == (1, False)
    assert checks_at("fault", report) == ["settings"] * 3 + ["redis"]
    malformed = json.dumps(report["findings"][:3])
    assert all(name in malformed for name in ["DATABASE_URL", "RELYLAB_URL", "RELYLAB_LOG_FORMAT"])
    assert {"database", "tables", "workers", "site"} <= {*checks_at("skipped", report)}
    assert "keys" in checks_at("advice", report)  # so it is the stored key that was judged
    assert "canary" not in json.dumps(report)


def test_a_check_that_hangs_or_breaks_stops_no_other(monkeypatch):
    released = threading.Event()

    def hangs():
        released.wait()
        yield ok("Late.")

    def breaks():
        yield ok("So far.")
        raise OSError("no way to postgres://me:canary@host")

    monkeypatch.setattr(
        examination, "CHECKS", [Check("hangs", "", hangs), Check("breaks", "", breaks)]
    )
    outcomes = examine({})
    with monkeypatch.context() as hurried:
        hurried.setattr(examination, "SECONDS_FOR_A_CHECK", 0.01)
        _, hung = next(outcomes), next(outcomes)
    released.set()
    assert (hung.level, "no answer" in hung.findings[0].cause) == ("fault", True)
    assert [each.cause for each in next(outcomes).findings] == [
        "So far.",
        "This check could not finish (no way to postgres://…@host).",
    ]


@pytest.mark.django_db(transaction=True)
def test_the_page_is_for_administrators(client, admin_client):
    assert "No backups are scheduled" in admin_client.get("/admin/health/").text
    assert client.get("/admin/health/").status_code == 302
    client.force_login(User.objects.create(username="researcher", is_staff=True))
    assert client.get("/admin/health/").status_code == 403
