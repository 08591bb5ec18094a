"""Earlier studies, follow-ups and devices."""

from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from experiments.studies import load_study, open_study
from participants.admission.devices import kind_of
from participants.admission.models import Trace
from participants.arrivals import Arrival, Refused
from participants.entry import start_run
from participants.models import PlanEntry, Run, Tally
from participants.rights.forgetting import forget_ids, with_ids
from participants.rights.models import Retention
from participants.rights.withdrawing import withdraw
from relylab.errors import UserError
from tests.support.database import Person, draft, opened
from tests.support.studies import CONSENT, DEBRIEF, study_text

pytestmark = pytest.mark.django_db

ARMS = {"arm": ["a", "b"]}
WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36"
MAC = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Safari/605.1.15"
LINUX = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Mobile/15E148 Safari/604.1"
IPAD = "Mozilla/5.0 (iPad; CPU OS 12_5 like Mac OS X) Mobile/15E148 Safari/604.1"
ANDROID = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/126.0 {}Safari/537.36"


def study(slug, **settings):
    return opened(CONSENT, DEBRIEF, slug=slug, **settings)


def finish(study, name, now=None, **arrival):
    person = Person(study, name, now, **arrival)
    person.act(now, agree=True)
    assert person.act(now)["status"] == "completed"
    return person.run


def verdict(study, name, now=None, **arrival):
    try:
        start_run(study, Arrival(name, **arrival), now)
    except Refused as refusal:
        return refusal.reason
    return "in"


def forget(study):
    forget_ids(study, with_ids(study), by=None)


@pytest.fixture
def pilot():
    pilot = study("pilot")
    finish(pilot, "finished")
    Person(pilot, "inside")
    Person(pilot, "dropped", timezone.now() - timedelta(days=1))
    Person(pilot, "declined").act(agree=False)
    finish(pilot, "previewed", source="preview")
    finish(pilot, "elsewhere", recruiter="prolific")
    return pilot


def let_in(study):
    names = ["finished", "inside", "dropped", "declined", "previewed", "elsewhere", "new"]
    return {name for name in names if verdict(study, name) == "in"}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"exclude_studies": ["pilot"]}, {"declined", "previewed", "elsewhere", "new"}),
        (
            {"exclude_studies": ["pilot"], "exclude_who": "completed"},
            {"dropped", "declined", "previewed", "elsewhere", "new"},
        ),
        ({"require_studies": ["pilot"]}, {"finished"}),
        ({"follow_up": {"of": "pilot"}}, {"finished"}),
    ],
)
def test_who_counts_as_having_taken_part(pilot, entry, expected):
    main = study("main", entry=entry)
    assert let_in(main) == expected
    assert main.runs.count() == len(expected)


def test_every_required_study_must_be_finished(pilot):
    other = study("other")
    main = study("main", entry={"require_studies": ["pilot", "other"]})
    assert verdict(main, "finished") == "not_invited"
    finish(other, "finished")
    assert verdict(main, "finished") == "in"


def test_rules_outlast_the_removal_of_ids_but_a_follow_up_cannot(pilot, admin_client):
    forget(pilot)
    excluding = study("excluding", entry={"exclude_studies": ["pilot"]})
    assert let_in(excluding) == {"declined", "previewed", "elsewhere", "new"}
    assert let_in(study("requiring", entry={"require_studies": ["pilot"]})) == {"finished"}
    later = study("later", entry={"follow_up": {"of": "pilot"}})
    assert let_in(later) == set()
    Retention.objects.create(study=pilot, id_days=30)
    page = admin_client.get(f"/admin/experiments/study/{later.pk}/recruit/")
    assert "The IDs of 2 who finished" in page.text
    assert "removes each ID after 30 days" in page.text


def test_withdrawing_opens_neither_the_same_study_nor_one_that_excludes_it():
    pilot = study("pilot")
    withdraw(finish(pilot, "gone"), by=None), forget(pilot)
    assert pilot.runs.get().recruiter_id == ""
    main = study("main", entry={"exclude_studies": ["pilot"], "exclude_who": "completed"})
    assert [verdict(each, "gone") for each in (pilot, main)] == [
        "took_part_here",
        "took_part_before",
    ]


def test_rules_that_can_recognise_nobody_are_pointed_out(pilot, admin_client):
    entry = {"exclude_studies": ["pilot"]}
    with pytest.raises(UserError, match="would recognise nobody"):
        study("main", recruiter="anonymous", entry=entry)
    main = study("main", recruiter="prolific", entry=entry)
    page = admin_client.get(f"/admin/experiments/study/{main.pk}/recruit/")
    assert "by another kind of link" in page.text


def test_a_trace_needs_the_key_and_differs_between_studies(settings):
    for slug in ("one", "two"):
        finish(each := study(slug), "same")
        forget(each)
    assert Trace.objects.count() == 2
    main = study("main", entry={"exclude_studies": ["one"]})
    assert verdict(main, "same") == "took_part_before"
    settings.SECRET_KEY = "another key"
    assert verdict(main, "same") == "in"


def test_those_who_have_begun_previews_and_bots_meet_no_rule(pilot, client):
    main = study("main")
    run = Person(main, "finished").run
    entry = {"exclude_studies": ["pilot"], "follow_up": {"of": "other"}, "min_width": 900}
    study("other"), study("main", entry=entry)
    assert "pixels" not in client.get("/s/main/?participant=finished").text
    assert client.post("/s/main/start?participant=finished").url == run.get_absolute_url()
    assert verdict(main, "new") == "not_invited"
    assert {verdict(main, "new", source=each) for each in ("preview", "simulated")} == {"in"}


def test_a_refusal_comes_on_the_landing_page_and_names_no_study(pilot, client):
    study("main", entry={"exclude_studies": ["pilot"]})
    page = client.get("/s/main/?participant=finished")
    assert "You have taken part in this study, or one like it" in page.text
    assert "pilot" not in page.text
    assert client.post("/s/main/start?participant=finished").status_code == 403


def test_a_study_without_rules_keeps_its_digest_and_pays_no_query_for_them():
    plain = study("plain")
    assert "entry" not in plain.version.design
    assert study("plain", entry={"phones": True}).version == plain.version

    def queries_to_enter(study):
        start_run(study, Arrival("first"))
        with CaptureQueriesContext(connection) as queries:
            start_run(study, Arrival("second"))
        return len(queries)

    study("one"), study("two")
    ruled = study("ruled", entry={"exclude_studies": ["one", "two"]})
    # Their runs and their traces, and on PostgreSQL a lock.
    extra = 3 if connection.vendor == "postgresql" else 2
    assert queries_to_enter(ruled) == queries_to_enter(plain) + extra


def test_a_follow_up_keeps_condition_and_pseudonym_in_any_order_of_return():
    first = study("first", factors={"arm": list("abc")}, participants=7)
    earlier = [finish(first, f"p{number}") for number in range(7)]
    second = study(
        "second", factors={"arm": list("abc")}, participants=7, entry={"follow_up": {"of": "first"}}
    )
    # The fullest condition comes back first, while the others are still empty.
    sizes = Counter(run.condition for run in earlier)
    for run in sorted(earlier, key=lambda run: -sizes[run.condition]):
        later = Person(second, run.recruiter_id).run
        assert (later.condition, later.pseudonym) == (run.condition, run.pseudonym)
        assert later.token != run.token


def test_a_small_follow_up_fills_each_condition_only_to_its_share(admin_client):
    first = study("first", factors=ARMS)
    earlier = sorted((finish(first, f"p{n}") for n in range(8)), key=lambda run: run.condition)
    second = study("second", factors=ARMS, participants=5, entry={"follow_up": {"of": "first"}})
    verdicts = [verdict(second, run.recruiter_id) for run in earlier]
    assert verdicts == ["in", "in", "in", "full", "in", "in", "full", "full"]
    page = admin_client.get(f"/admin/experiments/study/{second.pk}/recruit/")
    assert "has room for 3 of them" in page.text


def test_a_follow_up_may_add_a_factor():
    first = study("first", factors=ARMS)
    earlier = [finish(first, f"p{number}") for number in range(4)]
    second = study(
        "second", factors={"cue": ["x", "y"]} | ARMS, entry={"follow_up": {"of": "first"}}
    )
    later = [Person(second, run.recruiter_id).run.condition for run in earlier]
    assert [name[-1] for name in later] == [run.condition for run in earlier]
    assert sorted(later) == ["x/a", "x/b", "y/a", "y/b"]


def test_conditions_that_do_not_match_are_never_guessed():
    first = study("first", factors=ARMS)
    follow_up = {"of": "first"}
    with pytest.raises(UserError, match=r"line \d+: no condition here matches 'b' of 'first'"):
        study("second", factors={"arm": ["a", "c"]}, entry={"follow_up": follow_up})
    anew = {"follow_up": follow_up | {"keep_condition": False}}
    third = study("third", factors={"arm": ["c", "d"]}, entry=anew)
    second = study("second", factors=ARMS, entry={"follow_up": follow_up})

    first = study("first", factors={"arm": ["y", "z"]})
    run = finish(first, "someone")
    assert verdict(second, "someone") == "not_invited"
    assert Person(third).run.pseudonym == run.pseudonym


def test_a_follow_up_counts_its_delay_from_finishing(client):
    now = timezone.now()
    person = Person(study("first"), now=now - timedelta(hours=5))
    person.act(now, agree=True), person.act(now)
    follow_up = {"of": "first", "earliest_hours": 24, "latest_hours": 48}
    second = study("second", entry={"follow_up": follow_up})
    assert "It opens 24 h after" in client.get("/s/second/?participant=someone").text
    tries = [verdict(second, "someone", now + timedelta(hours=h)) for h in (23.9, 48.1, 24, 99)]
    assert tries == ["not_invited", "not_invited", "in", "in"]


def test_nobody_takes_a_follow_up_again_once_it_has_removed_their_id():
    finish(study("first"), "someone")
    second = study("second", entry={"follow_up": {"of": "first"}})
    finish(second, "someone"), forget(second)
    assert verdict(second, "someone") == "took_part_here"


@pytest.mark.parametrize(
    ("agent", "measured", "kind"),
    [
        (WINDOWS, {"touch_points": "10"}, "computer"),
        (MAC, {"touch_points": "0"}, "computer"),
        (MAC, {"touch_points": "5"}, "tablet"),
        (LINUX, {"only_touch": "false"}, "computer"),
        (LINUX, {"only_touch": "true"}, "tablet"),
        (IPAD, {}, "tablet"),
        (ANDROID.format(""), {}, "tablet"),
        (ANDROID.format("Mobile "), {}, "phone"),
        (IPHONE, {}, "phone"),
    ],
)
def test_a_device_is_known_by_its_browser(agent, measured, kind):
    assert kind_of({"user_agent": agent} | measured) == kind


def test_a_wrong_device_is_told_first_and_leaves_nothing(client):
    study("main", entry={"phones": False, "min_width": 1000, "min_height": 600})
    landing = client.get("/s/main/?participant=me").text
    assert "At least 1000 pixels wide" in landing
    assert ("A tablet" in landing, "A phone" in landing) == (True, False)

    def start(agent, width, height):
        size = {"window_width": width, "window_height": height}
        return client.post("/s/main/start?participant=me", size, headers={"User-Agent": agent})

    wrong = [(IPHONE, 1200, 800), (MAC, 999, 800), (MAC, 1200, 599), (MAC, "", "nan")]
    for attempt in wrong:
        page = start(*attempt)
        assert (page.status_code, "needs a different screen" in page.text) == (403, True)
    assert not any(model.objects.exists() for model in (Run, PlanEntry, Tally, Trace))
    assert start(MAC, 1000, 600).status_code == 303


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"exclude_studies": ["study"]}, "can't name itself"),
        ({"exclude_studies": ["a"], "follow_up": {"of": "a"}}, "both required and under"),
        ({"computers": False, "tablets": False, "phones": False}, "nobody could enter"),
        ({"follow_up": {"of": "a", "earliest_hours": 5, "latest_hours": 5}}, "must be above"),
    ],
)
def test_rules_that_make_no_sense_are_refused(entry, message):
    with pytest.raises(UserError, match=message):
        load_study(study_text(DEBRIEF, entry=entry), "study.yaml")


def test_a_study_cannot_open_until_those_that_it_names_exist():
    one = draft(DEBRIEF, slug="one", entry={"exclude_studies": ["two"]})
    with pytest.raises(UserError, match="there is no study 'two'"):
        open_study(one)
    draft(DEBRIEF, slug="two", entry={"exclude_studies": ["one"]})
    assert open_study(one).status == "open"
