"""Roles, hand-overs and invitations, through the admin."""

import logging
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission, User
from django.db.models import ProtectedError
from django.test import Client
from django.utils import timezone

from core import audit, invitations, teams
from core.access import MANAGE_TEAM, SEE_IDS, may, permitted
from core.logs import RedactingFormatter
from core.models import Invitation, Membership
from experiments.models import Study
from experiments.studies import load_study, new_study, open_study
from relylab.errors import UserError
from stimuli.banks import STARTER_BANKS, bank_names, import_bank
from stimuli.models import STARTER_NAMES
from tests.support.database import Person
from tests.support.studies import advice, study_text
from tests.support.teams import PASSWORD, client_of, researcher

pytestmark = pytest.mark.django_db

VIEW, RUNS, EDIT = "experiments.view_study", "participants.view_run", "experiments.change_study"
SIGN_UP = {"do": "sign_up", "username": "bo", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def ann():
    return researcher("ann")


@pytest.fixture
def study(ann):
    return load_study(study_text(), "study.yaml", by=ann).study


@pytest.fixture
def bank_file(tmp_path):
    (path := tmp_path / "items.csv").write_text("question,A,B,answer,ai_answer\nWhy?,x,y,A,A\n")
    return path


def page(study, name="team"):
    return f"/admin/experiments/study/{study.pk}/{name}/"


def places(subject):
    return {each.user.username: (each.role, each.sees_ids) for each in teams.members(subject)}


def link_to(study, by, **place):
    made = client_of(by).post(page(study), {"do": "invite", "role": "editor"} | place)
    return re.search(r"/join/[-\w]+/", made.text)[0]


@pytest.mark.parametrize(
    ("role", "sees_ids", "rights"),
    [
        ("viewer", False, {VIEW, RUNS}),
        ("viewer", True, {VIEW, RUNS, SEE_IDS}),
        ("editor", False, {VIEW, RUNS, EDIT}),
        ("owner", False, {VIEW, RUNS, EDIT, MANAGE_TEAM, "experiments.delete_study"}),
    ],
)
def test_a_role_holds_on_its_own_study_alone(
    study, role, sees_ids, rights, django_assert_num_queries
):
    other, bo = load_study(study_text(slug="other"), "other.yaml").study, researcher("bo")
    teams.set_member(study, bo, role, sees_ids=sees_ids)
    every = [VIEW, RUNS, EDIT, SEE_IDS, MANAGE_TEAM, "experiments.delete_study"]
    with django_assert_num_queries(3):  # their own permissions, their groups', their teams
        assert {right for right in every if may(bo, right, study)} == rights
        assert not any(may(bo, right, other) for right in every)
    for right in every:
        assert list(permitted(bo, right, Study.objects.all())) == [study] * (right in rights)
    bo.is_active = False
    assert not may(bo, VIEW, study)


def test_a_member_without_the_right_is_told_whom_to_ask(study, ann):
    User.objects.filter(pk=ann.pk).update(email="ann@example.org")
    teams.set_member(study, bo := researcher("bo"), "viewer")
    refusal = client_of(bo).get(page(study, "edit"))
    assert refusal.status_code == 403
    assert "to be an editor of" in refusal.text
    assert "ann@example.org" in refusal.text


@pytest.mark.parametrize(("role", "sees_ids"), [("editor", False), ("viewer", True)])
def test_seeing_ids_is_a_right_of_its_own(study, role, sees_ids):
    run = Person(open_study(study), "PROLIFIC-7").run
    teams.set_member(study, bo := researcher("bo"), role, sees_ids=sees_ids)
    client, runs = client_of(bo), "/admin/participants/run/"
    shown = client.get(f"{runs}{run.pk}/change/").text
    assert ("PROLIFIC-7" in shown) == sees_ids
    assert run.token not in shown  # which takes both
    assert (run.pseudonym in client.get(runs, {"q": "prolific-7"}).text) == sees_ids
    assert ('name="with_ids"' in client.get(page(study, "change")).text) == sees_ids
    export = {"table": "participants", "source": "live", "format": "csv", "with_ids": "on"}
    assert client.get(page(study, "export"), export).status_code == (200 if sees_ids else 403)


def test_a_study_is_handed_over_but_never_left_without_an_owner(study, ann):
    teams.set_member(study, bo := researcher("bo"), "editor")
    client, which = client_of(ann), dict(teams.members(study).values_list("user", "pk"))
    for attempt in [{"do": "leave"}, {"do": "save", "which": which[ann.pk], "role": "viewer"}]:
        assert "ann is the only owner" in client.post(page(study), attempt, follow=True).text
    assert places(study) == {"ann": ("owner", True), "bo": ("editor", False)}

    link = link_to(study, ann, role="owner")
    client.post(page(study), {"do": "save", "which": which[bo.pk], "role": "owner"})
    assert client.post(page(study), {"do": "leave"}).url == "/admin/"
    assert places(study) == {"bo": ("owner", False)}
    assert client.get(page(study)).status_code == client.get(link).status_code == 404


def test_deleting_accounts_never_takes_the_last_owner(study, ann, admin_client):
    refusal = admin_client.post(f"/admin/auth/user/{ann.pk}/delete/", {"post": "yes"})
    assert "ann, owner of the study" in refusal.text
    teams.set_member(study, researcher("bo"), "owner")
    with pytest.raises(ProtectedError):
        User.objects.filter(username__in=["ann", "bo"]).delete()
    admin_client.post(f"/admin/auth/user/{ann.pk}/delete/", {"post": "yes"})
    assert places(study) == {"bo": ("owner", False)}
    assert str(audit.history(study)[0]) == "admin: Deleted the account of ann."


def test_an_administrator_gives_a_commands_study_its_owner(admin_client, ann):
    study = new_study("judge-advisor", slug="made").study
    assert "has no owner yet" in admin_client.get(page(study)).text
    admin_client.post(page(study), {"do": "add", "user": ann.pk, "role": "owner"})
    assert places(study) == {"ann": ("owner", False)}
    client_of(ann).post(page(study), {"do": "add", "user": researcher("bo").pk, "role": "owner"})
    assert list(places(study)) == ["ann"]


def test_a_link_makes_one_account_which_can_start_studies(study, ann):
    link, client = link_to(study, ann, sees_ids="on"), Client()
    assert link.split("/")[2] not in str(list(Invitation.objects.values()))
    assert "as an editor who sees" in client.get(link).text
    assert "didn’t match" in client.post(link, SIGN_UP | {"password2": "other"}).text
    assert not User.objects.filter(username="bo").exists()

    assert client.post(link, SIGN_UP).url == page(study, "change")
    assert places(study)["bo"] == ("editor", True)
    client.post("/admin/experiments/study/add/", {"preset": "judge-advisor", "slug": "own"})
    assert places(Study.objects.get(slug="own")) == {"bo": ("owner", True)}
    assert Client().post(link, SIGN_UP | {"username": "cy"}).status_code == 404
    assert not User.objects.filter(username="cy").exists()


def test_a_link_takes_an_account_and_never_demotes(study, ann):
    link, bo = link_to(study, ann, role="viewer"), researcher("bo")
    client_of(ann).post(link, {"do": "join"})
    client_of(bo).get(link)
    Client().post(link, {"do": "join"})
    Client().post(link, {"do": "sign_in", "username": "bo", "password": "wrong"})
    assert places(study) == {"ann": ("owner", True)}
    Client().post(link, {"do": "sign_in", "username": "bo", "password": PASSWORD})
    assert places(study)["bo"] == ("viewer", False)


def test_of_two_who_opened_one_link_only_the_first_joins(study, ann):
    key = invitations.invite(study, "viewer", by=ann)
    first, second = invitations.find_invitation(key), invitations.find_invitation(key)
    invitations.accept(first, researcher("bo"))
    with pytest.raises(invitations.Lapsed):
        invitations.accept(second, researcher("cy"))
    assert list(places(study)) == ["ann", "bo"]


@pytest.mark.parametrize("why", ["revoked", "expired", "inviter gone", "study gone"])
def test_a_link_lapses(study, ann, why):
    link = link_to(study, ann)
    if why == "revoked":
        client_of(ann).post(page(study), {"do": "revoke", "which": Invitation.objects.get().pk})
    elif why == "expired":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif why == "inviter gone":
        User.objects.update(is_active=False)
    else:
        client_of(ann).post(page(study, "delete"), {"post": "yes"})
        assert not Membership.objects.exists()
    refusal = Client().post(link, SIGN_UP)
    assert (refusal.status_code, User.objects.count()) == (404, 1)
    assert "Ask whoever sent it" in refusal.text


def test_a_links_key_stays_out_of_logs(study, ann):
    line = logging.makeLogRecord({"msg": f"Internal Server Error: {link_to(study, ann)}"})
    assert RedactingFormatter().format(line) == "Internal Server Error: /join/…/"


def test_an_editor_keeps_the_studys_bank_but_names_no_other(ann, bank_file):
    for name in ("used", "unused"):
        import_bank(bank_file, name=name, by=ann)
    study = load_study(study_text(advice(bank="used")), "study.yaml", by=ann).study
    teams.set_member(study, bo := researcher("bo"), "editor")
    assert bank_names(bo) == []
    load_study(study_text(advice(bank="used"), advice(name="more")), "study.yaml", by=bo)
    assert bank_names(bo) == ["starter"]
    for name in ("unused", "not-yet-made"):
        with pytest.raises(UserError, match=f"You have no bank '{name}'"):
            load_study(study_text(advice(bank=name)), "study.yaml", by=bo)


def test_nobody_takes_a_name_that_other_teams_studies_may_use(ann, bank_file):
    assert set(STARTER_NAMES) <= set(STARTER_BANKS)
    teams.delete_shared(import_bank(bank_file, name="gone", by=ann).bank, by=ann)
    import_bank(bank_file, name="kept", by=ann)
    bo = researcher("bo")
    for name in ("starter-open", "gone", "kept"):
        with pytest.raises(UserError, match="taken"):
            import_bank(bank_file, name=name, by=bo)
    import_bank(bank_file, name="gone", by=ann)
    assert bank_names() == ["gone", "kept"]


def test_a_researchers_form_offers_rights_in_words_and_takes_any(admin_client, ann):
    address, raw = (
        f"/admin/auth/user/{ann.pk}/change/",
        Permission.objects.get(codename="add_tally"),
    )
    form = admin_client.get(address).text
    assert "Start studies of their own" in form
    assert raw.name not in form
    joined = {"date_joined_0": "2026-01-01", "date_joined_1": "12:00"}
    admin_client.post(address, {"username": "ann", "user_permissions": [raw.pk]} | joined)
    assert list(ann.user_permissions.all()) == [raw]
    assert raw.name in admin_client.get(address).text
