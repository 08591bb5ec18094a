"""A study in another language, and text that runs from right to left."""

from tests.browser.participant import Participant
from tests.support.studies import advice, survey

BANK = """question,A,B,answer,ai_answer,ai_confidence
DNA هو اختصار لأي شيء؟,حمض نووي,بروتين,A,B,0.8
"""
SLIDER = {"type": "slider", "name": "trust", "min_label": "أبدًا", "max_label": "دائمًا"}
NUMBER = {"type": "number", "name": "size"}


def left(person, selector):
    return person.page.locator(selector).first.bounding_box()["x"]


def click_right_end(person):
    track = person.page.locator(".track")
    track.click(position={"x": track.bounding_box()["width"] - 2, "y": 20})


def refuse_once(person, error):
    person.page.route("**/act", lambda act: act.fulfill(status=400, json={"error": error}), times=1)
    person.button().click()
    return person


def test_arabic_items_in_a_german_study_and_an_arabic_study(
    site, new_context, axe_source, tmp_path
):
    (tmp_path / "bank.csv").write_text(BANK, encoding="utf-8")
    site.cli("bank", "import", tmp_path / "bank.csv", "--name", "arabic")
    trial = advice(bank="arabic", trials=1, flow="with_question")
    person = Participant(new_context(viewport={"width": 390, "height": 800}).new_page(), site.url)

    slug = site.open_study(trial, survey(SLIDER, NUMBER), language="de-AT")
    person.enter(slug).sees("KI sagt")
    assert left(person, ".option input") > left(person, ".option .text")
    assert person.page.get_attribute(".question", "dir") == "rtl"
    person.audit(axe_source)
    person.choose("A")
    click_right_end(person)
    refuse_once(person, "The wait isn't over yet.").sees("Die Wartezeit ist noch nicht vorbei.")
    refuse_once(person, "confidence: give a number.").sees("Bitte prüfen Sie Ihre Antwort")
    person.press("Absenden")
    click_right_end(person)
    person.page.fill("input.number", "1.500")
    person.button("Weiter").click()
    person.sees("Tausenderpunkte")
    person.page.fill("input.number", "١٢,٥")
    person.press("Weiter")
    person.sees("Vielen Dank!")
    [answers] = site.rows(slug, "participants")
    assert float(site.rows(slug)[0]["final_confidence"]) == 1
    assert [float(answers[f"survey.{name}"]) for name in ("trust", "size")] == [0, 12.5]

    puzzle = {"type": "puzzles", "phase": "before", "puzzles": 1, "attention_check_after": 0}
    slug = site.open_study(trial, puzzle, language="ar", strings={"Submit": "إرسال"})
    person.enter(slug).choose("A")
    assert left(person, ".advice .said") > left(person, ".sureness")
    click_right_end(person)
    assert left(person, ".ends > :first-child") > left(person, ".ends > :last-child")
    assert left(person, ".reading") > 300
    person.press("إرسال")
    assert float(site.rows(slug)[0]["final_confidence"]) == 0
    assert left(person, ".row li:first-child") < left(person, ".row li:last-child")
    assert left(person, ".chip:first-child") < left(person, ".chip:last-child")
    person.audit(axe_source)
