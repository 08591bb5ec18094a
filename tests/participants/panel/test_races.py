"""Two experts ask at once, each on a connection of their own, as two processes would."""

import threading
from contextlib import closing

import pytest
from django.db import connection

from participants.panel import sitting
from participants.panel.models import Panel, PanelQuerySet, Question
from tests.participants.panel.support import YES, Bench, Expert
from tests.participants.test_races import at_once

pytestmark = pytest.mark.django_db(transaction=True)


def settling(expert):
    def settle():
        with closing(connection):
            return expert.settle().place

    return settle


@pytest.mark.parametrize("locked", [False, True])
def test_only_the_lock_keeps_two_experts_from_being_asked_about_one_item(locked, monkeypatch):
    bench = Bench(items=2)
    experts = [bench.join(name) for name in "ab"]
    for expert in experts:
        expert.act(bench.now, label=YES)
    bench.tend()
    Question.objects.filter(case__place=1).delete()
    Panel.objects.update(begun=1)

    # SQLite's transactions take turns by themselves.
    if races := not locked and connection.vendor == "postgresql":
        both_have_read, judge, waited = threading.Barrier(2), sitting.judge, threading.local()

        def judge_together(*given):
            if not vars(waited):
                waited.once = both_have_read.wait()
            return judge(*given)

        monkeypatch.setattr(PanelQuerySet, "locked", lambda panels: panels)
        monkeypatch.setattr(sitting, "judge", judge_together)

    assert at_once(*map(settling, experts)).count(1) == (2 if races else 1)


def test_the_first_experts_share_one_panel_however_close_they_come():
    bench = Bench()
    experts = [Expert(bench, name) for name in "abc"]
    for expert in experts:
        expert.act(bench.now, next=True)
    assert at_once(*map(settling, experts)) == [0, 0, 0]
    assert (bench.panel.seats.count(), bench.panel.cases.count()) == (3, 1)
