"""What happened after the backup was made is neither repeated nor silently undone."""

import json

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from core import invitations, vault
from core.models import Job
from core.signin import two_factor
from experiments.studies import open_study
from operations.backup.saving import save
from participants.arrivals import Refused
from participants.models import Run
from participants.pay import files, jobs, terms
from participants.prolific.models import TOKEN
from participants.recruiters.models import Setup
from participants.rights.forgetting import forget_ids, with_ids
from participants.rights.withdrawing import withdraw
from relylab.errors import UserError
from tests.operations.backup.sites import in_one_line, lose_everything
from tests.participants.pay import people
from tests.participants.pay.conftest import api  # noqa: F401 (a fixture)
from tests.participants.rights.people import STEPS, finisher, stored
from tests.participants.rights.searching import tables_with
from tests.support.database import Person, draft, opened
from tests.support.jobs import perform_all
from tests.support.teams import client_of, researcher


def test_a_payout_that_went_after_the_backup_is_not_sent_again(api, file, cli, admin_user):  # noqa: F811
    study = people.listed(api, [30, 40])
    people.approve(study)
    save(file)
    perform_all()
    api.settle()
    assert len(api.charged) == 1
    lose_everything()

    said = in_one_line(cli("restore", file).stdout)
    assert "Payments are on hold in study" in said
    assert Job.objects.get(kind="pay.send").status == "cancelled"
    jobs.keep_up()
    perform_all()
    assert people.states(study, kind="bonus") == ["owed"] * 2
    with pytest.raises(UserError, match="on hold"):
        people.approve(study)

    client = client_of(admin_user)
    assert "Payments are on hold" in client.get(people.page(study)).text
    assert "on hold." not in client.post(people.page(study), {"do": "lift"}, follow=True).text
    # Even an owner who didn't check is stopped, by what Prolific shows.
    people.approve(study)
    perform_all()
    assert len(api.charged) == 1


def test_a_payment_file_is_held_back_too(file, cli):
    study = people.paying()
    people.finish(study, [30], "prolific")
    terms.set_caps(study, {"GBP": 100}, by=None)
    payout = people.approve(study, people.FILE)
    save(file)
    lose_everything()
    cli("restore", file)
    with pytest.raises(UserError, match="on hold"):
        files.download(payout, "plain", by=None)
    files.confirm_paid(payout, by=None)
    assert people.states(study) == ["confirmed"]


def test_what_needs_the_old_key_is_named_and_works_once_that_is_back(file, cli, settings):
    study, ada, old_key = opened(*STEPS), researcher("ada"), settings.SECRET_KEY
    finisher(study, "ann")
    forget_ids(study, with_ids(study), by=None)
    vault.keep(study, TOKEN, "a token")
    vault.keep(Setup.objects.create(study=draft(slug="credits")), "Sona completion URL", "another")
    two_factor.turn_on(ada, key=b"twenty bytes of key.", step=0)
    invitations.invite(study, "viewer", by=User.objects.create_superuser("root"))
    save(file)

    lose_everything()
    assert "secret key" not in cli("restore", file).stdout
    assert not invitations.pending(study).exists()

    lose_everything()
    settings.SECRET_KEY = "the key of another server"
    said = in_one_line(cli("restore", file).stdout)
    assert "study: enter the Prolific token again" in said
    assert "credits: enter the Sona completion URL again" in said
    assert "ada: their authenticator app won't work" in said
    assert "study: people whose IDs were removed are no longer recognised" in said
    assert two_factor.is_on(ada)

    settings.SECRET_KEY = old_key
    assert vault.reveal(study, TOKEN) == "a token"
    with pytest.raises(Refused):
        Person(study, "ann")


def test_later_withdrawals_are_applied_again_from_a_studys_list(file, cli, admin_user):
    study, follow_up = opened(*STEPS), open_study(draft(*STEPS, slug="follow-up"))
    ann, bob, other_session = finisher(study, "ann"), finisher(study, "bob"), Person(follow_up).run
    Run.objects.filter(pk=other_session.pk).update(pseudonym=ann.pseudonym)
    save(file)
    for run in (ann, finisher(study, "later")):
        withdraw(run, by=None)
    listed, export = file.with_name("list.csv"), file.with_name("export.csv")
    address = reverse("admin:study_withdrawn", args=[study.pk])
    listed.write_bytes(client_of(admin_user).get(address).content)

    def statuses():
        return [stored(run).status for run in (ann, bob, other_session)]

    lose_everything()
    assert "Anyone who withdrew after the backup is back" in cli("restore", file).stdout
    for text, said in [
        (f"participant,study\n{bob},study\n", "isn't a list of withdrawals"),
        (f"participant,withdrawn_at,study\n*{bob}*,,study\n", "line 2"),
        ("", "export.csv"),
    ]:
        export.write_text(text)
        assert said in cli("withdraw", "--list", export, "--yes").stderr
    assert cli("withdraw", "--list", listed).exit_code == 1  # it asks first
    assert statuses() == ["completed", "completed", "active"]
    assert "Erased: 1." in cli("withdraw", "--list", listed, "--yes").stdout
    assert statuses() == ["withdrawn", "completed", "active"]

    lose_everything()
    result = cli("restore", file, "--withdrawn", listed, "--json")
    assert json.loads(result.stdout)["withdrawn_again"] == 1
    assert statuses() == ["withdrawn", "completed", "active"]
    assert tables_with("mark-ann") == set()
