"""Who is asked what. The expected chances are in support.py."""

from collections import Counter
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.models import Job
from experiments.paradigms.expert_labels.asking import NextItem
from experiments.studies import close_study, pause_study
from participants.panel import asking, fitting, links, sitting
from participants.panel.models import Panel, Question
from tests.participants.panel.support import NO, YES, Bench
from tests.support.database import Person, opened
from tests.support.jobs import perform_all

pytestmark = pytest.mark.django_db


def near(chance):
    return pytest.approx(chance, abs=0.02)


def test_everyone_labels_the_warm_up_even_once_it_is_decided():
    bench = Bench(warm_up=2)
    for expert in [bench.join(name) for name in "abc"]:
        assert [expert.place, expert.label().place] == [0, 1]
        expert.act(bench.now, label=YES)
    assert [row["labels"] for row in bench.rows()[:2]] == [3, 3]


def test_the_most_informative_expert_is_asked_and_the_others_wait():
    bench = Bench(items=2)
    a, b, c = (each.settle() for each in bench.warmed_up())
    assert (a.stage, b.place, c.stage) == ("waiting", 1, "waiting")
    asked = Question.objects.get(case__place=1)
    assert (asked.reason, asked.certainty, asked.fit) == ("best", near(0.682), 1)
    row = bench.rows()[1]
    assert [row[f"would:{name}:Yes"] for name in "abc"] == near([0.6778, 0.6406, 0.5789])


@pytest.mark.parametrize(("rate", "labels"), [(0.4, 0), (0.15, 1), (0, 2)])
def test_asking_stops_at_the_error_rate_or_once_no_vote_could_change_it(rate, labels):
    bench = Bench(items=2, error_rate=rate)
    experts = bench.warmed_up()
    for expert in experts * 3:
        expert.work()
    row = bench.rows()[1]
    assert (row["labels"], row["consensus"]) == (labels, "Yes")
    assert row["state"] == ("settled" if rate else "decided")
    assert {expert.stage for expert in experts} == {"done"}


def test_a_tie_is_reported_as_one():
    bench = Bench(items=2, experts=["a", "b"])
    bench.join("a").work(YES)
    bench.join("b").work(NO)
    for row in bench.rows():
        assert (row["state"], row["tied"], row["consensus"]) == ("tie", "Yes|No", None)


def test_a_silent_expert_blocks_nothing_and_their_late_label_is_used():
    bench = Bench(items=2)
    a, b, c = (each.settle() for each in bench.warmed_up())
    bench.wait(minutes=29)
    assert a.look().stage == c.look().stage == "waiting"
    bench.wait(minutes=2)
    assert (c.look().stage, a.look().place) == ("waiting", 1)
    assert Question.objects.get(state="shown").reason == "next_best"
    a.label(YES)
    c.work(NO)
    assert bench.states()[1] == "best_available"

    bench.wait(days=7)
    assert b.label(NO).stage == "done"
    assert [bench.rows()[1][name] for name in ("state", "consensus")] == ["decided", "No"]
    assert not bench.study.runs.filter(late=True).exists()


@pytest.mark.parametrize("how", ["pass", "leave", "away"])
def test_a_question_goes_at_once_to_the_next_best(how):
    bench = Bench(items=2)
    a, b, c = (each.settle() for each in bench.warmed_up())
    if how == "away":
        links.set_away(bench.study, "b", away=True)
    else:
        b.do(**{"pass" if how == "pass" else "leave_study": True})
    assert (c.look().stage, a.look().place) == ("waiting", 1)


def test_an_expert_who_is_away_is_asked_nothing_until_they_are_back():
    bench = Bench(items=2)
    links.set_away(bench.study, "b", away=True)
    assert (b := bench.join("b")).stage == "waiting"
    links.set_away(bench.study, "b", away=False)
    assert b.look().place == 0


def test_a_closed_study_keeps_nobody_waiting_and_a_paused_one_does():
    bench = Bench(items=2)
    links.set_away(bench.study, "c", away=True)
    (a, b), c = (each.settle() for each in bench.warmed_up("ab")), bench.join("c")
    pause_study(bench.study)
    assert (a.look().stage, b.place, c.look().stage) == ("waiting", 1, "waiting")
    close_study(bench.study)
    assert (a.look().stage, c.look().stage) == ("done", "done")
    assert c.do().screen["status"] == "completed"
    assert (b.label().stage, a.look().place) == ("done", 1)


def test_experts_who_come_on_different_days_each_get_what_is_still_needed():
    bench = Bench(items=3)
    (a,) = bench.warmed_up("a")
    assert (a.work(YES), a.stage) == ([1, 2], "done")
    assert bench.states() == ["best_available"] * 3
    assert [row["certainty"] for row in bench.rows()] == near([0.885] * 3)

    bench.wait(days=1)
    bench.join("b").label(YES).label(YES).label(NO)
    assert bench.states() == ["decided", "decided", "best_available"]
    assert bench.rows()[2]["certainty"] == near(0.5604)

    bench.wait(days=8)
    assert bench.join("c").work(NO) == [0, 2]
    assert [row["consensus"] for row in bench.rows()] == ["Yes", "Yes", "No"]


def test_an_expert_who_is_needed_later_keeps_their_run():
    bench = Bench(items=2)
    a, b, c = (each.settle() for each in bench.warmed_up())
    bench.wait(hours=8)
    b.label(YES)
    assert (b.stage, bench.states()[1]) == ("done", "best_available")
    assert (a.work(NO), c.work(NO)) == ([1], [1])


def test_a_latecomers_warm_up_puts_settled_items_in_doubt():
    bench = Bench(items=2, error_rate=0.4)
    bench.warmed_up("a")[0].work()
    assert (bench.states()[1], bench.rows()[1]["fit"]) == ("settled", 1)
    b = bench.join("b").label()
    assert b.stage == "waiting"  # not dismissed, while the fit that has seen them is on its way
    perform_all()
    assert (bench.rows()[1]["fit"], b.look().stage) == (2, "done")


def test_each_fit_continues_the_last_and_follows_the_schedule(fits):
    bench = Bench(items=12, error_rate=0.15)
    (a,) = bench.warmed_up("a")
    a.settle()
    while a.stage == "item":
        a.label()
        perform_all()
    assert [len(fit["votes"]) for fit in fits] == [1, 10]
    assert [fit["after"] is None for fit in fits] == [True, False]
    assert fits[1]["votes"][0] == [0, -1, -1]


def test_a_failed_fit_stops_nobody(monkeypatch):
    monkeypatch.setattr(fitting, "learn", lambda *_, **__: 1 / 0)
    bench = Bench(items=3)
    experts = bench.warmed_up()
    assert Job.objects.get().status == "failed"
    for expert in experts * 2:
        expert.work()
    assert bench.states() == ["decided"] * 3
    assert [row["labels"] for row in bench.rows()] == [3, 2, 2]


def test_a_lost_reply_leads_to_the_same_item():
    bench = Bench()
    b = bench.warmed_up()[1]
    offers = [asking.next_offer(b.run.token, NextItem(bank="cases"), bench.now) for _ in "12"]
    assert offers[0].case == offers[1].case is not None
    assert Question.objects.filter(state="shown").count() == 1


def test_everything_but_the_links_is_rebuilt_from_the_trial_table():
    bench = Bench(items=3)
    a, b = bench.join("a"), bench.join("b")
    a.work(YES)
    b.label(YES).label(NO)
    before = bench.rows("labels")
    Panel.objects.all().delete()
    assert bench.join("c").place == 0
    assert bench.rows("labels") == before
    assert bench.states()[0] == "decided"
    assert b.label(YES).stage == "done"


@pytest.mark.parametrize("seed", range(2))
def test_however_experts_come_and_go_each_item_has_one_question_and_all_close(seed):
    rng, bench = Random(seed), Bench(items=4)
    experts = [each.settle() for each in bench.warmed_up()]
    while working := [each for each in experts if each.stage != "done"]:
        expert = rng.choice(working)
        bench.wait(minutes=rng.choice([0, 0, 20]))
        answer = rng.choice([{"label": YES}, {"label": YES}, {"label": NO}, {"pass": True}])
        expert.do(**answer) if expert.stage == "item" else expert.look()
        assert set(Counter(place for place, _ in bench.open_questions()).values()) <= {1}
    for row in bench.rows():
        assert row["state"] == "decided" or row["labels"] + row["passes"] == 3
    for expert in experts:
        items = [trial.data["item"] for trial in expert.run.trials.all()]
        assert len(items) == len(set(items))


def test_queues_stay_short_however_long_an_expert_waits():
    bench = Bench(items=40)
    a, *_ = bench.warmed_up()
    a.settle().look()
    assert len(bench.open_questions()) == 3 * sitting.OPEN_FOR_EACH
    assert bench.states().count("not_begun") == 40 - 1 - 3 * sitting.OPEN_FOR_EACH


def test_a_request_does_bounded_work_and_a_job_does_the_rest(monkeypatch):
    monkeypatch.setattr(asking, "SITTINGS", 1)
    bench = Bench(items=20, error_rate=0.4)
    (a,) = bench.warmed_up("a")
    bench.panel.cases.filter(place__gt=0).delete()
    Panel.objects.update(begun=1)
    assert (a.settle().stage, bench.panel.begun) == ("waiting", 1 + sitting.REVIEWS)
    perform_all()
    assert bench.states()[1:] == ["settled"] * 19


def test_a_preview_shows_a_sample_and_touches_no_panel():
    bench = Bench(items=2)
    preview = Person(bench.study, "me", source="preview")
    offers = [
        asking.next_offer(preview.run.token, NextItem(bank="cases", answered=n), bench.now)
        for n in range(3)
    ]
    assert [offer.status for offer in offers] == ["item", "item", "done"]
    assert not Panel.objects.exists()


def test_other_studies_never_touch_a_panels_tables():
    study = opened()
    with CaptureQueriesContext(connection) as queries:
        Person(study).answer_all()
    assert not [query for query in queries if "panel_" in query["sql"]]
