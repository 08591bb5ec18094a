"""Every screen: accessible, within a phone's width, and showing text as text."""

import pytest
from PIL import Image

from tests.browser.participant import Participant
from tests.support.studies import CONSENT, DEBRIEF, advice, survey

MARKUP = "<img src=x onerror=alert(1)><b>&amp;</b>"
RICH = "# Part\n\n### Detail\n\n- a [link](https://example.org)\n\n|a|b|\n|-|-|\n|1|2|\n\n    code"
CHECK = {
    "type": "comprehension",
    "text": RICH,
    "questions": [{"text": "Which?", "options": ["No", "Yes"], "answer": "Yes", "hint": "Think."}],
}
SURVEY = survey(
    {"type": "single", "name": "one", "options": {"2": "Two", "1": "One"}},
    {"type": "multiple", "name": "many", "options": ["x", "y", "z"]},
    {"type": "likert", "name": "grid", "statements": ["First", "Second"]},
    {"type": "slider", "name": "slide", "min": -1, "max": 1, "step": 0.1, "min_label": "Low"},
    {"type": "number", "name": "number", "max": 10},
    {"type": "text", "name": "words", "max_length": 100_000},
    {"type": "text", "name": "line", "lines": 1, "required": False},
)


def fill_in_survey(page):
    page.get_by_label("One").check()
    page.get_by_label("x", exact=True).check()
    page.get_by_label("z", exact=True).check()
    page.get_by_label("Strongly agree").first.check()
    page.get_by_label("Neutral").last.check()
    page.get_by_role("slider").press("ArrowLeft")
    page.fill(".number", " -2,5")
    page.fill("textarea", "Words")


@pytest.fixture
def markup_bank(site, tmp_path):
    Image.new("RGB", (900, 500), "teal").save(tmp_path / "i.png")
    long_word = "W" * 90
    rows = [
        f"{MARKUP} {n} {long_word},{MARKUP},{long_word},A,B,.6,{MARKUP},i.png" for n in range(9)
    ]
    header = "question,A,B,answer,ai_answer,ai_confidence,explanation,image"
    (tmp_path / "b.csv").write_text("\n".join([header, *rows]))
    site.cli("bank", "import", tmp_path / "b.csv", "--name", "markup")
    return "markup"


@pytest.mark.parametrize("width", [320, 1200])
def test_axe_finds_nothing_on_any_screen(site, new_context, axe_source, markup_bank, width):
    def block(name, **settings):
        return advice(name=name, bank=markup_bank, trials=1, **settings)

    slug = site.open_study(
        CONSENT,
        {"type": "instructions", "text": RICH},
        CHECK,
        block("a", feedback=True, show_explanation=True, practice=True),
        block("b", flow="with_question", confidence="ordinal", attention_checks=1),
        block("c", flow="never", confidence="class_probability", confidence_class="A"),
        block("d", flow="never", confidence="guess_to_certain"),
        SURVEY,
        DEBRIEF,
        participants=1,
        contact="lab@example.org",
        bonus={"cents_per_point": 5},
        completion={"return_url": "https://recruiter.test/"},
    )
    page = new_context(viewport={"width": width, "height": 700}).new_page()
    person, headings = Participant(page, site.url), []

    def audit():
        person.audit(axe_source)
        headings.append(person.heading)

    def visit(path):
        page.goto(site.url + path)
        audit()

    visit("/s/no-such-study/")
    visit(f"/s/{slug}/")
    visit(f"/s/{slug}/?participant=me")
    person.enter(slug, "declines").press("I do not agree")
    audit()
    person.enter(slug, "fails").press()
    person.press()
    for _ in range(2):
        page.get_by_label("No", exact=True).check()
        person.press()
        audit()

    person.enter(slug, "finishes")
    while not page.locator(".code").count():
        audit()
        if page.locator("input:enabled").count():
            person.button().click()
            audit()  # with its errors showing
        if page.locator("textarea").count():
            fill_in_survey(page)
        elif page.locator("input:enabled").count():
            for group in page.locator(".options").all():
                group.locator("input").last.check()
            for track in page.locator(".track").all():
                track.click()
        person.press()
    audit()
    visit(f"/s/{slug}/?participant=too-late")
    assert {"The study ends here", "A few questions", "Thank you!", "This study is full"} <= set(
        headings
    )


def test_markup_shows_as_text(site, person, markup_bank):
    slug = site.open_study(
        {"type": "instructions", "title": MARKUP, "text": MARKUP.replace("&amp;", "&amp;amp;")},
        advice(bank=markup_bank, trials=1, flow="with_question", show_explanation=True),
        survey({"type": "single", "name": "q", "text": MARKUP, "options": [MARKUP, "B"]}),
        title=MARKUP,
        advisers={"ai": {"kind": "recorded", "name": MARKUP}},
        completion={"code": MARKUP},
    )
    page = person.page

    def times_shown():
        assert page.locator("img[src=x], b:text-is('&')").count() == 0
        return person.text.count(MARKUP)

    page.goto(f"{site.url}/s/{slug}/?participant=%3Cimg%20src=x%3E")
    assert times_shown() == 1
    person.sees("Your ID: <img src=x>")
    person.enter(slug)
    assert times_shown() == 2
    person.press()
    assert times_shown() == 5  # question, adviser twice, explanation, option
    person.answer("A")
    assert times_shown() == 2
    person.finish()
    assert times_shown() == 1


def test_a_survey_stores_what_was_entered_and_keeps_text_that_is_too_long(site, person):  # F23
    slug = site.open_study(SURVEY)
    page = person.enter(slug).page
    assert page.locator("input:checked").count() == 0
    assert page.locator(".option").all_inner_texts()[:2] == ["Two", "One"]
    fill_in_survey(page)
    for typed, complaint in [
        ("11", "highest allowed is 10"),
        ("1,000", "commas"),
        ("1e0", "give a number"),
    ]:
        page.fill(".number", typed)
        person.button().click()
        person.sees(complaint)
    page.fill(".number", " -2,5")

    essay = (('Ünï, "quoted" ' * 500 + "\n") * 20)[:100_000]
    page.fill("textarea", essay + "!")
    person.button().click()
    person.sees("the limit is 100,000")
    assert page.input_value("textarea") == essay + "!"
    page.fill("textarea", essay)
    person.press()

    [row] = site.rows(slug, "participants")
    assert {name[7:]: value for name, value in row.items() if name.startswith("survey.")} == {
        "one": "1",
        "many.x": "true",
        "many.y": "false",
        "many.z": "true",
        "grid.1": "5",
        "grid.2": "3",
        "slide": "-0.1",
        "number": "-2.5",
        "words": essay,
        "line": "",
    }


def test_the_options_stay_put_when_advice_appears(site, person):
    person.enter(site.open_study(advice(sampling="in_order")))

    def places():
        return [each.bounding_box()["y"] for each in person.page.locator(".option").all()]

    person.page.set_viewport_size({"width": 1200, "height": 1200})
    before = places()
    person.answer("A")
    assert places() == before
    assert person.page.locator("input:checked").count() == 0
