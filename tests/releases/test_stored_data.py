"""What a release stored opens, whole, in every later one."""

import csv
import json
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from ruamel.yaml import YAML

from experiments.studyfile.reader import read_study
from tests.releases import errands
from tests.support.rooms import Socket
from tests.support.site import Site

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/database.sql"))
WITH_WORKBENCH = [release for release in RELEASES if (release / "pages.yaml").exists()]


@pytest.fixture
def upgraded(release, tmp_path):
    """The release's database, migrated by today's code."""
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home" / "relylab.sqlite3")) as database:
        database.executescript((release / "database.sql").read_text(encoding="utf-8"))
    site = Site(tmp_path, database_url="")
    with site.shell:
        site.cli("study", "dump", "kept")
        yield site


def for_each(releases):
    return pytest.mark.parametrize("release", releases, ids=lambda path: path.name)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@for_each(RELEASES)
def test_its_study_file_reads_its_data_exports_and_its_unfinished_runs_go_on(release, upgraded):
    text = (release / "study.yaml").read_text(encoding="utf-8")
    assert read_study(text, "study.yaml").design.slug == "kept"

    for export in release.glob("*.csv"):
        rows = upgraded.rows("kept", export.stem, "--source=simulated")
        for then, now in zip(read_csv(export), rows, strict=True):
            then.pop("status", None)  # a run expires with time
            assert now.items() >= then.items()

    assert upgraded.call(errands.finish_every_run) == ["completed"] * 2


@for_each(WITH_WORKBENCH)
def test_its_accounts_open_the_same_pages_and_its_versions_and_jobs_stand(release, upgraded):
    pages = YAML(typ="safe").load(release / "pages.yaml")
    seen = {name: upgraded.call(errands.visit, name, list(pages)) for name in pages["/admin/"]}
    assert {path: [name for name in seen if seen[name][path][0] == 200] for path in pages} == pages

    def content(account, ending):
        return next(page for path, (_, page) in seen[account].items() if path.endswith(ending))

    assert "<title>Schätzen</title>" in content("analyst", "/reports/2/").decode()
    assert "Excluded as an example." in content("editor", "/run/2/change/").decode()
    export = ZipFile(BytesIO(content("analyst", "with_ids=on")))
    assert any(b"link,simulated-early" in export.read(name) for name in export.namelist())

    # Resuming freezes the study anew, with its edited bank, and must arrive at the same version.
    upgraded.cli("study", "open", "kept")
    current, digests = upgraded.call(errands.digests)
    stored = sorted({row["version"] for row in read_csv(release / "participants.csv")})
    assert [f"v{number}-{digest[:8]}" for number, digest in enumerate(digests, 1)] == stored
    assert current == digests[-1]

    # The last two were running and waiting.
    statuses = ["done", "done", "failed", "cancelled", "done", "done"]
    assert upgraded.call(errands.finish_every_job) == statuses


@for_each([HERE / "0.1-models"])
def test_what_its_language_model_said_can_still_be_read(release, upgraded):
    bank, study = "/admin/stimuli/bank/1", "/admin/experiments/study/1"
    expected = {
        f"{bank}/advice/": "70%",
        f"{bank}/advice/calls/": "What is 3 + 4?",
        f"{bank}/metacognition/1/": "The metacognition of mock",
        f"{study}/model-runs/1/": "1 of 1 run reached the end",
        f"{study}/model-runs/transcripts/3/": "Answer now",
    }
    for path, (status, page) in upgraded.call(errands.visit, "admin", list(expected)).items():
        assert (path, status) == (path, 200)
        assert expected[path] in page.decode()


@for_each([HERE / "0.1-plans"])
def test_its_hypotheses_keep_their_hash_and_its_power_is_still_shown_and_quoted(release, upgraded):
    upgraded.cli("study", "open", "kept")
    assert upgraded.cli("study", "hash", "kept").startswith("6d5129640f8377fd")
    assert "3 trials each gave 21% power" in upgraded.cli("study", "preregistration", "kept")
    path = "/admin/experiments/study/1/rehearse/power/1/"
    status, page = upgraded.call(errands.visit, "admin", [path])[path]
    assert status == 200
    assert "give 21% power" in page.decode()


@for_each([HERE / "0.1-games"])
def test_its_rounds_replay_its_open_room_plays_on_and_its_policy_loads(release, upgraded):
    [(ticks, path)] = upgraded.call(errands.make_rooms_recent)
    upgraded.start()
    try:
        socket = Socket(upgraded, path)
        assert 0 < socket.until("begin")["tick"] == ticks
        socket.until("over")
    finally:
        upgraded.kill()

    audit = json.loads(upgraded.cli("replay", "kept", "--source=simulated", "--json"))
    assert audit == {"agreeing": 12, "not_replayable": 0, "differing": []}

    upgraded.cli("study", "policy", "kept", release / "policy.json")
    upgraded.cli("study", "open", "kept")
    assert upgraded.cli("study", "hash", "kept").startswith("20fb9e39")


@for_each([HERE / "0.1-adaptive"])
def test_its_panel_keeps_its_links_labels_and_fit_and_its_experts_go_on(release, upgraded):
    for slug, digest in {"kept": "e71cdc2a", "panel": "4b6dfac0"}.items():
        upgraded.cli("study", "open", slug)
        assert upgraded.cli("study", "hash", slug).startswith(digest)
    for export in release.glob("panel/*.csv"):
        for then, now in zip(read_csv(export), upgraded.rows("panel", export.stem), strict=True):
            assert now.items() >= then.items()
    assert "expert=eQWJinquSpFqR0bEE9jGJCDhogEG4fkE" in upgraded.cli("panel", "links", "panel")

    assert upgraded.call(errands.finish_the_panel) == ["done"] * 3
    states = {row["state"] for row in upgraded.rows("panel", "consensus")}
    assert states == {"decided", "settled"}
