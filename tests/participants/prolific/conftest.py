import pytest

from core import teams, vault
from participants.prolific import listings, transport
from participants.prolific.models import TOKEN
from tests.mocks.prolific_api import ProlificApi
from tests.participants.prolific.support import Desk
from tests.support.database import opened
from tests.support.studies import CONSENT, advice
from tests.support.teams import researcher


@pytest.fixture
def prolific(settings, monkeypatch):
    monkeypatch.setattr(transport, "WAITS", (0, 0, 0, 0))
    with ProlificApi() as api:
        settings.PROLIFIC_API = api.url
        yield api


@pytest.fixture
def owner(db):
    return researcher("owner")


@pytest.fixture
def study(owner, prolific, settings):
    """Open, for two people, with a token and nothing on Prolific yet."""
    settings.PUBLIC_URL = "https://lab.example.org"
    study = opened(CONSENT, advice(trials=1), participants=2, recruiter="prolific")
    teams.set_member(study, owner, "owner", sees_ids=True)
    vault.keep(study, TOKEN, prolific.token)
    return study


@pytest.fixture
def listed(study, prolific):
    """The ID of its study on Prolific, which is recruiting."""
    listed = prolific.add_study(total_available_places=2)
    listings.attach(study, listed, "GBP", by=None)
    prolific.calls.clear()
    return listed


@pytest.fixture
def desk(study, owner):
    return Desk(study, owner)
