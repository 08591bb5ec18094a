"""Audio and video, really played."""

import hashlib
import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.researcher import PHONE
from tests.support.clips import wav, write_bank
from tests.support.studies import advice

RECORD = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
  const [pen, parts] = [canvas.getContext("2d"), []];
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm;codecs=vp8" });
  recorder.ondataavailable = ({ data }) => data.size > 0 && parts.push(data);
  recorder.start(50);
  for (let hue = 0; parts.length < 6; hue += 10) {
    pen.fillStyle = `hsl(${hue} 60% 60%)`;
    pen.fillRect(0, 0, 320, 180);
    await new Promise(requestAnimationFrame);
  }
  await new Promise((resolve) => Object.assign(recorder, { onstop: resolve }).stop());
  return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}"""
AUDIO = "document.querySelector('audio')"


@pytest.fixture
def study(site, tmp_path):
    def make(files, **settings):
        site.cli("bank", "import", write_bank(tmp_path, files, "video"), "--name", tmp_path.name)
        items = [name.split(".")[0] for name in files]
        step = advice(
            bank=tmp_path.name, trials=None, items=items, sampling="in_order", confidence="none"
        )
        return site.open_study(step | settings)

    return make


def notes(site, slug):
    actions = [json.loads(row["action"]) for row in site.rows(slug, "events")]
    return [action for action in actions if "clip" in action]


def answer(person, key="A"):
    seq = person.seq
    person.choose(key)
    person.button(re.compile("Submit|See the advice")).click()
    person.page.wait_for_selector(f"main:not([data-seq='{seq}'])[aria-busy=false]")


def test_plays_are_preloaded_limited_and_logged(site, person, study, axe_source):  # F1, F12
    page, fetched = person.page, []
    page.set_viewport_size(PHONE)
    film, tone = bytes(page.evaluate(RECORD)), wav(20)
    slug = study({"tone.wav": tone, "film.webm": film}, play_to_end=True, most_plays=1)
    page.on("request", lambda request: "/media/" in request.url and fetched.append(request.url))
    with page.expect_response("**/media/*.webm"):
        person.enter(slug, slug)
    assert page.evaluate(f"{AUDIO}.paused && {AUDIO}.currentTime === 0")
    expect(page.get_by_role("radio")).to_have_count(0)
    person.keys("Tab", "Enter")
    page.wait_for_function(f"() => {AUDIO}.currentTime > 0.1")

    person.reload().sees("Plays left: 0")
    resumed_at = page.evaluate(f"{AUDIO}.currentTime")
    assert resumed_at > 0.1
    page.evaluate(f"{AUDIO}.playbackRate = 16")  # the clip is long, so that the reload is in time
    person.button("Resume").click()
    person.sees("You can answer now.")
    fetched.clear()
    page.get_by_text("Transcript").click()
    person.sees("A <b>steady</b> tone.")
    answer(person)
    expect(person.button("Play again")).to_be_disabled()
    person.button("Play again").press("Enter")
    assert page.evaluate(f"{AUDIO}.paused")
    person.audit(axe_source)
    answer(person)

    assert page.evaluate("document.querySelector('video').videoWidth") == 320
    person.audit(axe_source)
    person.button("Play").click()
    answer(person)
    answer(person)
    assert [url for url in fetched if url.endswith(".wav")] == []

    logged = notes(site, slug)
    kinds = ["play", "pause", "resume", "end", "transcript", "play", "end"]
    assert [each["clip"] for each in logged] == kinds
    assert logged[1]["at"] == pytest.approx(resumed_at, abs=0.01)
    heard, seen = site.rows(slug)
    names = ["clip_plays", "clip_finished", "transcript_opened", "clip_seconds"]
    assert [heard[name] for name in names] == ["1", "true", "true", "20.0"]
    assert [seen[name] for name in names[:3]] == ["1", "true", "false"]

    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "listener"))[0]
    page.goto(f"{site.url}/admin/participants/run/?q={slug}")
    page.get_by_label("Username").fill("listener")
    page.locator("[name=password]").fill(password)
    page.keyboard.press("Enter")
    page.locator("#result_list tbody a").first.click()
    page.get_by_role("link", name="Screen 1", exact=True).click()
    expect(page.frame_locator("iframe").locator(".clip")).to_contain_text("0:00 / 0:20")


def test_slow_cut_and_missing_clips_cost_no_time(site, person, study):  # F12
    slow, cut, missing = wav(60), wav(pitch=500), wav(pitch=600)
    slug = study({"slow.wav": slow, "cut.wav": cut, "missing.wav": missing}, deadline_seconds=600)
    page, held, ranges = person.page, [], []

    def serve(route):
        if hashlib.sha256(slow).hexdigest() in route.request.url:
            held.append(route)
        elif hashlib.sha256(missing).hexdigest() in route.request.url:
            route.fulfill(body="Sign in to the Wi-Fi", content_type="text/html")
        elif wanted := route.request.headers.get("range"):
            ranges.append(wanted)
            route.continue_()
        else:
            route.fulfill(body=cut[:1000], content_type="audio/wav")

    page.route("**/media/*", serve)
    page.goto(f"{site.url}/s/{slug}/?participant=me")
    person.button().click()
    person.sees("Loading the recording")
    assert page.locator("input").count() == 0
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    person.sees("Time left")
    person.button("Play").click()
    answer(person)
    at = page.evaluate(f"{AUDIO}.currentTime")
    page.wait_for_function(f"() => {AUDIO}.currentTime > {at} + 0.3")  # it plays on
    answer(person)

    person.sees("Time left")
    assert (page.evaluate(f"{AUDIO}.duration"), ranges) == (0.25, ["bytes=1000-"])
    answer(person)
    answer(person)
    person.sees("recording would not load")
    person.press()
    rows = site.rows(slug)
    assert [(row["clip_plays"], row["fault"]) for row in rows] == [
        ("1", ""),
        ("0", ""),
        ("0", "media"),
    ]
    assert 0 < float(rows[0]["clip_seconds"]) < 60
    assert [each["clip"] for each in notes(site, slug)] == ["ready", "play", "ready"]
