"""Explanations as a participant sees and uses them."""

import csv
import json

import PIL.Image
import pytest
from playwright.sync_api import expect

from tests.browser.participant import Participant
from tests.support.studies import advice

FAMILY = "👩‍👩‍👧"
REVIEW = (
    f"  😍 The cafe\u0301 was <b>naïve</b> &amp; slow, slow.\r\nWe {FAMILY} loved 👩 it.\r\n"
    "החדר נקי מאוד <img src=x onerror=alert(1)> 这个房间很好"
)
BY_OFFSETS = [
    {"text": "slow", "start": REVIEW.rindex("slow"), "end": REVIEW.rindex("slow") + 4},
    [REVIEW.index("loved"), REVIEW.index("loved") + 5],
]
MARKS = {
    "Genuine": ["café", "<b>nai\u0308ve</b> &amp;", "👩", "נקי מאוד", "房间"],
    "Fake": [*BY_OFFSETS, FAMILY, "מאוד <img"],
}
# Each option's stretches of marked text, joined where marks touch.
READ_BACK = """() => {
  const [text, found] = [document.createTreeWalker(document.querySelector(".question"), 4), {}];
  const keys = [...document.querySelectorAll(".legend mark")];
  let before = [];
  while (text.nextNode()) {
    const now = keys.filter((key) =>
      text.currentNode.parentNode.closest(`mark[data-look="${key.dataset.look}"]`));
    for (const key of now) {
      const stretches = (found[key.textContent] ??= []);
      stretches.push((before.includes(key) ? stretches.pop() : "") + text.currentNode.data);
    }
    before = now;
  }
  return found;
}"""


@pytest.fixture(scope="module")
def study(site, tmp_path_factory):
    """Opens a study of one item that has every kind of explanation."""
    folder = tmp_path_factory.mktemp("explained")
    PIL.Image.new("RGB", (900, 600), "grey").save(folder / "room.png")
    PIL.Image.new("RGBA", (30, 20), "#ff000080").save(folder / "heat.png")
    row = {"question": REVIEW, "A": "Genuine", "B": "Fake", "answer": "A", "image": "room.png"}
    row |= {"ai_answer": "B", "ai_confidence": 0.6, "explanation": "It is <i>too</i> keen."}
    row |= {
        "explanation_highlights": json.dumps(MARKS),
        "explanation_bars": "towards: Genuine | Detail: +0.1 | <u>Praise</u>: −0,4",
        "explanation_bars_lime": "[('Length <= 7', 0.2)]",
        "explanation_bars_lime_alt": "It is short.",
        "explanation_overlay": "heat.png",
        "explanation_overlay_alt": "The bed is lit.",
        "explanation_examples": "Best stay of my life! -> B",
        "explanation_sources": f"One {site.url}/healthz?1 | Two {site.url}/healthz?2 | A book",
    }
    with (folder / "bank.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([row, row.values()])
    site.cli("bank", "import", folder, "--name", "explained")

    def opened(rule, **settings):
        usual = {"bank": "explained", "trials": 1, "flow": "with_question", "confidence": "none"}
        return site.open_study(advice(explain=[rule], **usual | settings))

    return opened


def submit(person):
    person.choose("A")
    person.button("Submit").click()
    person.page.wait_for_selector(".code")


def test_every_kind_is_drawn_and_highlights_land_on_their_characters(study, person, axe_source):
    kinds = ["explanation", "highlights", "bars", "overlay", "examples", "sources"]
    rule = {"show": kinds, "offer": "bars_lime", "answers": 2}
    slug = study(rule, flow="after_answer", shuffle_options=True)
    page = person.enter(slug).page
    assert page.locator("mark, .overlay, .explained").count() == 0
    person.answer("A")

    assert page.text_content(".question") == REVIEW.strip().replace("\r\n", "\n")
    assert page.evaluate(READ_BACK) == {
        "For “Genuine”, its second choice": [
            *("cafe\u0301", "<b>naïve</b> &amp;", "👩", "נקי מאוד", "房间"),
        ],
        "For “Fake”, its answer": ["slow", FAMILY, "loved", "מאוד <img"],
    }
    assert page.locator("mark:text-is('slow')").evaluate("m => m.previousSibling.data") == " slow, "
    assert page.locator(".question :not(mark), .explained :is(i, u)").count() == 0
    strokes = "marks => marks.map((mark) => getComputedStyle(mark).textDecorationStyle)"
    assert sorted(page.locator(".legend mark").evaluate_all(strokes)) == ["dashed", "solid"]
    expect(page.locator(".legend li").first).to_contain_text(f"“slow”, “{FAMILY}”, “loved”")

    said = "<u>Praise</u>: −0.40, Towards “Fake”; Detail: +0.10, Towards “Genuine”"
    expect(page.get_by_role("img", name=said, exact=True)).to_be_visible()
    overlay = page.get_by_alt_text("The bed is lit.")
    for width in (1100, 320):
        page.set_viewport_size({"width": width, "height": 700})
        minus, plus = (
            page.locator(f".weight > .{s}").first.bounding_box() for s in ("minus", "plus")
        )
        assert minus["x"] + minus["width"] == pytest.approx(plus["x"], abs=1)
        assert minus["width"] == pytest.approx(4 * plus["width"], abs=1)
        picture = page.locator(".stimulus").bounding_box()
        assert overlay.bounding_box() == pytest.approx(picture, abs=0.5)
        person.audit(axe_source)
    page.get_by_role("switch").uncheck()
    expect(overlay).to_be_hidden()
    page.click(".offer > summary")
    expect(page.get_by_role("img", name="It is short.", exact=True)).to_contain_text(
        "Against “Fake”"
    )


def test_opening_and_following_are_logged_and_outlast_a_reload(site, study, new_context):
    slug = study({"offer": ["highlights", "bars", "sources"]})
    context = new_context()
    person = Participant(context.new_page(), site.url).enter(slug)
    page = person.page
    assert page.locator(".question mark").count() == 0

    for title in ("Words that mattered", "Sources"):
        with page.expect_response("**/act"):
            page.get_by_text(title, exact=True).press("Enter")
    expect(page.locator(".question mark")).to_have_count(4)
    person.reload()
    expect(page.locator(".question mark")).to_have_count(4)
    assert page.locator(".offer[open] > summary").all_text_contents() == [
        *("Words that mattered", "Sources")
    ]

    for name, button in (("Two", "left"), ("One", "middle")):
        with context.expect_page() as opening, page.expect_response("**/act"):
            page.get_by_role("link", name=name).click(button=button)
        opening.value.wait_for_url("**/healthz*")
        assert opening.value.evaluate("[document.referrer, opener]") == ["", None]
        opening.value.close()
    page.get_by_text("Words that mattered", exact=True).click()
    expect(page.locator(".question mark")).to_have_count(0)
    submit(person)

    [row] = site.rows(slug)
    expected = {
        "explanations_offered": "highlights bars sources",
        "explanations_opened": "highlights sources",
        "explanation_opened": "true",
        "links_followed": "2",
        "links_followed_to": f"{site.url}/healthz?2 {site.url}/healthz?1",
    }
    assert row.items() >= expected.items()
    assert "" not in (row["explanation_opened_ms"], row["link_followed_ms"])


def test_an_overlay_is_fetched_when_due_and_described_if_it_will_not_load(site, study, person):
    slug, fetched = study("overlay", flow="after_answer"), []
    person.page.on("request", lambda request: fetched.append(request.url))
    person.enter(slug)
    assert len({url for url in fetched if "/media/" in url}) == 1

    person.page.route("**/media/*", lambda route: route.fulfill(status=404))
    person.answer("A")
    person.sees("The bed is lit.")
    submit(person)
    assert [row["overlay_missing"] for row in site.rows(slug)] == ["true"]
