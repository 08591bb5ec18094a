import json
import signal
import subprocess
import sys
from zipfile import ZIP_BZIP2

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from core.accounts import reset_administrator
from experiments.models import Study
from operations.backup import manifest as limits
from operations.backup import target
from operations.backup.saving import save
from participants.models import Run
from stimuli.media import store_media
from tests.operations.backup.sites import described, edited, lose_everything, unpacked
from tests.support.database import Person, draft, opened
from tests.support.jobs import share_database
from tests.support.studies import advice, survey

TYPED = "a\0b 😀\r\n\\N"
IMAGE = f"{'a' * 64}.png"
EVENTS = "tables/participants_event.jsonl"


@pytest.fixture
def person(file, home):
    """Someone part-way through a study, on a site that has been backed up and then lost."""
    person = Person(opened(survey({"type": "text", "name": "said"}), advice()))
    person.act(answers={"said": TYPED})
    draft(slug="deleted").delete()
    store_media(IMAGE, b"an image")
    (home / "locale" / "cy" / "LC_MESSAGES").mkdir(parents=True)
    (home / "locale" / "cy" / "LC_MESSAGES" / "django.po").write_text("Croeso")
    save(file)
    lose_everything()
    return person


def files_in(home):
    paths = (path for path in home.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(home).as_posix(): path.read_bytes() for path in paths}


def test_a_site_that_was_only_started_takes_it_all_and_runs_go_on(person, file, cli, home):
    reset_administrator("admin")
    assert json.loads(cli("restore", file, "--check", "--json").stdout)["responses"] == 1
    assert not Run.objects.exists()
    assert "with 1 study, 1 run, 1 response, 2 files" in cli("restore", file).stdout

    assert not User.objects.exists()
    assert files_in(home) == {
        f"media/{IMAGE}": b"an image",
        "locale/cy/LC_MESSAGES/django.po": b"Croeso",
    }
    save(again := file.with_name("again.zip"))
    then, now = unpacked(file), unpacked(again)
    changed = {name for name in then if then[name] != now[name]}
    assert changed == {"manifest.json", "tables/core_deed.jsonl", "tables/pay_account.jsonl"}

    assert Run.objects.get().events.get().action == {"answers": {"said": TYPED}}
    assert person.answer_all().screen["status"] == "completed"
    # The deleted study's number is still in the audit trail.
    assert draft(slug="new").pk == person.run.study_id + 2


def test_a_site_that_holds_anything_is_left_alone(person, file, cli, home):
    User.objects.create(username="admin", last_login=timezone.now())
    assert "already holds accounts" in cli("restore", file).stderr
    User.objects.update(username="ada", last_login=None)
    assert "already holds accounts" in cli("restore", file).stderr
    User.objects.all().delete()

    store_media(IMAGE, b"another image")
    assert "differs from the backup's" in cli("restore", file).stderr
    assert files_in(home) == {f"media/{IMAGE}": b"another image"}
    assert not Study.objects.exists()


KILLED_BEFORE_THE_COMMIT = """
import os, pathlib, signal, sys
import django
django.setup()
from operations.backup import opening, restoring

def unpack_and_die(*args, unpack=restoring._unpack_files):
    unpack(*args)
    os.kill(os.getpid(), signal.SIGKILL)

restoring._unpack_files = unpack_and_die
with opening.opened(pathlib.Path(sys.argv[1])) as backup:
    restoring.restore(backup)
"""


def test_after_a_failure_or_a_kill_nothing_has_changed_and_a_second_try_works(
    person, file, cli, home, monkeypatch
):
    reset_administrator("admin")
    (home / "locale").write_text("a file, where a folder should be")
    assert "Cannot write" in cli("restore", file).stderr
    assert list(files_in(home)) == ["locale"]
    (home / "locale").unlink()

    share_database(monkeypatch)
    monkeypatch.setenv("RELYLAB_HOME", str(home))
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_COMMIT, file], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert (Study.objects.count(), User.objects.get().username) == (0, "admin")

    assert cli("restore", file).exit_code == 0
    assert person.answer_all().screen["status"] == "completed"


def with_file(name):
    def edit(manifest, members):
        members[f"files/{name}"] = b"x"
        manifest["files"][name] = described(b"x")

    return edit


def with_events(change):
    """By someone who mends the checksum too."""

    def edit(manifest, members):
        members[EVENTS] = change(members[EVENTS])
        manifest["tables"]["participants_event"] |= described(members[EVENTS])

    return edit


def with_column(name, value):
    def edit(manifest, members):
        columns = manifest["tables"]["participants_event"]["columns"]
        row = dict(zip(columns, json.loads(members[EVENTS]), strict=True)) | {name: value}
        with_events(lambda _: f"{json.dumps([*row.values()])}\n".encode())(manifest, members)

    return edit


def without_events(manifest, members):
    del manifest["tables"]["participants_event"], members[EVENTS]


OUTSIDE = [
    *("../outside", "media/../../outside", "/outside", "media//outside", "media", "secret-key"),
    *("media/..\\..\\outside", "media/C:outside", "media/.. ", "media/NUL"),
]
EDITS = [
    *((with_file(name), "is no place for a backup's file") for name in OUTSIDE),
    (lambda m, _: m.update(format=2, tables=None), "made by a newer relylab"),
    (lambda m, _: m.update(relylab="99.0.0"), "newer relylab (99.0.0)"),
    (lambda m, _: m["migrations"].append(["core", "9999_later"]), "with core.9999_later"),
    (lambda m, _: m["migrations"].append(["eyes", "0001_initial"]), "this site lacks: eyes"),
    (lambda m, _: m["migrations"].remove(["core", "0001_initial"]), "lacks migrations"),
    (lambda m, _: m.update(made_at="yesterday"), "'made_at' is missing or wrong"),
    (lambda m, _: m["tables"]["auth_user"]["columns"].update(x="plain"), "columns of auth_user"),
    (lambda _, f: f.update({"manifest.json": b"{"}), "manifest.json can't be read"),
    (lambda _, f: f.pop(EVENTS), "is missing"),
    (lambda _, f: f.update({"notes.txt": b""}), "'notes.txt' has been added"),
    (lambda _, f: f.update({EVENTS: b"\n" * 10**6}), "another size"),
    (lambda _, f: f.update({EVENTS: f[EVENTS].replace(b"said", b"sang")}), "checksum"),
    (without_events, "the table participants_event is missing"),
    (with_events(lambda data: b""), "has 0 rows, and not 1"),
    (with_events(lambda data: b"[1]\n"), "row 1 of participants_event can't be read"),
    (with_column("run_id", 10**9), "points to another that is missing"),
    (with_column("step", None), "refuses a row of the table participants_event"),
]


def test_edited_damaged_and_other_files_are_refused(person, file, cli, home, monkeypatch):
    def refusal(path):
        result = cli("restore", path)
        assert (result.exit_code, target.tables_in_use(), files_in(home)) == (1, [], {})
        return result.stderr

    for edit, said in EDITS:
        assert said in refusal(edited(file, edit))
    assert "isn't packed as" in refusal(edited(file, lambda *_: None, ZIP_BZIP2))
    if connection.vendor == "postgresql":  # SQLite can hold what it can't
        assert "NUL" in refusal(edited(file, with_column("step", "a\0b")))

    whole, other = file.read_bytes(), file.with_name("edited.zip")
    middle = whole.index(b"tables/stimuli_bankitem.jsonl") + 500
    for data, said in [
        (b"", "isn't a backup"),
        (b"participant,trial\n", "isn't a backup"),
        (b"PK\5\6" + bytes(18), "isn't a backup"),
        (whole[:-30], "its end is missing"),
        (whole[:middle] + bytes(8) + whole[middle + 8 :], "stimuli_bankitem.jsonl"),
    ]:
        other.write_bytes(data)
        assert said in refusal(other)
    assert cli("restore", other, "--check").exit_code == 1
    assert "is a folder" in refusal(home)
    assert "Check the file's path" in refusal(home / "none.zip")
    assert {path.name for path in home.parent.iterdir()} == {"home", "site.zip", "edited.zip"}

    monkeypatch.setattr(limits, "LARGEST_ROW", 100)
    long_row = edited(file, with_events(lambda data: b" " * 10**6 + data))
    assert "longer than any backup holds" in refusal(long_row)


def test_nothing_is_unpacked_without_room_for_it(person, file, cli, monkeypatch):
    full = target.shutil.disk_usage(file)._replace(free=3)
    monkeypatch.setattr(target.shutil, "disk_usage", lambda path: full)
    assert "Make room" in cli("restore", file).stderr
