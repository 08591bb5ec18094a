"""The way to an outside survey and back. The survey gets a ticket, and never the run's token."""

import re
from datetime import datetime, timedelta
from urllib.parse import urlencode, urlsplit

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from experiments.paradigms.base import Client
from experiments.paradigms.handover import HandoverSettings
from participants import log, playing
from participants.models import Run, Source

TICKET = re.compile(r"(\w+)-(\d{1,9})-[0-9a-f]{32}", re.ASCII)
GRACE = timedelta(minutes=10)
"""How long a used ticket still leads to the run, in case the first reply was lost."""


class Spent(Exception):
    """The ticket opens no run, or does so no longer."""


def survey_address(run: Run, now: datetime) -> str | None:
    """Where this person's survey is, if their run stands at one."""
    seq, settings = _standing(run, now)
    if settings is None:
        return None
    ours = {"participant": run.pseudonym}
    if settings.send_condition:
        ours["condition"] = run.condition
    if settings.back_by == "link":
        ours["ticket"] = _ticket(run, seq)
    if run.source != Source.LIVE:
        ours["preview"] = "1"
    parts = urlsplit(settings.address)
    # The survey's own parameters stay exactly as they were written.
    theirs = [pair for pair in parts.query.split("&") if pair and pair.split("=")[0] not in ours]
    return parts._replace(query="&".join([*theirs, urlencode(ours)])).geturl()


def return_path(slug: str, code: str, ticket: str) -> str:
    """`ticket` is the survey's own way of writing the value that it was given."""
    return f"{reverse('survey-return', args=[slug])}?code={code}&ticket={ticket}"


def come_back(slug: str, ticket: str, code: str, now: datetime) -> Run:
    """Finish the step, once however often this is called. A wrong code raises `InvalidAction`."""
    run, seq = _holder(slug, ticket)
    if run.seq != seq and (run.seq != seq + 1 or now - run.last_seen_at > GRACE):
        raise Spent
    if run.seq == seq and run.ending:
        raise Spent
    try:
        playing.act(run.token, seq, {"code": code}, Client(), now)
    except playing.Stale:
        raise Spent from None
    return run


def _standing(run: Run, now: datetime) -> tuple[int, HandoverSettings | None]:
    opened = log.read_run(run.token)
    if run.ending or opened.progress.ending:
        return opened.progress.seq, None
    settings = opened.play.scene(opened.progress, now).paradigm.settings
    return opened.progress.seq, settings if isinstance(settings, HandoverSettings) else None


def _ticket(run: Run, seq: int) -> str:
    seal = salted_hmac("relylab.admission.ticket", f"{run.token}:{seq}", algorithm="sha256")
    return f"{run.pseudonym}-{seq}-{seal.hexdigest()[:32]}"


def _holder(slug: str, ticket: str) -> tuple[Run, int]:
    if found := TICKET.fullmatch(ticket.strip()):
        run = Run.objects.filter(study__slug=slug, pseudonym=found[1]).first()
        if run and constant_time_compare(found[0], _ticket(run, int(found[2]))):
            return run, int(found[2])
    raise Spent
