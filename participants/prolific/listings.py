"""Connect a study to Prolific, and change its status there.

These make a call or two while the researcher waits, so that a pause never queues behind a report.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from core import audit, vault
from core.access import Actor
from experiments.models import Study
from experiments.studies import lock
from participants.prolific.client import Action, Client
from participants.prolific.costs import Cost
from participants.prolific.errors import NotFound, ProlificError, Unknown, Unreachable
from participants.prolific.models import HOOK_SECRET, TOKEN, Draft, Listing, client_for
from participants.prolific.replies import RemoteStudy
from participants.prolific.sync import listing_fields, listing_of, refresh_listing
from relylab.errors import UserError

Status = Listing.Status
LONGEST_CHANGE = timedelta(minutes=1)
CHANGES: dict[str, tuple[Action, list[Status]]] = {
    "publish": ("PUBLISH", [Status.UNPUBLISHED]),
    "pause": ("PAUSE", [Status.ACTIVE]),
    "resume": ("START", [Status.PAUSED]),
    "stop": ("STOP", [Status.ACTIVE, Status.PAUSED]),
}
"""Prolific's word for each, and the statuses in which it can be done."""


def keep_token(study: Study, token: str, *, by: Actor) -> bool:
    """Store it unless Prolific refuses it. False if Prolific couldn't be asked."""
    checked = False
    with suppress(Unreachable, Unknown):
        Client(token, patient=False).check_token()
        checked = True
    with transaction.atomic():
        vault.keep(study, TOKEN, token)
        Listing.objects.filter(study=study).update(problem="", tried_at=None)
        audit.record(by, audit.EDIT, study, "Entered a Prolific token.")
    return checked


@transaction.atomic
def forget_token(study: Study, *, by: Actor) -> None:
    vault.forget(study, TOKEN)
    vault.forget(study, HOOK_SECRET)
    Listing.objects.filter(study=study).update(hooked=False, problem="")
    audit.record(by, audit.EDIT, study, "Removed the Prolific token.")


def attach(study: Study, prolific_id: str, currency: str, *, by: Actor) -> None:
    try:
        remote = client_for(study, patient=False).study(prolific_id)
    except NotFound:
        raise UserError("Prolific has no such study, or this token can't see it.") from None
    with transaction.atomic():
        connect(study, remote, currency)
        audit.record(by, audit.LAUNCH, study, "Attached a study that was made on Prolific.")


@transaction.atomic
def connect(study: Study, remote: RemoteStudy, currency: str) -> None:
    """`currency` is the researcher's word, which stands only if Prolific doesn't say."""
    refuse_if_listed(lock(study))
    fields = {"currency": currency} | listing_fields(remote)
    try:
        Listing.objects.create(study=study, prolific_id=remote.id, **fields)
    except IntegrityError:
        raise UserError("That study on Prolific is attached to another study here.") from None
    Draft.objects.filter(study=study).delete()


def refuse_if_listed(study: Study) -> None:
    if Listing.objects.filter(study=study).exists():
        raise UserError("This study already has one on Prolific.")


def can_detach(listing: Listing) -> bool:
    return not listing.hooked and not listing.submissions.exclude(run=None).exists()


@transaction.atomic
def detach(study: Study, *, by: Actor) -> None:
    """For a wrong study, or a draft that was deleted there. Nothing changes on Prolific."""
    listing = listing_of(lock(study))
    if not can_detach(listing):
        raise UserError("It can't be detached while it has webhooks, or once people have come.")
    listing.delete()
    audit.record(by, audit.LAUNCH, study, "Detached the study on Prolific.")


def as_it_is_now(study: Study) -> Listing:
    """The listing with Prolific's latest word on it, which is not stored."""
    listing = listing_of(study)
    remote = client_for(study, patient=False).study(listing.prolific_id)
    for name, value in listing_fields(remote).items():
        setattr(listing, name, value)
    return listing


def publish(study: Study, *, agreed: str, by: Actor) -> Listing:
    """`agreed` is the `Cost.terms` that the researcher saw, since a draft can be edited there."""
    with _turn(study) as (listing, client):
        refresh_listing(listing, client)
        cost = Cost.of(listing)
        if listing.status == Status.UNPUBLISHED and cost.terms != agreed:
            raise UserError("The cost has changed on Prolific, so nothing was published.")
        _send("publish", listing, client, by, f": {cost}")
    return listing


def change(study: Study, verb: str, *, by: Actor) -> Listing:
    """Pause, resume or stop."""
    with _turn(study) as (listing, client):
        if listing.status not in CHANGES[verb][1]:  # it may have been changed there
            refresh_listing(listing, client)
        _send(verb, listing, client, by)
    return listing


@contextmanager
def _turn(study: Study) -> Iterator[tuple[Listing, Client]]:
    """One change at a time, with no transaction open while Prolific is asked."""
    client, now = client_for(study, patient=False), timezone.now()
    this = Listing.objects.filter(pk=listing_of(study).pk)
    if not this.exclude(busy_until__gt=now).update(busy_until=now + LONGEST_CHANGE):
        raise UserError("Prolific is already being asked. Reload this page in a moment.")
    try:
        yield this.get(), client
    finally:
        this.update(busy_until=None)


def _send(verb: str, listing: Listing, client: Client, by: Actor, detail: str = "") -> None:
    """What counts is the status that Prolific reports afterwards, whatever it replied."""
    action, before = CHANGES[verb]
    if listing.status not in before:
        return
    audit.record(by, audit.LAUNCH, listing.study, f"Asked Prolific to {verb} the study{detail}.")
    failure = None
    try:
        client.transition_study(listing.prolific_id, action)
    except ProlificError as error:
        failure = error
    try:
        refresh_listing(listing, client)
    except ProlificError as error:
        failure = failure or Unknown(error.message)
    if failure and listing.status in before:
        if isinstance(failure, Unknown):
            failure = Unknown(f"{failure} It may have worked all the same: sync to see.")
        audit.record(by, audit.LAUNCH, listing.study, f"The request to {verb} it failed. {failure}")
        raise failure
