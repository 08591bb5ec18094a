import pytest

from participants.prolific import transport
from tests.mocks.prolific_api import ProlificApi


@pytest.fixture
def prolific(settings, monkeypatch):
    monkeypatch.setattr(transport, "WAITS", (0, 0, 0, 0))
    with ProlificApi() as api:
        settings.PROLIFIC_API = api.url
        yield api
