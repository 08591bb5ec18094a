from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from core.signin import two_factor
from tests.core.signin.visitor import KEY
from tests.support.teams import researcher


class Clock:
    now = datetime(2033, 5, 18, 3, 33, 20, tzinfo=UTC)  # RFC 6238's 2,000,000,000 seconds

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock(monkeypatch):
    """It stands still until it is told to move."""
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def ann(db, clock):
    return researcher("ann")


@pytest.fixture
def recovery_codes(ann):
    """Ann has an app with the RFC's key."""
    return two_factor.turn_on(ann, key=KEY, step=0)
