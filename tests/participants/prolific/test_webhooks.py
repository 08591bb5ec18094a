import time
from urllib.parse import urlsplit

import pytest
from django.test import Client

from core.models import Job
from participants.models import Run
from participants.prolific import jobs, webhooks
from participants.prolific.models import Delivery, Listing, Submission
from participants.rights.forgetting import forget_ids
from tests.participants.prolific.support import arrive
from tests.support.jobs import perform_all
from tests.walk.test_walk import snapshot

CHANGE = "submission.status.change"
SIGNATURE, TIMESTAMP = "X-Prolific-Request-Signature", "X-Prolific-Request-Timestamp"


@pytest.fixture
def returned(desk, study, listed, prolific):
    """Someone who has returned the study, of which this site hasn't heard. Webhooks are on."""
    desk.post("webhooks", workspace=prolific.workspace)
    submission = prolific.add_submission(listed, "RETURNED")
    arrive(study, submission)
    prolific.calls.clear()
    return submission


def deliver(address, body, headers):
    client, path = Client(enforce_csrf_checks=True), urlsplit(address).path
    return client.post(path, body, "application/json", headers=headers).status_code


def test_the_signature_is_over_the_raw_bytes():
    headers = {SIGNATURE: "1KA5kXz9h5/Tao0Q/+xGRZC8JTeq/LXjx/ZKntI1KZM=", TIMESTAMP: "1700000000"}
    assert webhooks.is_authentic("s3cret", headers, b'{"a": 1}', now=1700000010)
    assert not webhooks.is_authentic("s3cret", headers, b'{"a":1}', now=1700000010)


def test_a_webhook_is_answered_first_and_then_frees_the_place_once(prolific, returned):  # F15
    [delivery] = prolific.deliveries(CHANGE, returned["id"])
    assert deliver(*delivery) == 200
    assert prolific.calls == []
    perform_all()
    assert Run.objects.get().released
    assert deliver(*delivery) == 200
    perform_all()
    assert prolific.calls == ["get_submission"]


def test_forged_and_stale_webhooks_are_refused(prolific, returned):
    [(address, body, headers)] = prolific.deliveries(CHANGE, returned["id"])
    bad = [
        (address, body + b" ", headers),
        (address, body, {}),
        (address, body, headers | {SIGNATURE: ""}),
        (address, body, headers | {SIGNATURE: "é"}),
        (address, body, headers | {TIMESTAMP: "nan"}),
        (address, body, headers | {TIMESTAMP: str(int(headers[TIMESTAMP]) + 1)}),
        *prolific.deliveries(CHANGE, returned["id"], at=time.time() - 600),
        *prolific.deliveries(CHANGE, returned["id"], at=time.time() + 600),
    ]
    prolific.secret = "a guess"
    bad += prolific.deliveries(CHANGE, returned["id"])
    before = snapshot()
    assert [deliver(*each) for each in bad] == [403] * 9
    assert deliver(address, b" " * 70_000, headers) == 413
    assert deliver("/hooks/prolific/nobody/", body, headers) == 404
    assert snapshot() == before


def test_the_payload_is_not_believed(prolific, returned):
    returned["status"] = "ACTIVE"
    elsewhere = prolific.add_submission(
        prolific.add_study(), "RETURNED", participant_id=returned["participant_id"]
    )
    for resource in (returned["id"], elsewhere["id"], "unheard-of"):
        deliver(*prolific.deliveries(CHANGE, resource, status="RETURNED")[0])
    perform_all()
    assert not Run.objects.get().released
    assert Submission.objects.get().status == "ACTIVE"
    assert elsewhere["id"] not in str(snapshot())


@pytest.mark.parametrize("resource", [None, "../studies", 5])
def test_a_payload_that_names_no_submission_leads_to_a_whole_sync(prolific, returned, resource):
    assert deliver(*prolific.deliveries(CHANGE, resource)[0]) == 200
    perform_all()
    assert Run.objects.get().released


def test_a_change_to_the_study_is_fetched(prolific, listed, returned):
    prolific.studies[listed]["status"] = "PAUSED"
    deliver(*prolific.deliveries("study.status.change", listed)[0])
    perform_all()
    assert Listing.objects.get().status == "PAUSED"


def test_a_delivery_that_its_job_missed_is_picked_up(prolific, returned):
    deliver(*prolific.deliveries(CHANGE, returned["id"])[0])
    Job.objects.update(status="done")
    Listing.objects.update(tried_at=Delivery.objects.get().received_at)
    jobs.sync_what_is_due()
    perform_all()
    assert Run.objects.get().released


def test_a_pending_delivery_loses_a_forgotten_id(study, prolific, returned):
    deliver(*prolific.deliveries(CHANGE, returned["id"])[0])
    forget_ids(study, Run.objects.exclude(recruiter_id=""), by=None)
    assert returned["id"] not in str(snapshot())


def test_setting_up_keeps_the_workspaces_secret_and_is_safe_to_repeat(desk, listed, prolific):
    prolific.secret = "used-by-others"
    theirs = {
        "id": "x",
        "event_type": CHANGE,
        "target_url": "https://example.org/",
        "is_enabled": 1,
    }
    prolific.subscriptions["x"] = theirs
    prolific.fail("subscribe", "drop")
    assert "could not be finished" in desk.post("webhooks", workspace=prolific.workspace)
    for _ in range(2):
        assert "Webhooks: on" in desk.post("webhooks", workspace=prolific.workspace)
    assert prolific.secret == "used-by-others"
    assert "used-by-others" not in str(snapshot())
    assert [each["is_enabled"] for each in prolific.subscriptions.values()] == [True] * 3

    delivery = prolific.deliveries(CHANGE, "any")[-1]
    assert deliver(*delivery) == 200
    assert "Webhooks: off" in desk.post("webhooks", do="off")
    assert (prolific.subscriptions, deliver(*delivery)) == ({"x": theirs}, 404)


def test_a_secret_that_prolific_hides_is_asked_for(desk, listed, prolific):
    prolific.secret = "hidden"
    prolific.list_secrets = lambda query: (200, {"results": [{"id": "1"}]})
    assert "It was left alone" in desk.post("webhooks", workspace=prolific.workspace)
    desk.post("webhooks", workspace=prolific.workspace, secret="hidden")
    assert prolific.secret == "hidden"
    assert deliver(*prolific.deliveries(CHANGE, "any")[0]) == 200


def test_a_private_site_is_told_why_it_can_have_none(desk, listed, prolific, settings):
    settings.PUBLIC_URL = ""
    assert "public HTTPS" in desk.post("webhooks", workspace=prolific.workspace)
    assert prolific.calls == []
