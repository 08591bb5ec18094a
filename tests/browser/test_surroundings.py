"""Frames, blocked storage, hidden tabs, translators, touch screens and images."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from tests.browser.participant import Participant
from tests.support.studies import advice

ONE_TRIAL = advice(trials=1, flow="with_question")

SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  if (hidden) dispatchEvent(new Event("blur"));
  document.dispatchEvent(new Event("visibilitychange"));
}"""
TRANSLATE = """() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const skipped = nodes.filter((node) => !node.parentElement.translate).map((node) => node.data);
  for (const node of nodes) {
    node.replaceWith(Object.assign(document.createElement("font"), { textContent: "übersetzt" }));
  }
  return skipped;
}"""


@pytest.fixture
def recruiters_page(tmp_path):
    """Serves a page of one's own on a second origin."""
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    )
    threading.Thread(target=server.serve_forever).start()

    def publish(html):
        (tmp_path / "index.html").write_text(html)
        return f"http://localhost:{server.server_port}/"

    yield publish
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("framed", [False, True])
def test_the_study_works_from_another_site_with_storage_blocked(
    site, new_context, recruiters_page, framed
):  # F10
    slug = site.open_study(ONE_TRIAL)
    link = f"{site.url}/s/{slug}/?workerId=W1"
    context = new_context()
    context.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked'); } })"
    )
    page = context.new_page()
    if framed:
        page.goto(recruiters_page(f"<iframe src='{link}' width=800 height=900></iframe>"))
    else:
        page.goto(recruiters_page(f"<a href='{link}'>Study</a>"))
        page.click("a")
    person = Participant(page.frames[-1], site.url)
    person.button("Start").click()
    person.ready().answer("B")
    assert [(row["recruiter"], row["final"]) for row in site.rows(slug)] == [("mturk", "B")]
    assert context.cookies() == []


def test_time_hidden_is_recorded_and_the_response_time_runs_on(site, person):  # F11
    slug = site.open_study(ONE_TRIAL)
    person.page.clock.install()
    person.enter(slug)
    person.page.clock.fast_forward(600_000)
    person.page.evaluate(SET_HIDDEN, True)
    person.page.clock.fast_forward(3_600_000)
    person.page.evaluate(SET_HIDDEN, False)
    person.answer("A")
    [row] = site.rows(slug)
    assert 3_600_000 <= float(row["hidden_ms"]) <= float(row["final_rt_ms"]) - 600_000
    assert row["focus_losses"] == "1"


def test_a_translator_changes_no_stored_value(site, person):  # F13
    slug = site.open_study(ONE_TRIAL)
    person.enter(slug)
    stimuli = person.page.locator(".question, .said, .option .text").all_text_contents()
    assert len(stimuli) == 7
    assert set(stimuli) <= set(person.page.evaluate(TRANSLATE))
    person.answer("C")
    assert [(row["final"], row["final_confidence"]) for row in site.rows(slug)] == [("C", "0.5")]


def test_an_untouched_slider_is_no_answer_and_its_middle_can_be_chosen(site, person):  # F14
    slug = site.open_study(ONE_TRIAL)
    person.enter(slug).keys("Tab", "Space", "Tab", "Tab", "Enter")
    person.sees("Please choose a point on the line.")
    assert site.rows(slug, "events") == []
    with person.advancing():
        person.keys("Space", "Enter")  # the error put the focus on the slider
    assert site.rows(slug)[0]["final_confidence"] == "0.5"


def test_the_slider_works_by_touch(site, new_context):  # F14
    slug = site.open_study(advice(flow="never"))
    phone = new_context(has_touch=True, is_mobile=True, viewport={"width": 360, "height": 740})
    person = Participant(phone.new_page(), site.url).enter(slug)
    for share in (0.5, 0.01, 0.99):
        person.page.locator(".option").first.tap()
        track = person.page.locator(".track")
        track.tap(position={"x": track.bounding_box()["width"] * share, "y": 20})
        with person.advancing():
            person.button().tap()
    assert [float(row["final_confidence"]) for row in site.rows(slug)] == [0.5, 0, 1]


@pytest.fixture
def pictures(site, tmp_path):
    """A bank of four pictures, and the file that each was made from."""
    files = [
        tmp_path / f"{colour}-is-the-answer.png" for colour in ("red", "blue", "green", "pink")
    ]
    for file in files:
        Image.effect_noise((200, 150), 60).save(file)
    rows = [f"Which colour?,red,other,A,{file.name}" for file in files]
    (tmp_path / "bank.csv").write_text("\n".join(["question,A,B,answer,image", *rows]))
    site.cli("bank", "import", tmp_path / "bank.csv", "--name", "pictures")
    step = advice(bank="pictures", trials=4, flow="never", adviser=None, sampling="in_order")
    return site.open_study(step), [file.read_bytes() for file in files]


def test_slow_cut_and_missing_images(site, person, pictures):  # F12
    slug, (slow, cut_once, missing, cut) = pictures
    held, asked = [], []

    def serve(route):
        asked.append(content := route.fetch().body())
        assert "answer" not in route.request.url
        if content == slow:
            held.append(route)
        elif content == missing:
            route.fulfill(status=404)
        elif content == cut or asked.count(cut_once) == 1:
            route.fulfill(body=content[: len(content) // 2], content_type="image/png")
        else:
            route.fulfill(body=content, content_type="image/png")

    page = person.page
    page.clock.install()
    page.route("**/media/*", serve)
    page.goto(f"{site.url}/s/{slug}/?participant=me")
    person.button().click()
    while not held:
        page.wait_for_timeout(20)
    page.clock.fast_forward(50_000)
    assert page.locator("input").count() == 0
    held[0].fulfill(body=slow, content_type="image/png")

    for _ in range(2):
        assert person.ready().page.evaluate("document.querySelector('img').naturalWidth") == 200
        person.answer("A")
    for _ in range(2):
        person.sees("would not load")
        person.press()

    rows = site.rows(slug)
    assert float(rows[0]["final_rt_ms"]) < 50_000
    assert [(row["final"], row["fault"]) for row in rows] == [("A", "")] * 2 + [("", "media")] * 2
    assert [asked.count(each) for each in (cut_once, missing, cut)] == [2, 3, 3]


def test_the_next_images_are_fetched_ahead_of_time(site, person, pictures):
    slug, _ = pictures
    person.enter(slug)
    while (
        len(
            person.page.evaluate(
                "performance.getEntries().filter((e) => e.name.includes('/media/'))"
            )
        )
        < 4
    ):
        person.page.wait_for_timeout(20)
    person.page.route("**/media/*", lambda route: route.abort())
    person.finish()
    assert [row["fault"] for row in site.rows(slug)] == [""] * 4
