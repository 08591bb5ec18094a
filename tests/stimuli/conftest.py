import pytest


@pytest.fixture(autouse=True)
def media_root(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("media")
    return settings.MEDIA_ROOT


@pytest.fixture
def table_file(tmp_path):
    def write(*lines):
        path = tmp_path / "items.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write
