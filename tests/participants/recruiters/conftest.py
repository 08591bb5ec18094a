import pytest

from participants.recruiters import prolific_token
from tests.mocks.recruiters import Recruiters


@pytest.fixture
def mock(settings, monkeypatch):
    with Recruiters() as mock:
        settings.PROLIFIC_API = settings.PROLIFIC_APP = mock.url
        settings.MTURK_ORIGINS = settings.SONA_ORIGINS = [mock.url]
        monkeypatch.setattr(prolific_token, "KEYS", prolific_token.Keys())
        yield mock
