"""The metrics, as Prometheus's own parser reads them."""

import math
from collections import defaultdict
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from core import meters
from core.models import Job
from operations.backup.folder import NAME
from participants.models import Run
from tests.support.database import Person, opened
from tests.support.jobs import echo

pytestmark = pytest.mark.django_db

TOKEN = "a-token-for-the-scraper"


@pytest.fixture
def scraper(settings):
    settings.METRICS_TOKEN = TOKEN
    return Client(headers={"Authorization": f"Bearer {TOKEN}"})


def read(client):
    """Each sample's value, by its name and then its labels' values."""
    response = client.get("/metrics")
    assert response["Content-Type"].startswith("text/plain; version=0.0.4")
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }


def test_who_may_read_them(client, admin_client, scraper, settings):
    def status(header):
        return client.get("/metrics", headers={"Authorization": header}).status_code

    assert admin_client.get("/metrics").status_code == status(f"Bearer {TOKEN}") == 200
    assert {status(each) for each in ["", "Bearer ", "Bearer é", f"Basic {TOKEN}"]} == {401}
    assert client.get("/metrics", {"token": TOKEN}).status_code == 401
    settings.METRICS_TOKEN = ""
    assert {status(each) for each in ["", "Bearer", "Bearer "]} == {401}
    client.force_login(User.objects.create(username="researcher", is_staff=True))
    assert status("") == 403


def test_runs_and_jobs_are_counted_and_never_named(scraper, django_assert_max_num_queries):
    study = opened(slug="canary-study")
    runs = [Person(study, f"canary-{number}").run for number in range(4)]
    Run.objects.filter(pk=runs[0].pk).update(ending="completed")
    Run.objects.filter(pk=runs[1].pk).update(expires_at=timezone.now())
    jobs = [echo.enqueue(study, n=number) for number in range(3)]
    Job.objects.filter(pk=jobs[0].pk).update(status="failed", created_at="2000-01-01T00:00Z")
    Job.objects.filter(pk=jobs[1].pk).update(created_at=timezone.now() - timedelta(days=1))

    with django_assert_max_num_queries(4):
        found = read(scraper)
    assert [found["relylab_active_runs", each] for each in ("live", "preview")] == [2, 0]
    assert [found["relylab_jobs", each] for each in ("waiting", "failed", "done")] == [2, 1, 0]
    assert 86_400 <= found["relylab_job_wait_seconds",] < 2 * 86_400
    assert found["relylab_database_up",] == 1
    assert (("relylab_database_connections",) in found) == (connection.vendor == "postgresql")
    assert found["process_resident_memory_bytes",] > 10e6
    assert "canary" not in scraper.get("/metrics").text


def test_latency_is_a_cumulative_histogram(scraper, monkeypatch):
    monkeypatch.setattr(meters, "_meters", defaultdict(meters.Meter))
    for seconds in (0.01, 0.02, 60):
        meters.observe("act", 200, seconds)
    meters.observe("act", 503, 0)
    found, name = read(scraper), "relylab_request_duration_seconds"
    bounds = ["0.005", "0.01", "0.025", "10.0", "+Inf"]
    assert [found[f"{name}_bucket", "act", "200", each] for each in bounds] == [0, 1, 2, 2, 3]
    assert found[f"{name}_sum", "act", "200"] == pytest.approx(60.03)
    assert [found[f"{name}_count", "act", each] for each in ("200", "503")] == [3, 1]


def test_the_last_backups_age(scraper, settings, tmp_path):
    assert ("relylab_backup_age_seconds",) not in read(scraper)
    settings.BACKUP_DIR = tmp_path
    assert read(scraper)["relylab_backup_age_seconds",] == math.inf
    (tmp_path / (timezone.now() - timedelta(days=1)).strftime(NAME)).touch()
    assert 86_400 <= read(scraper)["relylab_backup_age_seconds",] < 2 * 86_400


def test_the_rest_is_served_while_the_database_is_down(scraper):
    def down(*query):
        raise OperationalError

    with connection.execute_wrapper(down):
        found = read(scraper)
    assert found["relylab_database_up",] == 0
    assert found["relylab_disk_free_bytes", "data"] > 0
