"""Limits on guessing, kept in the database so that every web process shares them.

A guess is counted before it is checked, and forgiven if it was right. So guesses made at once
can't all slip under a limit, and one that is refused costs no password hash.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from core import audit
from core.signin.limits import ANY_ACCOUNT, Limit, account_of
from core.signin.models import Tally


class Throttled(Exception):
    def __init__(self, wait: timedelta) -> None:
        super().__init__(wait)
        self.seconds = math.ceil(wait.total_seconds())


class Counted(NamedTuple):
    limit: Limit
    tally: Tally


@contextmanager
def guess(name: str, limits: Sequence[Limit]) -> Iterator[None]:
    """Check a password or a code for this username inside, and raise if it is wrong.

    Use it outside transactions, since a rollback would forget the guess.
    """
    counted = _count(limits)
    try:
        yield
    except Exception:
        _record_lock(name, counted)
        raise
    for limit, tally in counted:
        left = 0 if limit.starts_afresh else F("count") - 1
        Tally.objects.filter(pk=tally.pk, until=tally.until, count__gt=0).update(count=left)


def lift(name: str) -> None:
    """End whatever could keep this account waiting, wherever its owner is."""
    Tally.objects.filter(account__in=[account_of(name), ANY_ACCOUNT]).delete()


@transaction.atomic
def tidy() -> None:
    old = Tally.objects.filter(until__lte=timezone.now())
    Tally.objects.filter(pk__in=old.select_for_update(skip_locked=True)).delete()


def _count(limits: Sequence[Limit]) -> list[Counted]:
    # This only reads, so a flood of refusals never takes SQLite's write lock from participants.
    _refuse_if_reached(limits)
    with transaction.atomic():
        now, rows = timezone.now(), Tally.objects.select_for_update()
        counted = [Counted(limit, _tally(rows, limit, now)) for limit in limits]
        _refuse_if_reached(limits)
        for limit, tally in counted:
            if tally.until <= now or not tally.count:
                tally.count, tally.until = 0, now + limit.period
            tally.count += 1
            tally.save()
    return counted


def _tally(rows: QuerySet[Tally], limit: Limit, now: datetime) -> Tally:
    fresh = {"until": now + limit.period}
    return rows.get_or_create(account=limit.account, origin=limit.origin, defaults=fresh)[0]


def _refuse_if_reached(limits: Sequence[Limit]) -> None:
    now, reached = timezone.now(), Q()
    for limit in limits:
        reached |= Q(account=limit.account, origin=limit.origin, count__gte=limit.most)
    if tally := Tally.objects.filter(reached, until__gt=now).order_by("until").last():
        raise Throttled(tally.until - now)


def _record_lock(name: str, counted: list[Counted]) -> None:
    """Only a real account gets a line, since any other name might be a password."""
    for limit, tally in counted:
        if tally.count == limit.most and (user := User.objects.filter(username=name).first()):
            text = f"Made to wait after {limit.most} {limit.of}."
            audit.record(AnonymousUser(), audit.SIGN_IN, user, text)
