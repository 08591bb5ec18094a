"""Turning two-factor sign-in on and off, by choice or because the site requires it."""

import runpy
from base64 import b32encode

import pytest
from django.contrib.sessions.models import Session

from core import invitations, sockets
from core.accounts import delete_account
from core.models import Secret
from core.signin import two_factor
from experiments.studies import load_study
from relylab.errors import UserError
from tests.core.signin.visitor import (
    OWN_PAGE,
    SET_UP,
    Visitor,
    app_code,
    codes_on,
    history,
    key_on,
    whole_database,
)
from tests.support.studies import study_text
from tests.support.teams import PASSWORD, client_of, researcher

FIRST_SET_UP = "/admin/login/set-up/"


@pytest.fixture
def require(settings, monkeypatch):
    """Gives this process the settings that the variable makes."""

    def require(value="1"):
        monkeypatch.setenv("RELYLAB_REQUIRE_TWO_FACTOR", value)
        made = runpy.run_path(settings.ASSETS / "config/settings/sign_in.py")
        for name in ("REQUIRE_TWO_FACTOR", "AUTHENTICATION_BACKENDS"):
            setattr(settings, name, made[name])

    return require


def signed_in(name="ann"):
    visitor = Visitor()
    visitor.give_password(name)
    return visitor


def set_up_app(visitor, address=SET_UP):
    key = key_on(visitor.get(address).text)
    return key, visitor.post(address, {"code": app_code(key), "password": PASSWORD})


def test_it_is_on_only_once_the_app_and_the_password_are_confirmed(ann):
    owner = signed_in()
    key = key_on(owner.get(SET_UP).text)
    for code, password in [(app_code(key, 5), PASSWORD), (app_code(key), "wrong")]:
        page = owner.post(SET_UP, {"code": code, "password": password})
        assert key_on(page.text) == key
        assert not two_factor.is_on(ann)

    _, page = set_up_app(owner)
    assert "no-store" in page["Cache-Control"]
    assert len(set(codes_on(page.text))) == 10
    assert codes_on(owner.get(OWN_PAGE).text) == []
    assert key_on(owner.get(SET_UP).text) != key
    assert [Visitor().sign_in(app_code(key, n)).is_in for n in (0, 1)] == [False, True]
    assert history(ann) == ["ann: Turned on two-factor sign-in."]


def test_turning_it_on_ends_their_other_sessions(ann):
    owner, other, copy = signed_in(), signed_in(), Visitor()
    colleague = signed_in(researcher("bo").username)
    copy.cookies["sessionid"] = owner.cookies["sessionid"].value
    set_up_app(owner)
    assert [each.is_in for each in (owner, other, copy, colleague)] == [True, False, False, True]


def test_the_database_holds_no_key_or_code(ann):
    def stored():
        return whole_database() + repr([each.get_decoded() for each in Session.objects.all()])

    owner = signed_in()
    owner.get(SET_UP)
    before = stored()
    key, page = set_up_app(owner)
    codes, everything = codes_on(page.text), before + stored()
    secrets = [key.hex(), b32encode(key).decode(), *codes, *(c.replace("-", "") for c in codes)]
    assert [each for each in secrets if each in everything] == []

    delete_account(ann)
    assert not Secret.objects.exists()


def test_a_new_app_replaces_the_old_one_and_its_codes(recovery_codes, clock):
    key, _ = set_up_app(Visitor().sign_in(app_code()))
    clock.advance(minutes=1)
    tried = [app_code(), recovery_codes[0], app_code(key)]
    assert [Visitor().sign_in(code).is_in for code in tried] == [False, False, True]


@pytest.mark.parametrize("proof", ["password", "app", "recovery"])
def test_turning_it_off_takes_proof(ann, recovery_codes, proof):
    owner = Visitor().sign_in(app_code())
    for wrong in ["", "wrong", app_code()]:
        owner.post(OWN_PAGE, {"do": "turn_off", "proof": wrong})
    assert two_factor.is_on(ann)
    right = {"password": PASSWORD, "app": app_code(steps_ahead=1), "recovery": recovery_codes[0]}
    owner.post(OWN_PAGE, {"do": "turn_off", "proof": right[proof]})
    assert (owner.is_in, signed_in().is_in, Secret.objects.exists()) == (True, True, False)
    assert history(ann)[-1] == "ann: Turned off two-factor sign-in."


def test_renewing_recovery_codes_takes_proof_and_ends_the_old_ones(ann, recovery_codes):
    owner = client_of(ann)
    assert codes_on(owner.post(OWN_PAGE, {"do": "renew", "proof": "wrong"}).text) == []
    new = codes_on(owner.post(OWN_PAGE, {"do": "renew", "proof": PASSWORD}).text)
    assert [Visitor().sign_in(code).is_in for code in (recovery_codes[0], new[0])] == [False, True]


@pytest.mark.parametrize("address", [OWN_PAGE, SET_UP])
def test_these_pages_are_no_way_to_guess_a_password(ann, recovery_codes, address):
    owner, body = client_of(ann), {"do": "renew", "proof": "no", "password": "no", "code": "1"}
    assert [owner.post(address, body).status_code for _ in range(11)] == [200] * 10 + [429]


def test_an_administrator_resets_someone_elses_but_not_their_own(
    ann, recovery_codes, admin_user, admin_client
):
    lost_phone, reset = Visitor().sign_in(app_code()), f"/admin/auth/user/{ann.pk}/two-factor/"
    assert reset in admin_client.get(f"/admin/auth/user/{ann.pk}/change/").text
    assert client_of(researcher("bo")).post(reset).status_code == 403
    assert admin_client.get(reset).status_code == 200
    assert two_factor.is_on(ann)
    admin_client.post(reset)
    assert (lost_phone.is_in, signed_in().is_in) == (False, True)
    assert history(ann)[-1] == "admin: Turned off two-factor sign-in."

    two_factor.turn_on(admin_user, key=bytes(20), step=0)
    own = f"/admin/auth/user/{admin_user.pk}/two-factor/"
    assert client_of(admin_user).post(own).url == OWN_PAGE
    assert two_factor.is_on(admin_user)


def test_a_requirement_ends_earlier_sessions_and_holds_people_at_the_door(ann, require):
    earlier = signed_in()
    scope = {"headers": [(b"cookie", f"sessionid={earlier.cookies['sessionid'].value}".encode())]}
    assert sockets.researcher(scope) == ann
    require()
    assert (earlier.is_in, sockets.researcher(scope)) == (False, None)

    visitor = Visitor()
    address, _ = visitor.get(visitor.give_password().url, follow=True).redirect_chain[-1]
    visitor.post(address, {"code": "wrong"})
    assert not visitor.is_in
    _, page = set_up_app(visitor, address)
    assert (visitor.is_in, len(codes_on(page.text))) == (True, 10)

    visitor.post(OWN_PAGE, {"do": "turn_off", "proof": PASSWORD})
    assert two_factor.is_on(ann)


def test_the_password_alone_never_replaces_an_app(ann, require):
    require()
    owner, latecomer = signed_in(), signed_in()
    unused = key_on(latecomer.get(FIRST_SET_UP).text)
    key, _ = set_up_app(owner, FIRST_SET_UP)
    latecomer.post(FIRST_SET_UP, {"code": app_code(unused)})
    assert (latecomer.is_in, two_factor.key_of(ann)) == (False, key)


def test_a_new_account_sets_up_an_app_before_it_sees_the_study(ann, require):
    require()
    study, visitor = load_study(study_text(), "study.yaml", by=ann).study, Visitor()
    body = {"do": "sign_up", "username": "bo", "password1": PASSWORD, "password2": PASSWORD}
    link = f"/join/{invitations.invite(study, 'viewer', by=ann)}/"
    address, _ = visitor.post(link, body, follow=True).redirect_chain[-1]
    assert not visitor.is_in
    _, page = set_up_app(visitor, address)
    then = f"/admin/experiments/study/{study.pk}/change/"
    assert f'href="{then}"' in page.text
    assert visitor.get(then).status_code == 200


def test_a_misspelt_requirement_is_refused(require):
    with pytest.raises(UserError, match="Set it to 1"):
        require("true")
