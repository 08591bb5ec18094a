"""Limits on guessing passwords."""

from contextlib import suppress

import pytest
from django.contrib.auth.hashers import MD5PasswordHasher
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import invitations
from core.signin import jobs, limits, throttle
from core.signin.models import Tally
from experiments.studies import load_study
from tests.core.signin.visitor import Visitor, history, whole_database
from tests.support.studies import study_text
from tests.support.teams import PASSWORD, client_of, researcher

pytestmark = pytest.mark.usefixtures("ann")


@pytest.fixture
def guess_wrongly(rf):
    """As the form does, without the cost of drawing its page."""

    def guess(name, address, times=1):
        applying = limits.on_signing_in(rf.post("/", REMOTE_ADDR=address), name)
        for _ in range(times):
            with suppress(ValueError), throttle.guess(name, applying):
                raise ValueError

    return guess


def test_after_ten_wrong_passwords_even_the_right_one_waits(ann, clock):
    visitor = Visitor()
    assert visitor.mistype(11) == [200] * 10 + [429]
    clock.advance(minutes=4)
    refusal = visitor.give_password()
    assert (refusal.status_code, refusal["Retry-After"]) == (429, "660")
    assert "11 minutes" in refusal.text
    assert not visitor.is_in
    assert history(ann) == ["a visitor: Made to wait after 10 wrong passwords from one address."]

    clock.advance(seconds=660)
    assert visitor.mistype(2) == [200, 200]
    visitor.give_password()
    assert visitor.is_in


def test_a_refusal_hashes_and_writes_nothing(guess_wrongly, monkeypatch):
    guess_wrongly("ann", "192.0.2.1", 10)
    monkeypatch.delattr(MD5PasswordHasher, "encode")
    with CaptureQueriesContext(connection) as queries:
        assert Visitor().give_password().status_code == 429
    assert {each["sql"].split()[0] for each in queries} == {"SELECT"}


def test_a_name_with_no_account_is_treated_alike():
    def seen(name):
        visitor = Visitor()
        statuses = visitor.mistype(10, name)
        refusal = visitor.give_password(name, "wrong")
        return statuses, refusal.status_code, refusal["Retry-After"], refusal.text

    assert seen("ann") == seen("nobody")


def test_what_was_typed_is_not_stored():
    visitor = Visitor()
    for _ in range(11):
        visitor.give_password("typed-in-the-wrong-box", "nearly-the-password")
    stored = whole_database()
    assert [each for each in ("wrong-box", "nearly", "192.0.2.1") if each in stored] == []


def test_the_right_password_forgives_earlier_slips(guess_wrongly):
    for _ in range(2):
        guess_wrongly("ann", "192.0.2.1", 9)
        assert Visitor().give_password().status_code == 302


def test_a_stranger_who_keeps_trying_locks_out_only_themselves(guess_wrongly):
    guess_wrongly("ann", "198.51.100.7", 10)
    for _ in range(100):
        with pytest.raises(throttle.Throttled):
            guess_wrongly("ann", "198.51.100.7")
    assert Visitor().give_password().status_code == 302


def test_guesses_from_many_addresses_stop_but_the_owners_browser_gets_in(guess_wrongly):
    owner = Visitor("192.0.2.0")
    owner.give_password()
    owner.post("/admin/logout/")
    for number in range(10):
        guess_wrongly("ann", f"192.0.2.{number}", 10)
    assert Visitor("198.51.100.7").give_password().status_code == 429
    assert owner.give_password().status_code == 302
    assert owner.mistype(11) == [200] * 10 + [429]


def test_a_browser_is_familiar_to_one_account_and_one_password(ann, guess_wrongly):
    former, other = Visitor(), Visitor()
    former.give_password()
    other.give_password(researcher("bo").username)
    ann.set_password("another pass phrase")
    ann.save()
    guess_wrongly("ann", "192.0.2.1", 10)
    assert former.mistype(1) + other.mistype(1) == [429, 429]


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("2001:db8:0:1::1", "2001:db8:0:1:ffff::2", 429),
        ("2001:db8:0:1::1", "2001:db8:0:2::1", 302),
        ("::ffff:192.0.2.1", "192.0.2.1", 429),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.2", 302),
        ("", "", 429),
    ],
)
def test_what_counts_as_one_address(guess_wrongly, first, second, status):
    guess_wrongly("ann", first, 10)
    assert Visitor(second).give_password().status_code == status


def test_a_classroom_gets_in_where_a_sprayer_is_stopped(guess_wrongly):
    for student in range(3):
        guess_wrongly(f"student-{student}", "192.0.2.1", 9)
    whole_room = Tally.objects.filter(account=limits.ANY_ACCOUNT)
    assert whole_room.get().count == 27
    whole_room.update(count=300 * 9)
    assert Visitor().give_password().status_code == 302
    assert whole_room.get().count == 300 * 9

    whole_room.update(count=2999)
    assert Visitor().mistype(1, "one") + Visitor().mistype(1, "two") == [200, 429]
    assert Visitor("192.0.2.2").give_password().status_code == 302


def test_the_join_page_shares_the_limit(ann):
    study = load_study(study_text(), "study.yaml", by=ann).study
    link, visitor = f"/join/{invitations.invite(study, 'viewer', by=ann)}/", Visitor()
    body = {"do": "sign_in", "username": "ann", "password": "wrong"}
    assert [visitor.post(link, body).status_code for _ in range(11)] == [200] * 10 + [429]
    assert visitor.give_password().status_code == 429


def test_changing_a_password_has_a_limit_of_its_own(ann, clock, guess_wrongly):
    def change(old):
        new = dict.fromkeys(["new_password1", "new_password2"], "another pass phrase")
        return owner.post("/admin/password_change/", {"old_password": old} | new).status_code

    owner = client_of(ann)
    assert [change("wrong") for _ in range(10)] + [change(PASSWORD)] == [200] * 10 + [429]
    clock.advance(minutes=15)
    guess_wrongly("ann", "127.0.0.1", 10)
    assert change(PASSWORD) == 302
    assert history(ann)[-1] == "ann: Changed their password."
    assert Visitor().give_password(password="another pass phrase").status_code == 302


def test_old_tallies_are_tidied_and_current_ones_kept(clock, guess_wrongly):
    guess_wrongly("bo", "192.0.2.2")
    clock.advance(minutes=10)
    guess_wrongly("ann", "192.0.2.1", 10)
    clock.advance(minutes=5)
    jobs.forget_old_guesses()
    assert Tally.objects.count() == 3
    assert Visitor().give_password().status_code == 429


def test_the_command_lifts_a_lock(cli, guess_wrongly):
    for name in ("ann", "bo"):
        guess_wrongly(name, "192.0.2.1", 10)
    Tally.objects.filter(account=limits.ANY_ACCOUNT).update(count=3000)
    password = cli("admin", "ann").stdout.split()[-1]
    assert Visitor().give_password(password=password).status_code == 302
    assert Visitor().mistype(1, "bo") == [429]


def test_unlocking_changes_nothing_else(ann, cli, guess_wrongly):
    guess_wrongly("ann", "192.0.2.1", 10)
    assert cli("admin", "ann", "--unlock").exit_code == 0
    assert Visitor().give_password().status_code == 302
    ann.refresh_from_db()
    assert not ann.is_superuser
    misspelt = cli("admin", "Ann", "--unlock")
    assert (misspelt.exit_code, "No account is called 'Ann'" in misspelt.stderr) == (1, True)
