import os

import pytest

from participants.pay import bonuses
from participants.prolific import transport
from tests.mocks.prolific_api import ProlificApi

# It is slow, so it runs once: on the database that workers use, where locks are real.
collect_ignore = [] if os.environ.get("TEST_DATABASE_URL") else ["test_workers.py"]


class Billing(ProlificApi):
    """Also keeps what each payment cost the researcher."""

    def __init__(self):
        super().__init__()
        self.prices, self.charged = {}, []

    def create_bonuses(self, data):
        status, quote = super().create_bonuses(data)
        self.prices[quote["id"]] = quote["total_amount"]
        return status, quote

    def pay(self, data, batch_id):
        self.charged.append(self.prices[batch_id])
        return super().pay(data, batch_id)


@pytest.fixture
def api(settings, monkeypatch):
    """Prolific's mock, with batches of two and no waiting."""
    monkeypatch.setattr(transport, "WAITS", (0, 0))
    monkeypatch.setattr(bonuses, "BACK_OFF_SECONDS", (0, 0))
    monkeypatch.setattr(bonuses, "BATCH_SIZE", 2)
    with Billing() as api:
        settings.PROLIFIC_API = api.url
        yield api
