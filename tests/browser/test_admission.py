"""Device rules, screening questions, and the way through an outside survey."""

import pytest

from tests.browser.participant import Participant
from tests.mocks.survey import running_survey
from tests.support.studies import CONSENT, DEBRIEF

SCREENING = {
    "type": "screening",
    "questions": [
        {"type": "number", "name": "age", "text": "Your age", "accept": {"at_least": 18}}
    ],
}


@pytest.fixture
def survey():
    with running_survey() as survey:
        yield survey


def test_a_small_window_can_be_enlarged_and_tried_again(site, new_context, axe_source):
    slug = site.open_study(CONSENT, SCREENING, DEBRIEF, entry={"phones": False, "min_width": 900})
    page = new_context(viewport={"width": 390, "height": 700}).new_page()
    person = Participant(page, site.url)
    page.goto(f"{site.url}/s/{slug}/?participant=me")
    page.get_by_text("Your window is too small").wait_for()
    person.audit(axe_source)
    person.button("Start").click()
    person.sees("This study needs a different screen")
    person.audit(axe_source)
    assert site.rows(slug, "participants") == []

    page.set_viewport_size({"width": 900, "height": 700})
    page.get_by_text("Your window is large enough").wait_for()
    person.button("Try again").click()
    person.ready().press("I agree")
    page.get_by_label("Your age").fill("17")
    person.press()
    person.sees("The study ends here")


def test_through_an_outside_survey_and_back_with_no_cookies(site, person, survey):  # F1, F10
    step = {"type": "handover", "address": survey.url, "code": "MAPLE-48"}
    slug = site.open_study(step, DEBRIEF, factors={"arm": ["shown"]})
    survey.redirect = f"{site.url}/s/{slug}/back/?code=MAPLE-48&ticket=${{e://Field/ticket}}"
    page = person.page
    run = person.enter(slug, "recruiters-id").reload().page.url
    page.get_by_role("link", name="Open the survey").click()
    page.wait_for_url(f"{survey.url}?*")
    page.reload()
    assert page.context.cookies() == []
    person.button("Submit").click()
    person.sees("Thank you.")
    assert page.url == run

    (row,), (response,) = site.rows(slug, "participants"), survey.responses
    assert (response["participant"], response["condition"]) == (row["participant"], "shown")
    for secret in (run.split("/")[-2], "recruiters-id"):
        assert secret not in "".join(survey.heard)


def test_from_a_frame_the_survey_gets_a_tab_of_its_own(site, person, survey):  # F10
    slug = site.open_study({"type": "handover", "address": survey.url, "code": "MAPLE-48"}, DEBRIEF)
    survey.redirect = f"{site.url}/s/{slug}/back/?code=MAPLE-48&ticket=${{e://Field/ticket}}"
    page = person.page
    page.goto(survey.url)
    page.set_content(f'<iframe src="{site.url}/s/{slug}/?participant=me" height="500"></iframe>')
    frame = page.frame_locator("iframe")
    frame.get_by_role("button").click()
    with page.context.expect_page() as opening:
        frame.get_by_role("link", name="Open the survey").click()
    opening.value.get_by_role("button").click()
    opening.value.get_by_text("Thank you.").wait_for()
    page.frames[1].evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    frame.get_by_text("Thank you.").wait_for()


def test_a_code_from_an_outside_survey_is_typed_in(site, person, survey, axe_source):
    step = {"type": "handover", "address": survey.url, "code": "MAPLE-48", "back_by": "code"}
    survey.message = "MAPLE-48"
    page = person.enter(site.open_study(step, DEBRIEF)).page
    person.audit(axe_source)
    with page.context.expect_page() as opening:
        page.get_by_role("link", name="Open the survey").click()
    opening.value.get_by_role("button").click()
    code = opening.value.inner_text("p")

    person.reload()
    page.get_by_label("The code from the survey").fill("a guess")
    person.button("Continue").click()
    person.sees("That is not the code from the end of the survey.")
    page.get_by_label("The code from the survey").fill(code)
    person.press("Continue")
    person.sees("Thank you.")
