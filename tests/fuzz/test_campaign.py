"""Each fuzzer fails once a fault is planted deep in what it drives."""

import re
from itertools import takewhile

import pytest
from django.db.models import F

from participants.models import Run
from participants.rights import views
from tests.fuzz import test_actions, test_routes, test_studies, test_tables
from tests.fuzz.campaign import Campaign
from tests.fuzz.test_actions import clock  # noqa: F401
from tests.fuzz.test_routes import sound_requests  # noqa: F401


class Planted(Exception):
    pass


def fault(*args, **options):
    raise Planted


@pytest.fixture
def brief(db):
    """It stops at its first finding."""

    class Brief(Campaign):
        def cases(self, count):
            return takewhile(lambda _: not self.findings, super().cases(count))

    return Brief("planted")


def test_a_hang_is_a_finding(db):
    campaign = Campaign("hang", cpu_seconds=0.05)
    with campaign.trying("a pattern"):
        re.fullmatch("(a+)+", "a" * 60 + "!")
    with pytest.raises(AssertionError, match="Hang"):
        campaign.conclude()


def test_refusing_everything_is_no_pass(db):
    campaign = Campaign("shallow")
    campaign.count(accepted=False)
    with pytest.raises(AssertionError):
        campaign.conclude()


def test_odd_requests(brief, client, sound_requests, monkeypatch):  # noqa: F811
    monkeypatch.setattr(views, "withdraw", fault)
    with pytest.raises(AssertionError, match="Planted"):
        test_routes.test_routes(brief, client, sound_requests)


def test_actions_that_are_refused_but_stored(brief, client, admin_client, clock, monkeypatch):  # noqa: F811
    def careless(self, body):
        if (reply := send(self, body)).status_code == 400:
            Run.objects.update(slot=F("slot") + 1)
        return reply

    send = test_actions.Player.send
    monkeypatch.setattr(test_actions.Player, "send", careless)
    with pytest.raises(AssertionError, match="a refused action changed the run"):
        test_actions.test_actions("judge-advisor", brief, client, admin_client, clock)


def test_study_files(brief, cli, client, tmp_path, monkeypatch):
    monkeypatch.setattr("experiments.studies.freeze", fault)
    with pytest.raises(AssertionError, match="Planted"):
        test_studies.test_study_files(brief, cli, client, tmp_path)


def test_banks(brief, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("stimuli.banks.store_image", fault)
    with pytest.raises(AssertionError, match="Planted"):
        test_tables.test_banks(brief, cli, tmp_path)


def test_trial_tables(brief, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("relylab.analysis.terminal.render", fault)
    with pytest.raises(AssertionError, match="Planted"):
        test_tables.test_trial_tables(brief, cli, tmp_path)
