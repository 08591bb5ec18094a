"""One person at two doors at once. SQLite runs one transaction at a time, so it has no race."""

import threading
from contextlib import suppress

import pytest
from django.db import connection

from participants import entry
from tests.participants.admission.test_rules import ARMS, finish, study, verdict
from tests.participants.test_races import at_once
from tests.support.database import draft
from tests.support.studies import DEBRIEF


def arriving(study, name):
    def arrive():
        try:
            return verdict(study, name)
        finally:
            connection.close()

    return arrive


@pytest.mark.django_db(transaction=True)
def test_two_studies_that_exclude_each_other_share_nobody(monkeypatch):  # F16
    draft(DEBRIEF, slug="two")
    one = study("one", entry={"exclude_studies": ["two"]})
    two = study("two", entry={"exclude_studies": ["one"]})
    deal = entry._deal

    def race(name, patience):
        """The worst timing: each waits, after its check, for the other to have checked too."""
        both_checked = threading.Barrier(2)

        def deal_later(*args):
            with suppress(threading.BrokenBarrierError):
                both_checked.wait(patience)
            return deal(*args)

        monkeypatch.setattr(entry, "_deal", deal_later)
        return sorted(at_once(arriving(one, name), arriving(two, name)))

    if connection.vendor == "postgresql":
        with monkeypatch.context() as unguarded:
            unguarded.setattr(entry, "lock_person", lambda arrival: None)
            assert race("unguarded", patience=60) == ["in", "in"]
    assert race("guarded", patience=0.5) == ["in", "took_part_before"]


@pytest.mark.django_db(transaction=True)
def test_a_rush_on_a_follow_up_fills_each_condition_exactly():  # F16
    first = study("first", factors=ARMS)
    earlier = {finish(first, f"p{number}") for number in range(8)}
    second = study("second", factors=ARMS, participants=4, entry={"follow_up": {"of": "first"}})
    verdicts = at_once(*(arriving(second, run.recruiter_id) for run in earlier))
    assert sorted(verdicts) == ["full"] * 4 + ["in"] * 4
    later = set(second.runs.values_list("pseudonym", "condition"))
    assert later < {(run.pseudonym, run.condition) for run in earlier}
    assert sorted(condition for _, condition in later) == ["a", "a", "b", "b"]
