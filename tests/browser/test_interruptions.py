"""Reloads, second tabs, the Back button and bad connections."""

import json

from tests.browser.participant import Participant
from tests.support.studies import CONSENT, DEBRIEF, advice

ONE_STAGE = advice(flow="with_question")


def logged(site, slug):
    return [json.loads(row["action"]).get("answer") for row in site.rows(slug, "events")]


def test_a_reload_at_any_stage_shows_the_same_screen_and_is_recorded(site, person):  # F1
    adviser = {"ai": {"kind": "simulated", "accuracy": 0.5}}
    slug = site.open_study(advice(trials=2, feedback=True), advisers=adviser)
    person.enter(slug)
    for act in (lambda: person.answer("A"), lambda: person.answer("B"), person.press):
        before = person.text
        assert person.reload().text == before
        act()
    person.answer("C")
    person.answer("D")
    assert [(row["initial"], row["final"], row["reloaded"]) for row in site.rows(slug)] == [
        ("A", "B", "true"),
        ("C", "D", "false"),
    ]


def test_a_double_click_counts_once_even_if_the_next_screen_is_quicker(site, person):  # F2
    page_step = {"type": "instructions", "text": "Read."}
    slug = site.open_study(page_step, page_step, advice(trials=1, flow="never"), DEBRIEF)
    person.enter(slug).press()
    person.button().hover()
    person.page.mouse.down(click_count=2)  # the second half of a slow double click
    person.page.mouse.up(click_count=2)
    assert (person.page.get_attribute("main", "aria-busy"), person.seq) == ("false", 1)

    person.press()
    person.choose("B")
    for _ in range(2):
        with person.advancing():
            person.button().dblclick()
    assert person.heading == "Thank you!"
    assert logged(site, slug) == [None, None, "B", None]


def test_a_stale_tab_explains_and_catches_up(site, person):  # F3
    slug = site.open_study(ONE_STAGE)
    person.enter(slug)
    other = Participant(person.page.context.new_page(), site.url).enter(slug)
    person.answer("A")
    other.answer("B")
    other.sees("already answered that in another tab")
    assert other.heading == "Question 2 of 3"
    assert logged(site, slug) == ["A"]


def test_going_back_changes_nothing(site, person):  # F4
    slug = site.open_study(advice(trials=1))
    person.enter(slug).answer("A")
    advised = person.text
    person.page.go_back()
    person.button().click()
    assert person.ready().text == advised

    person.answer("B")
    ended = person.text
    person.page.go_back()
    person.page.go_forward()
    assert person.ready().text == ended
    assert logged(site, slug) == ["A", "B"]


def test_a_lost_reply_is_retried_and_stored_once(site, person):  # F5
    slug = site.open_study(ONE_STAGE)
    stored = []

    def lose_the_reply(route):
        stored.append(route.fetch().status)
        route.abort()

    person.enter(slug).page.route("**/act", lose_the_reply, times=2)
    person.answer("C")
    assert (stored, person.heading, logged(site, slug)) == ([200, 200], "Question 2 of 3", ["C"])


def test_a_busy_server_or_a_hotels_sign_in_page_loses_nothing(site, person):
    slug = site.open_study(ONE_STAGE)
    replies = [
        {"status": 200, "body": "<h1>Sign in</h1>"},
        {"status": 503, "headers": {"Retry-After": "1"}},
    ]
    person.enter(slug).page.route("**/act", lambda route: route.fulfill(**replies.pop()), times=2)
    person.answer("C")
    assert (replies, logged(site, slug), person.page.inner_text("#notice")) == ([], ["C"], "")


def test_an_answer_given_offline_survives_closing_the_page(site, person):  # F6
    slug = site.open_study(ONE_STAGE)
    person.enter(slug).answer("A")
    context, address = person.page.context, person.page.url
    context.route("**/act", lambda route: route.abort())
    person.choose("B")
    person.button().click()
    person.sees("your last answer is waiting to be sent")
    assert person.heading == "Question 2 of 3"
    person.page.close()
    assert logged(site, slug) == ["A"]

    context.unroute("**/act")
    back = Participant(context.new_page(), site.url)
    back.page.goto(address)
    assert back.ready().heading == "Question 3 of 3"
    back.answer("C")
    assert logged(site, slug) == ["A", "B", "C"]


def test_the_code_appears_only_once_the_last_answer_is_stored(site, person):  # F7
    completion = {"code": "C0DE", "return_url": "https://recruiter.test/?cc={code}"}
    step = advice(trials=1, flow="never")
    slug = site.open_study(step, contact="lab@example.org", completion=completion)
    person.enter(slug).choose("A")
    person.page.context.set_offline(True)
    with person.advancing():
        person.button().click()
        person.sees("If this lasts, write to lab@example.org.")
        assert "C0DE" not in person.page.content()
        person.page.context.set_offline(False)
    assert person.page.inner_text(".code") == "C0DE"
    assert person.page.get_attribute("main a", "href") == "https://recruiter.test/?cc=C0DE"
    assert logged(site, slug) == ["A"]


def test_the_link_resumes_in_another_browser_and_shows_a_finisher_their_code(
    site, new_context
):  # F8
    slug = site.open_study(CONSENT, ONE_STAGE, factors={"arm": ["a", "b"]})

    def arrive():
        return Participant(new_context().new_page(), site.url).enter(slug)

    first = arrive()
    first.press("I agree")
    first.answer("A")
    second = arrive()
    assert second.text == first.text
    code = second.finish()
    assert arrive().page.inner_text(".code") == code
    assert [row["completion_code"] for row in site.rows(slug, "participants")] == [code]


def test_an_unsent_answer_never_lands_on_the_next_person(site, person):  # F9
    slug, other = site.open_study(ONE_STAGE), site.open_study(ONE_STAGE)
    person.enter(slug, "A").page.route("**/act", lambda route: route.abort())
    person.choose("A")
    person.button().click()
    person.sees("waiting to be sent")
    person.page.goto("about:blank")
    person.page.unroute("**/act")

    person.enter(slug, "B").answer("B")
    person.enter(other, "A").answer("C")
    person.enter(slug, "A")
    assert [(row["recruiter_id"], row["final"]) for row in site.rows(slug)] == [
        ("A", "A"),
        ("B", "B"),
    ]
    assert [row["final"] for row in site.rows(other)] == ["C"]
