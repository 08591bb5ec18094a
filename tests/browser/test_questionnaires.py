from playwright.sync_api import expect

from tests.support.studies import DEBRIEF, survey

LABELS = ["Never", "Rarely", "Now and then", "Half the time", "Often", "Mostly", "Always"]
STATEMENTS = {key: f"Statement {key}" for key in "abcde"} | {
    "f": {"text": "Statement f", "reverse": True}
}


def test_a_long_shuffled_scale_on_a_phone(site, person, axe_source):
    scale = {"type": "likert", "name": "habit", "statements": STATEMENTS, "scale": LABELS}
    slug = site.open_study(survey(scale | {"score": "sum", "shuffle": True}), DEBRIEF)
    page = person.page
    page.set_viewport_size({"width": 320, "height": 600})
    person.enter(slug)
    rows = page.locator(".statements .points")
    shown = rows.locator("legend").all_inner_texts()
    assert person.reload().page.locator(".points legend").all_inner_texts() == shown

    for row in rows.all():
        assert row.locator(".options").bounding_box()["height"] < 60
        row.get_by_role("radio", name="Often").check()
    expect(rows.first.locator(".captions .chosen")).to_have_text("Often")
    person.audit(axe_source)
    person.press()

    (row,) = site.rows(slug, "participants")
    assert [f"Statement {key}" for key in row["survey.habit.order"].split("|")] == shown
    assert (row["survey.habit.f"], float(row["survey.habit"])) == ("5", 5 * 5 + 3)
