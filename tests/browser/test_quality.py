"""What a real browser counts, and what it leaves alone."""

import json

from tests.browser.participant import Participant
from tests.support.studies import CONSENT, advice, survey

# Playwright's own browser owns up to being driven.
AS_A_PERSON = "Object.defineProperty(Navigator.prototype, 'webdriver', { value: false })"
TRIAL = advice(trials=1, flow="with_question", confidence="none")
WORDS = survey({"type": "text", "name": "why"})
# It runs in the page, since Playwright's `evaluate` counts as a person's gesture.
SCRIPT = """setInterval(() => {
  if (!document.querySelector("main[aria-busy=false] input")) return;
  document.querySelector("main input").click();
  document.querySelector("main button").click();
}, 10)"""


def enter(site, new_context, slug):
    context = new_context()
    context.add_init_script(AS_A_PERSON)
    return Participant(context.new_page(), site.url).enter(slug)


def test_copying_a_question_and_pasting_it_are_counted_but_never_read(site, person):
    slug = site.open_study(TRIAL, WORDS)
    page = person.enter(slug).page
    question = page.inner_text(".question")
    page.locator(".question").select_text()
    person.keys("ControlOrMeta+c")
    person.answer("A")
    page.click("textarea")
    person.keys("ControlOrMeta+v", "ControlOrMeta+v")
    assert page.input_value("textarea").count(question) == 2
    page.fill("textarea", "Mine")
    person.press()

    [row] = site.rows(slug, "participants")
    assert row["quality_evidence"].split("; ") == [
        "copied from a question once",
        "pasted into 1 answer",
        "used a browser that said a program controls it",
    ]
    for event in site.rows(slug, "events"):
        texts = {name for name, value in json.loads(event["client"]).items() if type(value) is str}
        assert texts == {"time"}


def test_an_honest_run_by_keyboard_raises_nothing(site, new_context):
    slug = site.open_study(CONSENT, TRIAL, WORDS)
    person = enter(site, new_context, slug)

    def tab_to(selector):
        for _ in range(12):
            person.keys("Tab")
            if person.page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab never reaches {selector}.")

    def go_on():
        tab_to("main button")
        with person.advancing():
            person.keys("Enter")

    person.keys("ControlOrMeta+a", "ControlOrMeta+c")  # keeps the consent form
    go_on()
    tab_to("input")
    person.keys("Space")
    go_on()
    tab_to("textarea")
    person.page.keyboard.type("My own words")
    person.keys("ControlOrMeta+a", "ControlOrMeta+x", "ControlOrMeta+v")
    go_on()
    person.keys("ControlOrMeta+a", "ControlOrMeta+c")  # the completion code

    [row] = site.rows(slug, "participants")
    assert (row["status"], row["survey.why"]) == ("completed", "My own words")
    assert (row["quality_flags"], row["quality_copies"], row["quality_pastes"]) == ("", "0", "0")
    clients = [json.loads(event["client"]) for event in site.rows(slug, "events")]
    assert [(each["copies"], each["scripted_events"]) for each in clients] == [
        (1, 0),
        (0, 0),
        (0, 0),
    ]


def test_a_scripts_clicks_count_unless_a_key_led_to_them(site, new_context):
    slug = site.open_study(TRIAL)
    page = new_context().new_page()
    page.add_init_script(SCRIPT)
    with page.expect_response("**/act"):
        page.goto(site.url + site.enter(slug, "script").headers["Location"])

    person = enter(site, new_context, slug)
    person.page.evaluate(
        "addEventListener('keydown', () => document.querySelector('input').click())"
    )
    person.keys("f")  # as a keyboard extension follows a hint
    person.press()
    clients = [json.loads(event["client"]) for event in site.rows(slug, "events")]
    assert [each["scripted_events"] for each in clients] == [2, 0]
