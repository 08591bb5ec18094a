"""Watching, questions inside a block, a binding choice and losses, on a phone."""

from playwright.sync_api import expect

from tests.browser.participant import Participant
from tests.support.studies import advice, survey

BANK = "question,unit,answer,ai_answer,ai_confidence\n" + "".join(
    f"How tall is tower {n}?,m,200,208,0.7\n" for n in range(2)
)
TRUST = {"type": "slider", "name": "trust", "text": "How far do you trust it?"}


def test_someone_watches_chooses_and_loses(site, new_context, axe_source, tmp_path):
    (tmp_path / "towers.csv").write_text(BANK)
    site.cli("bank", "import", tmp_path / "towers.csv", "--name", "towers")
    towers = {"bank": "towers", "trials": 1, "estimates": True, "confidence": "none"}
    slug = site.open_study(
        advice(name="seen", flow="watch", first_answer=True, feedback=True, **towers)
        | {"ask": [{"at": "after_feedback", "questions": [TRUST]}]},
        survey({"type": "self_or_ai", "name": "who"})
        | {"text": "You: {{seen.error}}. The AI: {{seen.adviser_error}}."},
        advice(flow="bound", bound_by="survey.who", bands={"5": 4, "10": -2}, **towers)
        | {"feedback": True, "ask_at_end": [TRUST]},
    )
    page = new_context(viewport={"width": 360, "height": 740}).new_page()
    person = Participant(page, site.url).enter(slug)

    def audit_and_go_on():
        person.audit(axe_source)
        person.press()

    page.fill("input", "196.5")
    person.press()
    person.sees("Answer given: 196.5 m.")
    audit_and_go_on()
    assert page.locator(".distances tr").all_inner_texts()[1:] == [
        "Your answer\t196.5\t3.5",
        "AI\t208\t8",
        "Right answer\t200\t",
    ]
    audit_and_go_on()
    expect(page.locator(".asked")).to_be_focused()
    person.reload().page.click(".track")
    audit_and_go_on()

    person.sees("You: 3.5. The AI: 8.")
    page.get_by_label("The AI's answers").check()
    audit_and_go_on()
    person.sees("As you chose, AI's answer counts.")
    page.fill("input", "200")
    audit_and_go_on()
    person.sees("Points lost: 2.")
    assert page.locator(".distances tr").all_inner_texts()[1:3] == [
        "Your answer\t200\t0",
        "AI\t208\t8",
    ]
    person.press()
    page.click(".track")
    audit_and_go_on()

    names = ("initial", "final", "points", "asked.trust")
    assert [[row[name] for name in names] for row in site.rows(slug)] == [
        ["196.5", "", "0.0", "50"],
        ["200", "208", "-2.0", ""],
    ]
