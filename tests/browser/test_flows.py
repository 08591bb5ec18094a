"""The advice paradigm's other flows and displays, and the dots."""

import pytest

from tests.browser.participant import Participant
from tests.support.studies import advice

COUNT_FRAMES = """
  window.painted = [];
  let inFrame = null;
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request((time) => {
    inFrame = time;
    callback(time);
    setTimeout(() => { if (inFrame === time) inFrame = null; });
  });
  const fill = CanvasRenderingContext2D.prototype.fillRect;
  CanvasRenderingContext2D.prototype.fillRect = function (...where) {
    if (painted.at(-1)?.time !== inFrame) painted.push({ time: inFrame, y: where[1] });
    fill.apply(this, where);
  };
"""


REPEAT_EVERY_THIRD_FRAME = """{
  const request = requestAnimationFrame;
  let [calls, last] = [0, 0];
  window.requestAnimationFrame = (callback) => request((time) => {
    if (++calls % 3) last = time;
    callback(last);
  });
}"""


def dots(**field):
    return {"type": "advice", "trials": 1, "flow": "never", "dots": {"pause_seconds": 0} | field}


@pytest.mark.parametrize("fault", ["", REPEAT_EVERY_THIRD_FRAME], ids=["steady", "repeating"])
def test_the_dots_are_drawn_on_frames_and_their_real_duration_is_logged(site, person, fault):
    slug = site.open_study(dots(seconds=0.5))
    person.page.add_init_script(fault + COUNT_FRAMES)
    person.enter(slug).answer("A")

    painted = person.page.evaluate("painted")
    assert painted
    assert all(frame["time"] for frame in painted)
    # The field's place follows the frame's own time: 300 pixels in 500 ms.
    times = [frame["time"] - painted[0]["time"] for frame in painted]
    assert [painted[0]["y"] - frame["y"] for frame in painted] == pytest.approx(
        [0.6 * t for t in times]
    )
    [row] = site.rows(slug)
    assert int(row["stimulus_frames"]) == len(painted)
    assert times[-1] < float(row["stimulus_ms"])


def test_a_reload_does_not_show_the_dots_again(site, person):
    slug = site.open_study(dots(seconds=60))
    person.page.add_init_script(COUNT_FRAMES)
    person.enter(slug)
    while not person.page.evaluate("painted.length"):
        person.page.wait_for_timeout(20)
    assert person.page.locator("input:visible").count() == 0

    person.reload().sees("Which colour had the most dots?")
    assert (person.page.locator("canvas").count(), person.page.evaluate("painted")) == (0, [])
    person.answer("A")
    assert [(row["stimulus_ms"], row["reloaded"]) for row in site.rows(slug)] == [("", "true")]


def test_advice_unfolds_at_its_pace_and_the_response_is_timed_from_the_last_part(site, person):
    pace = {"advice": 1000, "confidence": 2000, "response": 3000}
    slug = site.open_study(advice(trials=1, flow="with_question", pace=pace))
    page = person.page
    page.clock.install()
    person.enter(slug)
    seen = []
    for _ in range(4):
        seen.append((page.locator(".said:visible").count(), page.locator("button:visible").count()))
        page.clock.fast_forward(1_000_000 if len(seen) < 4 else 1)
    assert seen == [(0, 0), (1, 0), (2, 0), (2, 1)]
    person.answer("A")
    assert float(site.rows(slug)[0]["final_rt_ms"]) < 1_000_000


def test_the_page_moves_on_by_itself_after_a_wait_and_at_a_deadline(site, person):  # F11
    waits = advice(trials=1, flow="after_wait", wait_seconds=1)
    hurries = advice(name="quick", trials=1, flow="never", deadline_seconds=0.1)
    slug = site.open_study(waits, {"type": "break", "seconds": 1}, hurries)
    person.enter(slug).page.evaluate("dispatchEvent(new Event('blur'))")
    person.sees("AI says")
    person.answer("A")
    person.press()
    person.sees("Time ran out")
    person.press()
    assert [(row["final"], row["timed_out"]) for row in site.rows(slug)] == [
        ("A", ""),
        ("", "true"),
    ]
    assert site.rows(slug)[0]["focus_losses"] == "1"  # from during the wait


def test_a_double_click_on_a_paid_request_is_charged_once(site, person):  # F2
    slug = site.open_study(
        advice(trials=1, flow="on_request", request_cost=0.25, points=0, show_total=True)
    )
    person.enter(slug)
    with person.advancing():
        person.button("Ask AI").dblclick()
    person.reload().sees("Points: -0.25")
    person.sees("AI says")
    person.answer("A")
    assert [(row["requested"], row["points"]) for row in site.rows(slug)] == [("true", "-0.25")]


def test_every_other_flow_and_display_is_accessible(site, new_context, axe_source):
    advisers = {
        "ai": {"kind": "recorded", "stated_accuracy": 0.7},
        "other": {"kind": "simulated", "accuracy": 0.6, "name": "Second opinion"},
    }
    blocks = [
        {"flow": "on_request", "request_cost": 0.1, "request_budget": 1, "show_confidence": "bar"},
        {"flow": "delegation", "feedback": True, "deadline_seconds": 600, "show_total": True},
        {"flow": "choice", "adviser": ["ai", "other"], "show_confidence": "frequency"},
        {"flow": "with_question", "show_confidence": "distribution", "shuffle_options": True},
        {"flow": "with_question", "show_confidence": "verbal", "trials": 2, "break_every": 1},
    ]
    steps = [advice(**{"name": str(n), "trials": 1} | block) for n, block in enumerate(blocks)]
    slug = site.open_study(*steps, advisers=advisers)
    person = Participant(new_context(viewport={"width": 320, "height": 700}).new_page(), site.url)
    texts = []

    def audit():
        person.audit(axe_source)
        texts.append(person.text)

    person.enter(slug).finish(on_screen=audit)
    for expected in [
        "Right 70% of the time",
        "of 100 similar cases",
        "Its chance for each",
        "short break",
    ]:
        assert expected in " ".join(texts)
    assert [(row["requested"], row["delegated"]) for row in site.rows(slug)][:2] == [
        ("true", ""),
        ("", "true"),
    ]


def test_a_hedge_can_be_the_only_place_where_the_answer_appears(site, person):
    hedged = {"flow": "with_question", "trials": 1, "wording": "not_sure"}
    slug = site.open_study(advice(single_out_answer=False, **hedged), advice(name="two", **hedged))
    singled_out = person.page.locator(".advice > :first-child .said, .tag.from-adviser")
    person.enter(slug).sees("I am not sure that the answer is")
    assert singled_out.count() == 0
    person.answer("A")
    assert singled_out.count() == 2
