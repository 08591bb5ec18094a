import json
import resource
from collections import Counter

import pytest
from django.contrib.auth.models import User
from django.db import connection

from core import vault
from core.signin import two_factor
from operations.backup.saving import save
from participants.models import Event
from relylab.errors import UserError
from stimuli.media import store_media
from stimuli.models import BankItem
from tests.operations.backup.sites import in_one_line, rows_in, unpacked
from tests.support.database import Person, opened
from tests.support.studies import advice
from tests.support.teams import client_of


def test_responses_are_stored_during_a_backup_which_holds_one_moment(file):
    study = opened(advice(trials=20))
    people = [Person(study, "first")]

    def carry_on(share):
        """Between one table and the next. It would wait for ever on a backup that held a lock."""
        people.append(Person(study, f"person-{len(people)}"))
        for person in people[-3:]:
            person.act(answer="A", confidence=0.5)

    for _ in range(2):
        before, runs = Event.objects.count(), len(people)
        save(file, replace=True, progress=carry_on)
        assert Event.objects.count() > before + 20

        events = Counter(row["run_id"] for row in rows_in(file, "participants_event"))
        trials = Counter(row["run_id"] for row in rows_in(file, "participants_trial"))
        stored = rows_in(file, "participants_run")
        assert (len(stored), events.total()) == (runs, before)
        for run in stored:
            assert (events[run["id"]], trials[run["id"]]) == (run["seq"], run["seq"] // 2)
    assert before


def test_it_is_private_and_holds_no_key_token_or_session(file, cli, settings):
    vault.keep(opened(), "Prolific token", "a-token-that-pays")
    user = User.objects.create_user("ada")
    codes = two_factor.turn_on(user, key=b"twenty bytes of key.", step=0)
    session = client_of(user).session.session_key
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE stray (id integer)")
        try:
            result = cli("backup", file, "--json")
        finally:
            cursor.execute("DROP TABLE stray")

    assert json.loads(result.stdout)["studies"] == 1
    assert "The table stray is left out" in result.stderr
    assert file.stat().st_mode & 0o777 == 0o600
    everything = b"".join(unpacked(file).values()).decode()
    secrets = [settings.SECRET_KEY, "a-token-that-pays", b"twenty bytes of key.".hex(), session]
    assert [each for each in [*secrets, *codes] if each in everything] == []


def test_it_says_when_images_are_missing(file, cli, settings):
    opened()
    name = f"{'0' * 64}.png"
    BankItem.objects.filter(position__lt=2).update(image=name)
    assert "lacks 1 of the banks' images" in in_one_line(cli("backup", file).stderr)
    store_media(name, b"an image")
    assert "lacks" not in cli("backup", file, "--force").stderr


def test_it_overwrites_only_a_backup_and_only_when_told_to(file, cli):
    assert "Is that the right folder?" in cli("backup", file).stderr
    first = file.read_bytes()
    assert "add --force" in cli("backup", file).stderr
    assert "not replaced by an empty backup" in cli("backup", file, "--force").stderr
    assert file.read_bytes() == first
    opened()
    assert str(connection.settings_dict["NAME"]) in cli("backup", file, "--force").stdout
    assert file.read_bytes() != first

    file.write_text("a thesis")
    assert "isn't a backup" in cli("backup", file, "--force").stderr
    file.unlink()
    with pytest.raises(UserError, match="there already"):
        save(file, progress=lambda share: file.write_text("a thesis"))
    assert file.read_text() == "a thesis"


def test_a_full_disk_leaves_nothing(file):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(UserError, match="Nothing was written"):
            save(file, progress=lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (9, usual[1])))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [path.name for path in file.parent.iterdir()] == ["home"]
