"""Approving submissions, and comparing the two sides."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.tables import study_table
from participants.models import FailedCheck
from participants.pay import comparing, review
from participants.pay.jobs import keep_up, update_ledger
from participants.prolific.models import Listing
from participants.quality import flags_of
from relylab.errors import UserError
from tests.participants.pay.people import (
    APPROVALS,
    BONUSES,
    approve,
    confirmation,
    finish,
    let_time_pass,
    listed,
    page,
    paying,
    states,
)
from tests.support.jobs import perform_all

pytestmark = pytest.mark.django_db


def update(study):
    update_ledger.enqueue(study, slug=study.slug, thorough=True)
    perform_all()


def there(api):
    return [each["status"] for each in api.submissions.values()]


def test_only_those_reviewed_are_approved_and_nobody_is_rejected(api, admin_client):
    study = listed(api, [0, 0, 0])
    flagged, _, returned = study.runs.order_by("pk")
    study.runs.update(seq=1)
    FailedCheck.objects.create(run=flagged, step="main", kind="every_try")
    list(api.submissions.values())[2]["status"] = "RETURNED"
    [stopped] = finish(study, [0], "prolific", ending="screened_out")
    api.add_submission(study.listing.prolific_id, participant_id=stopped.recruiter_id)
    update(study)

    address = page(study, "review", APPROVALS._asdict())
    shown = admin_client.get(address).text
    [flag] = flags_of([flagged])[flagged.pk]
    for text in ["£3.00 for 2 people", flag, "On Prolific: returned", "Did not finish here"]:
        assert text in shown
    admin_client.post(address, confirmation(admin_client, address))
    perform_all()
    assert states(study) == ["sent", "sent", "owed", "owed"]
    api.settle()
    update(study)
    assert there(api) == ["APPROVED", "APPROVED", "RETURNED", "AWAITING REVIEW"]
    assert states(study) == ["confirmed", "confirmed", "owed", "owed"]

    list(api.submissions.values())[3]["status"] = "RETURNED"
    update(study)
    assert (states(study, run=returned), states(study, run=stopped)) == (["owed"], ["written_off"])
    assert not api.paid


def test_an_approval_that_failed_is_owed_again(api):  # F17
    study = listed(api, [0])
    api.fail("bulk_approve", "400", "500", "500", "500")
    approve(study, APPROVALS)
    perform_all()
    assert states(study) == ["owed"]
    approve(study, APPROVALS)
    update(study)
    assert states(study) == ["unknown"]
    let_time_pass()
    keep_up()
    perform_all()
    assert (states(study), there(api)) == (["owed"], ["AWAITING REVIEW"])


def test_base_pay_follows_prolifics_reward_and_its_own_approvals(api):
    study = listed(api, [0, 0])
    approve(study, APPROVALS)
    api.studies[study.listing.prolific_id]["reward"] = 175
    Listing.objects.update(reward=175)
    next(iter(api.submissions.values()))["status"] = "APPROVED"
    update(study)
    assert "bulk_approve" not in api.calls  # it would have cost more than was reviewed
    base = study.pay_entries.filter(kind="base").order_by("run")
    assert list(base.values_list("amount", "state")) == [(175, "confirmed"), (175, "owed")]


def test_the_sides_are_compared_by_the_sync(api, admin_client):
    study = listed(api, [0, 0])
    list(api.submissions.values())[1]["status"] = "TIMED-OUT"
    finish(study, [0], "prolific")
    api.add_submission(study.listing.prolific_id, participant_id="stranger")
    api.add_submission(study.listing.prolific_id, "RETURNED")
    update(study)
    found = admin_client.get(page(study, "compare")).context["found"]
    assert found.agreed == 1
    assert [each[1:] for each in found.only_here.shown + found.only_there.shown] == [
        ("person-1", "Completed", "Timed out"),
        ("person-2", "Completed", "No submission"),
        ("stranger", "Never started", "Awaiting review"),
    ]


def test_the_sides_are_compared_by_a_file(admin_client):
    study = paying()
    finish(study, [0, 0], "mturk")
    finish(study, [0], "mturk", ending="")
    table = "HITId\tWorkerId\nh\tPERSON-0\nh\tperson-2\nh\t<b>\n".encode("utf-16")
    reply = admin_client.post(page(study, "compare"), {"file": SimpleUploadedFile("a.csv", table)})
    found = reply.context["found"]
    assert [each[1:3] for each in found.only_here.shown + found.only_there.shown] == [
        ("person-1", "Completed"),
        ("person-2", "Not finished"),
        ("<b>", "Never started"),
    ]
    assert "&lt;b&gt;" in reply.text


@pytest.mark.parametrize("text", ["a\r\n\r\n b \n", "a, b", "Status;Participant id\nx;a\ny;b\nz"])
def test_ids_are_read_as_people_paste_them(text):
    assert comparing.read_ids(text) == ["a", "b"]


@pytest.mark.parametrize("text", ["", " \n", "who,when\na,today"])
def test_a_list_that_is_unclear_is_refused(text):
    with pytest.raises(UserError, match="Paste"):
        comparing.read_ids(text)


@pytest.mark.parametrize(
    "content",
    [
        "Export of 1 May\r\n\r\nStatus;Participant id\r\nOK;007\r\nOK;é\r\n".encode("cp1252"),
        "007\né\n".encode("utf-16"),
    ],
)
def test_a_file_of_ids_is_read_as_people_save_it(content):
    assert comparing.ids_in_file("list.csv", content) == ["007", "é"]


def test_someone_who_returned_their_submission_is_marked_and_gets_no_bonus_unless_ticked(api):
    study = listed(api, [1, 1])
    list(api.submissions.values())[1]["status"] = "RETURNED"
    update(study)

    lines = review.lines(study, BONUSES)

    assert [(line.usual, line.given_up) for line in lines] == [(True, ""), (False, "returned")]
    rows = study_table(study, "participants", "live").rows
    assert [row["submission_returned"] for row in rows] == [False, True]
