"""The monitor's figures, against runs worked by hand."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.utils.html import strip_tags

from analysis.monitor import board
from analysis.monitor.arrivals import arrivals
from analysis.results import attrition
from participants.models import FailedCheck, Run, Source
from tests.support.database import Person, draft, opened
from tests.support.studies import CONSENT, DEBRIEF, advice, survey

pytestmark = pytest.mark.django_db

NOON = datetime(2025, 3, 4, 12, tzinfo=UTC)
QUIZ = {
    "type": "comprehension",
    "name": "quiz",
    "questions": [{"text": "Is it?", "options": {"y": "Yes", "n": "No"}, "answer": "y"}],
}
TRIALS = advice(trials=1, flow="never", attention_checks=1)


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def words(response):
    return " ".join(strip_tags(response.text).split())


def page_of(study):
    return f"/admin/experiments/study/{study.pk}/monitor/"


def take_part(study, condition, came, *, tries="y", attentive=True, ends=None):
    """Consents, tries the quiz, and if it `ends` does the rest at that minute."""
    person = Person(study, f"came at {came}", at(came))
    Run.objects.filter(pk=person.run.pk).update(condition=condition)
    if tries is not None:
        person.act(at(came), agree=bool(tries))
    for answer in tries or "":
        person.act(at(came), answers=[answer])
    while ends and person.screen["type"] == "advice":
        item = person.screen["item"]
        asked = [each["text"] in item["question"] for each in item["options"]]
        if "attention check" in item["question"]:
            person.act(at(ends), answer=item["options"][asked.index(attentive)]["key"])
        else:
            person.act(at(ends), answer="A", confidence=0.5)
    if ends:
        person.act(at(ends))


@pytest.fixture
def study():
    """As it stands at minute 100, when those silent since minute 70 have dropped out."""
    settings = {"factors": {"arm": ["a", "b"]}, "participants": 21, "idle_minutes": 30}
    study = opened(CONSENT, QUIZ, TRIALS, DEBRIEF, **settings)
    take_part(study, "a", 1, ends=3)
    take_part(study, "a", 2, tries="ny", ends=6)
    take_part(study, "a", 3, attentive=False, ends=13)
    take_part(study, "b", 4, ends=24)
    take_part(study, "b", 11, tries="nn")  # screened out
    take_part(study, "b", 12, tries="")  # declines
    take_part(study, "a", 13, tries=None)  # never responds
    take_part(study, "b", 14)  # drops out in the trials
    take_part(study, "b", 97)  # is in the trials now
    take_part(study, "a", 98, tries="n")  # is at the quiz now
    bot = Person(study, "some bot", at(50), source=Source.SIMULATED)
    bot.act(at(50), agree=True)
    bot.act(at(50), answers=["n"])
    return study


def test_the_figures(study):
    found = board.read(study, Source.LIVE, at(100))

    assert {each.name: dict(each.counts) for each in found["conditions"]} == {
        "a": {"completed": 3, "active": 1, "expired": 1},
        "b": {"completed": 1, "active": 1, "expired": 1, "declined": 1, "screened_out": 1},
    }
    assert [(each.name, each.beyond, dict(each.counts)) for each in found["funnel"]] == [
        ("", 9, {"expired": 1}),
        ("consent", 8, {"declined": 1}),
        ("quiz", 6, {"screened_out": 1, "active": 1}),
        ("main", 4, {"expired": 1, "active": 1}),
        ("debrief", 4, {}),
    ]
    assert found["quartiles"] == ["3 min 30 s", "7 min 0 s", "12 min 30 s"]  # of 2, 4, 10 and 20
    assert [tuple(each.values()) for each in found["failed_checks"]] == [
        ("main", "Failed an attention check", 1),
        ("quiz", "Comprehension check: wrong at the first try", 3),
        ("quiz", "Comprehension check: wrong at every try", 1),
    ]
    assert found["arrivals"].each == "5 minutes"
    bars = {bar.start: bar.runs for bar in found["arrivals"].bars if bar.runs}
    assert bars == {at(0): 4, at(10): 4, at(95): 2}
    newest = [run.started_at for run in found["latest"]]
    assert newest == [at(minute) for minute in (98, 97, 14, 13, 12, 11, 4, 3)]


def test_the_page_agrees_with_the_attrition_table_and_names_nobody(admin_client, study):
    page = admin_client.get(page_of(study))

    for row in attrition(study, Source.LIVE):
        assert (
            f"{row['condition']} {row['completed']} of 10 or 11 completed {row['started']} arrived"
        ) in words(page)
        assert f"%: {row['expired']} dropped out" in words(page)
    assert "Completed 4 of 21 wanted Arrived 10" in words(page)
    for run in study.runs.all():
        assert run.recruiter_id not in page.text
        assert run.token not in page.text
    all_runs = unescape(re.search(r'id="all-runs" href="(.*?)"', page.text)[1])
    assert admin_client.get(all_runs).context["cl"].result_count == 10


def test_bots_are_shown_on_request_and_marked(admin_client, study):
    text = words(admin_client.get(f"{page_of(study)}board/?source=simulated"))
    assert "Simulated data." in text
    assert "Completed 0 Arrived 1 " in text
    assert "Arrived 10" in words(admin_client.get(f"{page_of(study)}board/?source=nonsense"))


def test_it_reads_no_responses_in_a_fixed_number_of_queries(study, django_assert_max_num_queries):
    with django_assert_max_num_queries(13) as queries:
        board.draw(study, Source.LIVE)
    read = {name for each in queries for name in re.findall(r"participants_(\w+)", each["sql"])}
    assert read == {"run", "failedcheck", "browsererror"}


def test_the_migration_describes_earlier_runs_alike(study):
    def described():
        failures = FailedCheck.objects.values_list("run", "step", "kind")
        return set(Run.objects.values_list("pk", "step", "duration")), set(failures)

    as_they_went = described()
    Run.objects.update(step="", duration=None)
    FailedCheck.objects.all().delete()
    import_module("participants.migrations.0003_monitor").describe_earlier_runs(apps, None)
    assert described() == as_they_went


def test_a_survey_fails_no_check_whatever_its_questions_are_called():
    questions = [{"type": "number", "name": name} for name in ("passed", "failed_checks")]
    Person(opened(survey(*questions))).act(answers={"passed": 0, "failed_checks": 2})
    assert not FailedCheck.objects.exists()


def test_a_step_that_only_one_condition_has_keeps_its_place():
    extra = {"type": "instructions", "name": "extra", "text": "Hello", "when": {"arm": "b"}}
    study = opened(CONSENT, extra, DEBRIEF, factors={"arm": ["a", "b"]})
    Person(study)
    names = [each.name for each in board.read(study, Source.LIVE, NOON)["funnel"]]
    assert names == ["", "consent", "extra", "debrief"]


@pytest.mark.parametrize(("days", "each"), [(0, "minute"), (1, "hour"), (30, "day"), (300, "week")])
def test_bars_widen_to_hold_every_arrival(days, each):
    study, times = opened(), [at(0.5), at(0.5) + timedelta(days=days)]
    for number, time in enumerate(times):
        Person(study, str(number), time)
    found = arrivals(study.pk, Source.LIVE, *times)
    assert (found.each, sum(bar.runs for bar in found.bars)) == (each, 2)


def test_an_empty_monitor_names_the_next_step(admin_client):
    page = page_of(draft())
    steps = {"live": "launch checklist", "preview": "Preview the study", "simulated": "some bots"}
    for source, step in steps.items():
        assert step in admin_client.get(page, {"source": source}).text


def test_it_needs_the_right_to_view_runs(client):
    client.force_login(User.objects.create_user("new", is_staff=True))
    page = page_of(opened())
    assert {client.get(page).status_code, client.get(f"{page}board/").status_code} <= {403, 404}
