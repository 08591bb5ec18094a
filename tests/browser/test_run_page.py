"""A researcher steps through a run's screens, and excludes it."""

import re

from playwright.sync_api import expect

from tests.browser.researcher import PHONE, audit
from tests.support.studies import advice, survey

DOTS = {
    "type": "advice",
    "trials": 1,
    "flow": "never",
    "dots": {"pause_seconds": 0, "seconds": 0.3},
}
PUZZLE = {"type": "puzzles", "phase": "during", "puzzles": 1}
REACHES = """async () => {
  const send = () => fetch("/healthz", { mode: "no-cors" });
  const tries = [() => localStorage, () => parent.document, send];
  const results = await Promise.allSettled(tries.map(async (attempt) => attempt()));
  return results.map(({ status }) => status);
}"""


def test_the_screens_are_drawn_again_and_inert(site, person, new_context, axe_source, violations):
    age = survey({"type": "number", "name": "age", "text": "Your age"})
    slug = site.open_study(DOTS, advice(trials=1), age, PUZZLE, strings={"Continue": "Onward"})
    person.enter(slug, slug).button("Submit").wait_for()
    seen = [person.text] * 2  # the dots go on to their question by themselves
    for _ in range(3):
        person.page.locator("input[type=radio]").first.check()
        person.page.locator(".track").click()
        person.press()
        seen.append(person.text)
    person.page.fill(".number", "42")
    person.press("Onward")
    seen.append(person.text)

    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "reviewer"))[0]
    page = new_context(viewport=PHONE).new_page()
    page.goto(f"{site.url}/admin/participants/run/?q={slug}")
    page.get_by_label("Username").fill("reviewer")
    page.locator("[name=password]").fill(password)
    page.keyboard.press("Enter")
    page.locator("#result_list tbody a").first.click()
    page.get_by_label("New note").fill("Not sent yet")
    page.get_by_label("Reason for excluding").fill("A colleague")
    page.get_by_role("button", name="Exclude this run").click()
    expect(page.get_by_role("listitem").filter(has_text="A colleague")).to_contain_text("reviewer")
    expect(page.get_by_label("New note")).to_have_value("Not sent yet")
    audit(page, axe_source)

    page.get_by_role("link", name="Screen 1").click()
    main = page.frame_locator("iframe").locator("main")
    for number, text in enumerate(seen, start=1):
        page.wait_for_url(f"**/screens/{number}/*")
        expect(main).to_have_text(text, use_inner_text=True)
        page.keyboard.press("ArrowRight")
    assert main.evaluate("main => main.inert")
    with page.expect_console_message(lambda message: "connect-src stopped" in message.text):
        assert main.evaluate(REACHES) == ["rejected"] * 3
    assert main.evaluate("innerWidth") == 1024

    page.get_by_role("link", name="Phone").click()
    page.wait_for_url("**width=phone")
    assert main.evaluate("innerWidth") == 390
    audit(page, axe_source)
    violations[:] = [each for each in violations if "/healthz" not in each]
