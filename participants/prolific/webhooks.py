"""Prolific's webhooks. One only says where to look: what is stored comes from asking the API."""

import hmac
import json
import re
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from core import audit, vault
from core.access import Actor
from experiments.models import Study
from participants.prolific.client import Client
from participants.prolific.errors import NotFound
from participants.prolific.models import HOOK_SECRET, Listing, client_for
from participants.prolific.replies import Subscription
from participants.prolific.sync import listing_of, refresh, refresh_listing, sync
from relylab.errors import UserError

SUBMISSIONS, STUDIES = "submission.status.change", "study.status.change"
FRESH_FOR = timedelta(minutes=5)
MOST_FETCHED_SINGLY = 30


def signature(secret: str, timestamp: str, body: bytes) -> bytes:
    return b64encode(hmac.digest(secret.encode(), timestamp.encode() + body, "sha256"))


def is_authentic(secret: str, headers: Mapping[str, str], body: bytes, now: float) -> bool:
    timestamp = headers.get("X-Prolific-Request-Timestamp", "")
    given = headers.get("X-Prolific-Request-Signature", "").encode(errors="replace")
    return (
        re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,9})?", timestamp) is not None
        and abs(now - float(timestamp)) <= FRESH_FOR.total_seconds()
        and hmac.compare_digest(given, signature(secret, timestamp, body))
    )


@transaction.atomic
def note(listing: Listing, event_id: str, body: bytes) -> bool:
    """Write down an authentic delivery, for `catch_up`. False if it has come before."""
    event = sha256(event_id.encode(errors="replace") or body).hexdigest()
    about = {"submission_id": _submission_in(body)}
    _, is_new = listing.deliveries.get_or_create(event=event, defaults=about)
    Listing.objects.filter(pk=listing.pk).update(heard_at=timezone.now())
    return is_new


def catch_up(study: Study) -> None:
    """Fetch what the pending deliveries point at. What fails is left to the regular sync."""
    listing = listing_of(study)
    while pending := dict(
        listing.deliveries.filter(pending=True).values_list("pk", "submission_id")[:500]
    ):
        try:
            _fetch(listing, set(pending.values()))
        finally:
            listing.deliveries.filter(pk__in=pending).update(pending=False, submission_id="")


@transaction.atomic
def ask_to_subscribe(study: Study, secret: str, *, by: Actor) -> None:
    """`secret` is the workspace's own, if the researcher had to enter it."""
    if secret:
        vault.keep(study, HOOK_SECRET, secret)
    audit.record(by, audit.EDIT, study, "Asked for webhooks from Prolific.")


def subscribe(study: Study, workspace: str, site_url: str) -> None:
    """Safe to repeat. The workspace's secret is used as it is, since others may depend on it."""
    listing, client = listing_of(study), client_for(study)
    _keep_secret(study, client, workspace)
    Listing.objects.filter(pk=listing.pk).update(workspace=workspace)
    address, wanted = site_url + _path(listing), {SUBMISSIONS, STUDIES}
    for each in _ours(listing, client, workspace):
        if each.is_enabled and each.target_url == address and each.event_type in wanted:
            wanted.remove(each.event_type)
        else:  # never confirmed, disabled after failures, or for an old address
            client.unsubscribe(each.id)
    for event_type in sorted(wanted):
        client.subscribe(workspace, event_type, address)
    Listing.objects.filter(pk=listing.pk).update(hooked=True)


def unsubscribe(study: Study) -> None:
    listing, client = listing_of(study), client_for(study)
    for each in _ours(listing, client, listing.workspace):
        client.unsubscribe(each.id)
    vault.forget(study, HOOK_SECRET)
    Listing.objects.filter(pk=listing.pk).update(hooked=False)


def _keep_secret(study: Study, client: Client, workspace: str) -> None:
    secret, *_ = client.hook_secrets(workspace) or [client.replace_hook_secret(workspace)]
    if secret.value:
        vault.keep(study, HOOK_SECRET, secret.value)
    elif not vault.has(study, HOOK_SECRET):
        raise UserError(
            "This workspace has a webhook secret that Prolific doesn't show. It was left alone, "
            "since other software may use it. Get it from whoever made it, and enter it."
        )


def _path(listing: Listing) -> str:
    return reverse("prolific-hook", args=[listing.hook_key])


def _ours(listing: Listing, client: Client, workspace: str) -> list[Subscription]:
    return [s for s in client.subscriptions(workspace) if s.target_url.endswith(_path(listing))]


def _submission_in(body: bytes) -> str:
    """Its ID, `STUDIES` for news of a study, or nothing if the body says neither."""
    try:
        payload = json.loads(body)
        event_type, resource = payload["event_type"], payload["resource_id"]
        if event_type == SUBMISSIONS and re.fullmatch(r"[-\w]{1,200}", resource, re.ASCII):
            return str(resource)
    except (ValueError, KeyError, TypeError):
        return ""
    return STUDIES if event_type == STUDIES else ""


def _fetch(listing: Listing, ids: set[str]) -> None:
    if "" in ids or len(ids) > MOST_FETCHED_SINGLY:
        sync(listing.study)
        return
    if STUDIES in ids:
        refresh_listing(listing, client_for(listing.study))
    for each in ids - {STUDIES}:
        with suppress(NotFound):
            refresh(listing.study, each)
