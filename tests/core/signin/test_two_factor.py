"""Signing in with a second factor."""

from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User

from core import invitations, sockets, teams
from core.signin import totp, two_factor
from experiments.studies import load_study
from tests.core.signin.visitor import CODE_PAGE, KEY, OWN_PAGE, Visitor, app_code, history
from tests.support.studies import study_text
from tests.support.teams import PASSWORD, researcher


@pytest.mark.parametrize(
    ("seconds", "eight_digits", "step"),
    [  # RFC 6238, appendix B, the SHA-1 rows
        (59, "94287082", 0x1),
        (1111111109, "07081804", 0x23523EC),
        (1111111111, "14050471", 0x23523ED),
        (1234567890, "89005924", 0x273EF07),
        (2000000000, "69279037", 0x3F940AA),
        (20000000000, "65353130", 0x27BC86AA),
    ],
)
def test_the_rfcs_codes(seconds, eight_digits, step):
    assert totp.step_of(eight_digits[2:], KEY, datetime.fromtimestamp(seconds, UTC)) == step


def test_a_phones_clock_may_be_one_step_out(clock):
    taken = [n for n in range(-3, 4) if totp.step_of(app_code(steps_ahead=n), KEY, clock.now)]
    assert taken == [-1, 0, 1]


def test_the_password_alone_is_no_session(recovery_codes):
    def at_a_socket():
        cookie = f"sessionid={visitor.cookies['sessionid'].value}"
        return sockets.researcher({"headers": [(b"cookie", cookie.encode())]})

    visitor = Visitor()
    onward = visitor.give_password(query="?next=/admin/experiments/study/%3Fq%3Da").url
    halfway = visitor.cookies["sessionid"].value
    assert (visitor.is_in, at_a_socket()) == (False, None)
    assert visitor.post(onward, {"code": "000000"}).status_code == 200
    assert (visitor.is_in, at_a_socket()) == (False, None)

    assert visitor.post(onward, {"code": "279 037"}).url == "/admin/experiments/study/?q=a"
    assert (visitor.is_in, at_a_socket().username) == (True, "ann")
    assert visitor.cookies["sessionid"].value != halfway


def test_a_code_alone_is_nothing(recovery_codes):
    visitor = Visitor()
    visitor.give_password(password="wrong")
    assert visitor.give_code(app_code()).url.startswith("/admin/login/?")
    assert not visitor.is_in


def test_it_leads_to_no_other_site(recovery_codes):
    visitor = Visitor()
    visitor.give_password()
    assert visitor.post(f"{CODE_PAGE}?next=//example.org/", {"code": app_code()}).url == "/admin/"


def test_no_code_works_twice_nor_one_from_before_it(recovery_codes):
    entered = [Visitor().sign_in(app_code(steps_ahead=n)).is_in for n in (0, 0, -1, 1)]
    assert entered == [True, False, False, True]


def test_each_recovery_code_works_once_for_its_owner(ann, recovery_codes):
    first, second, *_ = recovery_codes
    others = two_factor.turn_on(researcher("bo"), key=KEY, step=0)[0]
    typed = [first, first, others, second.lower().replace("-", " ")]
    assert [Visitor().sign_in(code).is_in for code in typed] == [True, False, False, True]
    assert history(ann)[-1] == "ann: Used a recovery code, which leaves 8."


def test_someone_short_of_recovery_codes_is_told(ann, recovery_codes):
    for code in recovery_codes[:6]:
        two_factor.spend(ann, code)
    assert "3 recovery codes left. Make" in Visitor().sign_in(recovery_codes[6]).get(OWN_PAGE).text


def test_odd_codes_are_only_wrong(recovery_codes):
    visitor = Visitor()
    visitor.give_password()
    for code in ["", "-", "\0", "١٢٣٤٥٦", "éééééé", "9" * 100_000]:
        assert visitor.give_code(code).status_code == 200


@pytest.mark.parametrize("change", [None, {"password": "another"}, {"is_active": False}])
def test_a_half_made_sign_in_lapses(recovery_codes, clock, change):
    visitor = Visitor()
    visitor.give_password()
    if change:
        User.objects.update(**change)
    else:
        clock.advance(minutes=16)
    assert "has lapsed" in visitor.get(visitor.give_code(app_code()).url).text
    assert not visitor.is_in


def test_wrong_codes_add_up_over_addresses_and_hours_until_the_password_changes(
    ann, recovery_codes, clock
):
    def guessing(address):
        visitor = Visitor(address)
        visitor.give_password()
        assert [visitor.give_code("000000").status_code for _ in range(10)] == [200] * 10
        visitor.give_password()
        return visitor.give_code(app_code())

    waits = []
    for number in range(3):
        refusal = guessing(f"192.0.2.{number}")
        waits.append(int(refusal["Retry-After"]) / 60)
        clock.advance(minutes=15)
    assert waits == [15, 15, 23.5 * 60]
    assert "24 hours" in refusal.text
    assert history(ann)[-1] == "a visitor: Made to wait after 30 wrong two-factor codes."

    ann.set_password(PASSWORD)
    ann.save()
    assert Visitor().sign_in(app_code()).is_in


def test_an_invitation_waits_for_the_code(ann, recovery_codes):
    bo, visitor = researcher("bo"), Visitor()
    study = load_study(study_text(), "study.yaml", by=bo).study
    link = f"/join/{invitations.invite(study, 'viewer', by=bo)}/"
    onward = visitor.post(link, {"do": "sign_in", "username": "ann", "password": PASSWORD}).url
    visitor.post(link, {"do": "join"})
    assert (visitor.is_in, len(teams.members(study))) == (False, 1)
    assert link not in repr(dict(visitor.session))

    assert visitor.post(onward, {"code": app_code()}).url == link
    visitor.post(link, {"do": "join"})
    assert {each.user for each in teams.members(study)} == {ann, bo}


def test_under_another_secret_key_only_recovery_codes_work(recovery_codes, settings):
    assert two_factor.with_lost_keys() == []
    settings.SECRET_KEY = "that of a new machine"
    assert two_factor.with_lost_keys() == ["ann"]
    visitor = Visitor()
    visitor.give_password()
    assert "Enter one of your recovery codes" in visitor.give_code(app_code()).text
    assert not visitor.is_in
    visitor.give_code(recovery_codes[0])
    assert "Set up the app again" in visitor.get(OWN_PAGE).text


def test_the_command_is_the_way_back_in(ann, recovery_codes, cli):
    result, visitor = cli("admin", "ann"), Visitor()
    visitor.give_password(password=result.stdout.split()[-1])
    assert visitor.is_in
    assert "Turning off two-factor" in result.stderr
    assert history(ann)[-1] == "command line: Turned off two-factor sign-in."
