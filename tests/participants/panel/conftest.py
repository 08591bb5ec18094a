import pytest

from participants.panel import fitting
from tests.participants.panel.support import EXAMPLE


@pytest.fixture(autouse=True)
def fits(monkeypatch, settings, tmp_path):
    """Every fit is the worked example of Kelly et al.'s model. The list has what each was given."""
    settings.HOME, given = tmp_path / "home", []
    settings.HOME.mkdir()

    def learn(probabilities, votes, *, seed, after):
        given.append({"votes": votes, "after": after})
        return EXAMPLE

    monkeypatch.setattr(fitting, "learn", learn)
    return given
