"""A half-filled questionnaire outlasts a reload, and nothing else."""

from playwright.sync_api import expect

from tests.browser.participant import Participant
from tests.support.studies import CONSENT, DEBRIEF, advice, survey

WHY = {"type": "text", "name": "why", "text": "Why?", "required": False}
KEPT = "() => Object.keys(localStorage).filter((key) => key.startsWith('relylab-draft')).length"


def test_what_was_entered_comes_back_and_nothing_else_does(site, person):
    optional = {"required": False}
    questions = [
        {"type": "likert", "name": "habit", "statements": {"a": "A", "b": "B"}} | optional,
        {"type": "single", "name": "one", "options": ["Tea", "Coffee"]},
        {"type": "multiple", "name": "some", "options": ["Cat", "Dog"]},
        {"type": "slider", "name": "moved"},
        {"type": "slider", "name": "still"} | optional,
        {"type": "number", "name": "count"},
        WHY,
    ]
    questions[0]["scale"] = ["Never", "Often"]
    slug = site.open_study(survey(*questions), DEBRIEF)
    page = person.enter(slug).page
    page.get_by_label("Often").first.check()
    for label in ("Coffee", "Tea", "Cat", "Dog", "Cat"):
        page.get_by_label(label).click()
    page.get_by_role("slider").first.press("Home")
    page.locator("input.number").fill("0")
    page.get_by_label("Why?").fill("Because <b>")

    other = Participant(page.context.new_page(), site.url).enter(slug, "another")
    expect(other.page.get_by_label("Why?")).to_have_value("")
    person.reload().reload()
    expect(page.locator(".slider.touched")).to_have_count(1)
    person.press()

    assert page.evaluate(KEPT) == 0
    (row,) = (each for each in site.rows(slug, "participants") if each["survey.one"])
    names = ["habit.a", "habit.b", "one", "still", "why"]
    assert [row[f"survey.{name}"] for name in names] == ["2", "", "Tea", "", "Because <b>"]
    assert float(row["survey.moved"]) == float(row["survey.count"]) == 0
    assert [row["survey.some.Cat"].lower(), row["survey.some.Dog"].lower()] == ["false", "true"]


def test_it_outlasts_a_noted_action_but_not_its_trial_or_a_withdrawal(site, person):
    ask = [{"at": "after_advice", "questions": [WHY]}]
    block = advice(flow="with_question", ask=ask, explain=[{"offer": "explanation"}])
    slug = site.open_study(CONSENT, block)
    page = person.enter(slug).page
    person.respond([])
    box = page.get_by_label("Why?")
    box.fill("First")
    with page.expect_response("**/act"):
        page.locator(".offer > summary").click()
    page.wait_for_function("() => localStorage.length === 1")  # the outbox has had its reply
    person.reload()
    expect(box).to_have_value("First")

    person.press("Continue")
    person.answer("A")
    expect(box).to_have_value("")
    person.reload()
    expect(box).to_have_value("")

    box.fill("Second")
    page.goto(f"{page.url}withdraw")
    assert page.evaluate(KEPT) == 1
    page.get_by_label("I understand").check()
    person.button("Erase my answers").click()
    person.sees("You have withdrawn")
    page.wait_for_function(f"() => ({KEPT})() === 0")


def test_questions_work_with_storage_blocked(site, person):
    slug = site.open_study(survey(WHY), DEBRIEF)
    person.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked'); } })"
    )
    person.enter(slug).page.get_by_label("Why?").fill("Because")
    person.press()
    assert [row["survey.why"] for row in site.rows(slug, "participants")] == ["Because"]
