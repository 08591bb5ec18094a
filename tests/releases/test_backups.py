"""A backup that a release made restores in every later one, on either database.

Never make a released folder's backup again.
"""

import json
from pathlib import Path

import pytest

from tests.releases import errands
from tests.releases.test_stored_data import read_csv
from tests.support.site import Site, _own_database

FIRST = Path(__file__).parent / "0.1-backup"


@pytest.fixture
def new_site(tmp_path):
    with _own_database() as database_url:
        site = Site(tmp_path, database_url)
        with site.shell:
            yield site


@pytest.mark.database
def test_the_first_backup_restores_exports_the_same_and_its_run_goes_on(new_site, tmp_path):
    assert "is whole" in new_site.cli("restore", FIRST / "backup.zip", "--check")
    assert not (tmp_path / "home").exists()

    outcome = json.loads(new_site.cli("restore", FIRST / "backup.zip", "--json"))
    assert [(each["of"], each["name"]) for each in outcome["secrets"]] == [
        ("kept", "Prolific token"),
        ("owner", "authenticator key"),
    ]
    assert outcome["unrecognised"] == outcome["pay_held"] == ["kept"]

    exports = sorted(FIRST.glob("*.csv"))
    assert len(exports) == 6
    for export in exports:
        source, table = export.stem.split("-")
        rows = new_site.rows("kept", table, f"--source={source}")
        for then, now in zip(read_csv(export), rows, strict=True):
            if then.get("status") == "active":  # a run expires with time
                del then["status"]
            assert now.items() >= then.items()

    assert new_site.call(errands.holdings) == {
        "image_is_whole": True,
        "team": [("owner", "owner"), ("viewer", "viewer")],
        "owed": 2 * (150 + 5),  # two finished, each with one right answer
        "withdrawn": ["active", "completed"],
        "last_job": "cancelled",
        "job_file": bytes(range(256)),
    }
    assert (tmp_path / "home" / "locale" / "cy" / "LC_MESSAGES" / "djangojs.mo").exists()
    assert new_site.call(errands.finish_every_run) == ["completed"]
    new_site.cli("bots", "kept", "-n", 1)
