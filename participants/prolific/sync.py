"""Copy what Prolific knows of a study, and free the places of those who have given up."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from experiments.models import Study
from experiments.studies import lock
from participants.hints import hint
from participants.models import Run, RunQuerySet, Source
from participants.prolific.client import Client
from participants.prolific.models import Forgotten, Listing, Submission, client_for
from participants.prolific.replies import RemoteStudy, RemoteSubmission
from relylab.errors import UserError

COPIED = {"participant_id", "status", "entered_code", "started_at", "completed_at"}


def listing_of(study: Study) -> Listing:
    if listing := Listing.objects.filter(study=study).first():
        return listing
    raise UserError("This study isn't connected to one on Prolific. See its Recruit tab.")


def runs_from_prolific(study_id: int) -> RunQuerySet:
    return Run.objects.filter(study=study_id, source=Source.LIVE, recruiter="prolific")


def sync(study: Study, progress: Callable[[int], None] = lambda seen: None) -> int:
    """Fetch the listing and every submission, and return how many there are."""
    listing, client = listing_of(study), client_for(study)
    began = asked_at = timezone.now()
    refresh_listing(listing, client)
    seen = 0
    for page in client.submission_pages(listing.prolific_id):
        store(listing, page, asked_at)
        seen += len(page)
        progress(seen)
        asked_at = timezone.now()
    Listing.objects.filter(pk=listing.pk).update(synced_at=began, problem="")
    return seen


def refresh(study: Study, submission_id: str) -> RemoteSubmission:
    """Fetch one submission with its bonuses, and store it if it is this study's."""
    listing, asked_at = listing_of(study), timezone.now()
    remote = client_for(study).submission(submission_id)
    if remote.study_id == listing.prolific_id:
        store(listing, [remote], asked_at)
    return remote


def refresh_listing(listing: Listing, client: Client) -> None:
    asked_at = timezone.now()
    fields = listing_fields(client.study(listing.prolific_id))
    no_newer = Q(seen_at=None) | Q(seen_at__lte=asked_at)
    Listing.objects.filter(no_newer, pk=listing.pk).update(**fields, seen_at=asked_at)
    listing.refresh_from_db()


def listing_fields(remote: RemoteStudy) -> dict[str, Any]:
    """What the reply leaves out stays as it was."""
    fields = remote.model_dump(include={"name", "minutes", "link", "workspace"})
    fields["codes"] = [each.code for each in remote.codes or []]
    fields["currency"] = remote.currency.upper() if len(remote.currency) == 3 else ""
    given = {name: value for name, value in fields.items() if value}
    return given | remote.model_dump(include={"status", "reward", "places"})


@transaction.atomic
def store(listing: Listing, page: Sequence[RemoteSubmission], asked_at: datetime) -> None:
    """A page at a time, so that arrivals never wait long for the study's lock."""
    lock(listing.study)
    digests = {each.id: Forgotten.digest_of(listing.study_id, each.participant_id) for each in page}
    forgotten = Forgotten.objects.in_bulk(digests.values())
    page = [each for each in page if digests[each.id] not in forgotten]
    theirs = listing.submissions.filter(participant_id__in=[each.participant_id for each in page])
    known = {each.prolific_id: each for each in theirs}

    new = []
    for remote in page:
        fields = remote.model_dump(include=COPIED | {"bonus_payments"})
        if remote.bonus_payments is None:
            del fields["bonus_payments"]
        stored = known.get(remote.id)
        if stored is None:
            new.append(Submission(listing=listing, prolific_id=remote.id, **fields))
        elif stored.seen_at and stored.seen_at > asked_at:
            continue  # a webhook's answer overtook this one
        elif any(getattr(stored, name) != value for name, value in fields.items()):
            theirs.filter(pk=stored.pk).update(**fields)
    Submission.objects.bulk_create(new)
    older = Q(seen_at=None) | Q(seen_at__lt=asked_at)
    theirs.filter(older, prolific_id__in=digests).update(seen_at=asked_at)
    _match(listing.study_id, list(theirs.all()))


def _match(study_id: int, submissions: Sequence[Submission]) -> None:
    """Tie each of these people's runs to a submission, whose status decides about its place."""
    by_person = defaultdict(list)
    for each in submissions:
        by_person[each.participant_id].append(each)
    runs = runs_from_prolific(study_id).filter(recruiter_id__in=by_person)
    for run in runs.only("recruiter_id", "recruiter_params", "released", "study_id"):
        theirs, session = by_person[run.recruiter_id], run.recruiter_params.get("SESSION_ID")
        # Prolific can allow several. One that still stands counts before one given up.
        chosen = min(theirs, key=lambda s: (s.status in s.GIVEN_UP, s.prolific_id != session, s.pk))
        other_session = bool(session) and all(each.prolific_id != session for each in theirs)
        if (chosen.run_id, chosen.other_session) != (run.pk, other_session):
            Submission.objects.filter(run=run).update(run=None, other_session=False)
            Submission.objects.filter(pk=chosen.pk).update(run=run, other_session=other_session)
        if run.released != (chosen.status in Submission.GIVEN_UP):
            _release(run, not run.released)


def _release(run: Run, released: bool) -> None:
    this, now = Run.objects.filter(pk=run.pk), timezone.now()
    this.update(released=released)
    if released:  # it expires too, so that someone who carries on is marked as late
        this.filter(ending="", expires_at__gt=now).update(expires_at=now)
    transaction.on_commit(partial(hint, run.study_id, Source.LIVE))
