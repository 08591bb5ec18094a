from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from core import teams
from core.models import Job
from experiments.studies import close_study
from participants import hints
from participants.arrivals import Refused
from participants.models import Run
from participants.places import places_held
from participants.prolific import jobs, oddities
from participants.prolific.models import Listing, Submission, client_for
from participants.prolific.sync import refresh, store, sync
from participants.rights.forgetting import forget_ids
from tests.participants.prolific.support import Desk, arrive, finish
from tests.support.jobs import perform_all
from tests.support.teams import researcher
from tests.walk.test_walk import snapshot


def flagged():
    listing = Listing.objects.get()
    return {
        key: list(oddities.runs_with(listing, kind)) for key, kind, _ in oddities.counted(listing)
    }


def test_a_sync_copies_every_page_through_faults(desk, study, listed, prolific):
    prolific.largest_page = 2
    people = [prolific.add_submission(listed, code="ABC") for _ in range(5)]
    run = arrive(study, people[4]).run
    prolific.fail("list_submissions", "ok", "429", "500", "drop")
    for _ in range(2):
        assert "Prolific has 5 submissions" in desk.post("sync")
    assert Submission.objects.count() == 5
    stored = Submission.objects.get(run=run)
    assert (stored.prolific_id, stored.entered_code) == (people[4]["id"], "ABC")
    assert stored.completed_at.isoformat().replace("+00:00", "Z") == people[4]["completed_at"]


def test_a_list_without_bonuses_leaves_those_that_are_known(study, listed, prolific):
    person = prolific.add_submission(listed, bonus_payments=[150, 20])
    refresh(study, person["id"])
    sync(study)
    assert Submission.objects.get().bonus_payments == [150, 20]


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_giving_up_frees_the_place_at_once(  # F15
    study, listed, prolific, status, django_capture_on_commit_callbacks
):
    first, second, third = (prolific.add_submission(listed, "ACTIVE") for _ in range(3))
    arrive(study, first), arrive(study, second)
    sync(study)
    with pytest.raises(Refused):
        arrive(study, third)
    first["status"] = status
    hints._changed.clear()
    with django_capture_on_commit_callbacks(execute=True):
        sync(study)
    assert hints._changed == {(study.pk, "live")}
    arrive(study, third)


def test_someone_who_timed_out_may_finish_and_counts_once_prolific_says_so(  # F15
    study, listed, prolific
):
    def holders():
        return places_held(study, "live", timezone.now())

    submission = prolific.add_submission(listed, "TIMED-OUT")
    person = arrive(study, submission)
    sync(study)
    finish(person)
    assert (person.run.ending, person.run.late) == ("completed", True)
    assert person.screen["code"]
    assert (holders(), flagged()) == ({}, {"late": [person.run]})

    submission["status"] = "AWAITING REVIEW"
    sync(study)
    assert (holders(), flagged()) == ({person.run.condition: 1}, {})


def test_a_second_submission_that_stands_counts_before_a_returned_one(study, listed, prolific):
    first = prolific.add_submission(listed, "RETURNED")
    arrive(study, first)
    sync(study)
    second = prolific.add_submission(listed, participant_id=first["participant_id"])
    sync(study)
    assert Run.objects.get().submission.prolific_id == second["id"]
    assert (Run.objects.get().released, flagged()) == (False, {})


def test_an_older_answer_never_undoes_a_newer_one(study, listed, prolific):
    submission = prolific.add_submission(listed, "ACTIVE")
    arrive(study, submission)
    asked_at, slow_page = timezone.now(), client_for(study).submissions(listed)
    submission["status"] = "RETURNED"
    refresh(study, submission["id"])
    store(Listing.objects.get(), slow_page, asked_at)
    assert Run.objects.get().released


def test_runs_that_match_no_submission_are_flagged(desk, study, listed, prolific):
    real, other = prolific.add_submission(listed), prolific.add_submission(listed, "RETURNED")
    returned = finish(arrive(study, other)).run
    sync(study)
    edited = arrive(study, real, session=other["id"]).run
    invented = arrive(study, {"participant_id": "invented", "id": real["id"]}).run
    assert flagged() == {"returned": [returned]}  # the others haven't been looked for
    sync(study)
    assert flagged() == {"unknown": [invented], "session": [edited], "returned": [returned]}
    page = desk.get("submissions", show="unknown")
    assert (invented.pseudonym in page, edited.pseudonym in page) == (True, False)
    its_page = reverse("admin:participants_run_change", args=[edited.pk])
    assert "Another SESSION_ID" in desk.client.get(its_page).text


def test_ids_are_only_for_those_who_may_see_them(desk, study, listed, prolific):
    submission = prolific.add_submission(listed, code="SECRET-CODE")
    run = arrive(study, submission).run
    sync(study)
    teams.set_member(study, user := researcher("viewer"), "viewer")
    its_page = reverse("admin:participants_run_change", args=[run.pk])
    for reader, shown in [(desk, True), (Desk(study, user), False)]:
        pages = reader.get("submissions") + reader.client.get(its_page).text
        for key in ("id", "participant_id", "code"):
            assert (submission[key] in pages) == shown


def test_queries_do_not_grow_with_submissions(desk, study, listed, prolific):
    def queries(more):
        for _ in range(more):
            arrive(study, prolific.add_submission(listed, "RETURNED"))
            sync(study)
        with CaptureQueriesContext(connection) as captured:
            sync(study), desk.get(), desk.get("submissions")
        return len(captured)

    assert queries(1) == queries(5)


def test_a_sync_does_not_bring_back_forgotten_ids(study, listed, prolific):
    synced, absent = (
        prolific.add_submission(listed, code="OWN-CODE"),
        prolific.add_submission(listed),
    )
    runs = [finish(arrive(study, synced)).run]
    sync(study)
    unsynced = prolific.add_submission(listed)
    runs.append(finish(arrive(study, unsynced)).run)

    def forget(run):
        forget_ids(study, Run.objects.filter(pk=run.pk).exclude(recruiter_id=""), by=None)
        sync(study)
        everything = str(snapshot())
        return [
            each
            for each in (synced, unsynced, absent)
            if each["id"] in everything or each["participant_id"] in everything
        ]

    assert forget(runs[1]) == [synced, absent]
    close_study(study)
    assert forget(runs[0]) == []
    kept = Submission.objects.get(run=runs[0])
    assert (kept.status, kept.entered_code, kept.started_at) == ("AWAITING REVIEW", "", None)
    assert flagged() == {}


def test_forgetting_one_person_spares_a_run_that_no_sync_has_matched_yet(study, listed, prolific):
    leaving, staying = (prolific.add_submission(listed) for _ in range(2))
    sync(study)
    arrive(study, leaving), arrive(study, staying)
    close_study(study)
    forget_ids(study, Run.objects.filter(recruiter_id=leaving["participant_id"]), by=None)
    sync(study)
    assert Submission.objects.exclude(run=None).get().prolific_id == staying["id"]


@pytest.mark.parametrize(
    ("status", "inside", "minutes", "due"),
    [
        ("ACTIVE", False, 1, False),
        ("ACTIVE", False, 3, True),
        ("UNPUBLISHED", False, 3, True),
        ("PAUSED", False, 3, False),
        ("PAUSED", False, 31, True),
        ("COMPLETED", True, 3, True),
        ("COMPLETED", False, 999, False),
    ],
)
def test_when_a_sync_is_due(study, listed, prolific, status, inside, minutes, due):
    prolific.add_submission(listed, "ACTIVE" if inside else "APPROVED")
    sync(study)
    Listing.objects.update(status=status, tried_at=timezone.now() - timedelta(minutes=minutes))
    jobs.sync_what_is_due()
    assert Job.objects.filter(kind="prolific_sync").exists() == due


def test_a_failed_sync_is_shown_and_not_hammered(desk, listed, prolific):
    token, prolific.token = prolific.token, "another"
    jobs.sync_what_is_due()
    perform_all()
    assert "The last sync failed. Prolific doesn't accept the token." in desk.get()
    Listing.objects.update(tried_at=timezone.now() - timedelta(minutes=3))
    jobs.sync_what_is_due()
    assert not Job.objects.unfinished().exists()
    prolific.token = token
    assert "The last sync failed" not in desk.post("sync")
