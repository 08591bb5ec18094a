"""What goes wrong in a participant's browser reaches an open monitor."""

from playwright.sync_api import expect

from tests.browser.participant import Participant
from tests.browser.researcher import PHONE, audit
from tests.config.test_monitor_servers import sign_in
from tests.support.studies import CONSENT

FAULTS = "setTimeout(() => null.answer); Promise.reject(new RangeError('Too far')); null"


def test_errors_appear_in_place(site, browser, new_context, axe_source):
    slug = site.open_study(CONSENT)
    pk, session = site.call(sign_in, slug)
    page = new_context(viewport=PHONE).new_page()
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": site.url}])
    page.goto(f"{site.url}/admin/experiments/study/{pk}/monitor/")
    expect(page.locator("#connection")).to_have_text("Live")

    with browser.new_context() as faulty:  # `new_context` would fail the test for its errors
        person = Participant(faulty.new_page(), site.url).enter(slug)
        first = page.locator("#latest a").element_handle()
        first.focus()
        person.page.evaluate(FAULTS)
        expect(page.locator("#errors li")).to_have_count(2)
        person.press("I agree")

        for number, script in enumerate(["**/stopwatch.js", "**/paradigms/consent.js"]):
            other = faulty.new_page()
            other.route(script, lambda route: route.abort())
            other.goto(site.url + site.enter(slug, number).headers["Location"])
        expect(page.locator("#errors li")).to_have_count(4)

    assert [page.inner_text(name) for name in ("#arrived", "#completed")] == ["3", "1"]
    for text in ("reading 'answer'", "Too far", "could not be loaded", "/paradigms/consent.js"):
        assert text in page.inner_text("#errors")
    assert first.evaluate("link => link === document.activeElement")
    audit(page, axe_source)
