import pytest


@pytest.fixture(autouse=True)
def home(settings, tmp_path, transactional_db):
    """A data folder of the test's own. A backup sees only what has been committed."""
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    settings.MEDIA_ROOT = settings.HOME / "media"
    settings.LOCALE_PATHS = [settings.HOME / "locale"]
    return settings.HOME


@pytest.fixture
def file(tmp_path):
    return tmp_path / "site.zip"
