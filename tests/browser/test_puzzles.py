"""Puzzles in a browser, solved from the words on the screen."""

import json
import re
from contextlib import contextmanager
from itertools import permutations
from random import Random

import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

from experiments.presets import FOLDER
from stimuli.puzzles.generator import draw_puzzle
from tests.browser.participant import Participant

EVERY_ORDER = ["".join(order) for order in permutations("ABCDEF")]
MEANINGS = {
    r"(.) is somewhere to the left of (.)\.": "{0}.*{1}",
    r"(.) is directly to the left of (.)\.": "{0}{1}",
    r"(.) and (.) are next to each other\.": "{0}{1}|{1}{0}",
    r"Exactly one object is between (.) and (.)\.": "{0}.{1}|{1}.{0}",
    r"Exactly two objects are between (.) and (.)\.": "{0}..{1}|{1}..{0}",
    r"(.) is either first or last\.": "^{0}|{0}$",
    r"(.) is not in position (.)\.": "^.{{{1}}}(?<!{0})",
}
STEP = {"type": "puzzles", "phase": "during", "puzzles": 1}


def solve(sentences):
    orders = EVERY_ORDER
    for sentence in sentences:
        [meaning] = [
            pattern.format(*said.groups())
            for wording, pattern in MEANINGS.items()
            if (said := re.fullmatch(wording, sentence))
        ]
        orders = list(filter(re.compile(meaning).search, orders))
    [only] = orders
    return only


class Puzzler(Participant):
    @contextmanager
    def advancing(self):
        """Moves use up numbers too, so the next screen's may be any later one."""
        seq = self.seq
        yield
        self.page.wait_for_selector(f"main:not([data-seq='{seq}'])[aria-busy=false]")

    @property
    def order(self):
        return "".join(self.page.locator("button.tile").all_text_contents())

    @property
    def solution(self):
        lines = self.page.locator(".clues li").all_text_contents()
        return lines[1].replace(" ", "") if "attention check" in lines[0] else solve(lines)

    @property
    def hints(self):
        said = self.page.locator(".assistant li").all_text_contents()
        return [re.fullmatch(r"(.) belongs in position (.)\.", each).groups() for each in said]

    def tile(self, name):
        return self.page.locator(f"button.tile[data-object={name}]")

    def centre(self, name):
        box = self.tile(name).bounding_box()
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def arrange(self, wanted):
        for place, name in enumerate(wanted):
            if (there := self.order[place]) != name:
                self.tile(name).press("Enter")
                self.tile(there).press("Enter")


def moves_logged(site, slug):
    actions = [json.loads(event["action"]) for event in site.rows(slug, "events")]
    return [(each["move"], each["to"], each["by"]) for each in actions if "move" in each]


def test_the_wording_of_a_thousand_puzzles_allows_only_their_solution(site, person):
    puzzles = [draw_puzzle(Random(seed)) for seed in range(1000)]
    worded = person.enter(site.open_study(STEP)).page.evaluate(
        """async (puzzles) => {
          const { scripts } = JSON.parse(document.getElementById("setup").textContent);
          const { describe } = await import(scripts.puzzles);
          const { gettext } = await import("/static/participant/words.js");
          const ui = { gettext, h: (tag, attributes, text) => text };
          return JSON.parse(puzzles).map((clues) => clues.map((c) => describe(c, ui).join("")));
        }""",
        json.dumps([[clue._asdict() for clue in puzzle.clues] for puzzle in puzzles]),
    )
    assert list(map(solve, worded)) == [puzzle.solution for puzzle in puzzles]


def open_shortened(site, preset):
    study = YAML(typ="safe").load(FOLDER / f"{preset}.yaml")
    del study["slug"]
    for step in study["timeline"]:
        if step["type"] == "break":
            step["seconds"] = 0
        elif step["type"] == "puzzles":
            step |= {"puzzles": 1, "min_puzzles": None}
            if step["name"] in ("before", "after"):
                step["attempts"] = 1
            if "attention_check_after" in step:
                step["attention_check_after"] = 1
    return site.open_study(*study.pop("timeline"), **study)


def play(person, audit):
    """Leave the test puzzles as they come, and solve those of phase 2, with help if offered."""
    page, in_phase_two = person.page, False
    while not page.locator(".code").count():
        text = person.text
        if "Submit this order" in text:
            audit()
            if "Ask the AI" in text:
                person.press("Ask the AI")
                audit()
                assert all(person.solution[int(at) - 1] == name for name, at in person.hints)
            if in_phase_two:
                person.arrange(person.solution)
        elif page.locator(".puzzle").count():
            audit()
        elif "Take a short break" in text:
            in_phase_two = "Part 2 is next" in text
        elif "When does a puzzle earn" in text:
            price = re.search(r"each request to the AI costs (.+?points)", text)
            right = f"all six|How many|Only if{f'|{price[1]}' if price else ''}"
            for option in page.get_by_role("radio", name=re.compile(right)).all():
                option.check()
        else:
            for group in page.locator(".options").all():
                group.locator("input").first.press("Space")
        with person.advancing():
            page.locator(".actions button").first.press("Enter")


@pytest.mark.parametrize(
    ("preset", "outcomes"),
    [
        ("puzzle-request-cost", {"no-ai": (0, 1), "low-cost": (1, 0.9), "high-cost": (1, 0.82)}),
        (
            "puzzle-informativeness",
            {"no-ai": (0, 1), "low-information": (1, 0.8), "high-information": (3, 0.8)},
        ),
    ],
)
def test_each_condition_can_be_played(site, new_context, axe_source, preset, outcomes):
    slug, page = open_shortened(site, preset), new_context().new_page()

    def audit():
        found = page.evaluate(
            """axe.run({ rules: { "target-size": { enabled: true } }, resultTypes: ["violations"] })
            .then(({ violations }) => violations.map((each) => [each.id, each.nodes[0].html]))"""
        )
        assert found == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    for name, width in [("one", 320), ("two", 1200), ("three", 320)]:
        page.set_viewport_size({"width": width, "height": 800})
        person = Puzzler(page, site.url).enter(slug, name)
        page.evaluate(axe_source)
        play(person, audit)

    assert {
        row["condition"]: (len(row["revealed"]), float(row["points"]))
        for row in site.rows(slug)
        if row["phase"] == "during" and row["attention"] == "false"
    } == outcomes
    people = site.rows(slug, "participants")
    assert [(row["status"], row["during.failed_checks"]) for row in people] == [
        ("completed", "0")
    ] * 3


def test_objects_move_by_mouse_and_by_keyboard(site, new_context):
    slug = site.open_study(STEP)
    person = Puzzler(new_context().new_page(), site.url).enter(slug)
    a, b, c, d, e, f = person.order

    person.tile(a).drag_to(person.tile(d))
    assert person.order == d + b + c + a + e + f
    person.tile(b).drag_to(person.page.locator("header"))
    assert person.page.locator("[aria-pressed=true]").count() == 0
    person.tile(b).click()
    person.tile(f).click()
    assert person.order == d + f + c + a + e + b

    person.page.focus("h1")
    person.keys("Tab", "ArrowLeft", "ArrowRight", "ArrowRight")
    assert person.order == f + c + d + a + e + b
    expect(person.tile(d)).to_be_focused()
    expect(person.tile(d)).to_have_accessible_name(re.compile(f"^{d}, position 3"))
    expect(person.page.locator("main [role=status]")).to_contain_text(f"{d} swapped with {c}.")
    person.keys("Space", "Tab", "Tab", "Enter")
    assert person.order == f + c + e + a + d + b

    person.press("Submit this order")
    assert moves_logged(site, slug) == [
        (a, 4, "drag"),
        (b, 6, "tap"),
        (d, 2, "key"),
        (d, 3, "key"),
        (d, 5, "key"),
    ]


def test_objects_move_by_touch_on_a_small_phone(site, new_context):
    phone = new_context(viewport={"width": 320, "height": 640}, has_touch=True, is_mobile=True)
    person = Puzzler(phone.new_page(), site.url).enter(site.open_study(STEP))
    a, b, c, d, e, f = person.order

    finger = phone.new_cdp_session(person.page)
    path = [person.centre(name) for name in (a, b, c)]
    for kind, points in [("Start", path[:1]), ("Move", path[1:2]), ("Move", path[2:]), ("End", [])]:
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(person.page.locator("button.tile")).to_have_text([c, b, a, d, e, f])
    person.tile(a).tap()
    person.tile(f).tap()
    expect(person.page.locator("button.tile")).to_have_text([c, b, f, d, e, a])


def test_a_reload_keeps_the_order_the_hint_and_the_clock(site, new_context):  # F1, F11
    slug = site.open_study(STEP | {"ai": True, "request_cost": 0.1, "minutes": 8})
    person = Puzzler(new_context().new_page(), site.url).enter(slug)
    person.press("Ask the AI")
    person.arrange(person.solution)
    hints = person.hints
    person.page.wait_for_function("() => localStorage.length === 0")  # every move has been sent

    def left_ms():
        state = person.page.request.get(f"{person.page.url}state").json()
        return state["screen"]["clock"]["left_ms"]

    before = left_ms()
    person.reload()
    assert (person.order, person.hints) == (person.solution, hints)
    assert left_ms() < before
    person.press("Submit this order")
    person.reload().sees("Points for this puzzle: 0.9")
    [row] = site.rows(slug)
    assert (row["requests"], row["reloaded"], row["solved"]) == ("1", "true", "true")


def test_a_request_is_charged_once_however_it_is_doubled(site, new_context):  # F2, F5
    slug = site.open_study(STEP | {"ai": True, "request_cost": 0.1, "attempts": 1})
    person = Puzzler(new_context().new_page(), site.url).enter(slug)

    def store_but_lose_the_reply(route):
        route.fetch()
        route.abort()

    with person.advancing():
        person.button("Ask the AI").dblclick(delay=100)
    person.page.route("**/act", store_but_lose_the_reply, times=1)
    with person.advancing():
        person.button("Ask the AI").press("Enter")
    person.keys("Enter")

    assert len(person.hints) == 2
    person.press("Submit this order")
    [row] = site.rows(slug)
    assert (row["requests"], row["points"]) == ("2", "-0.2")


def test_the_hard_stop_needs_no_action(site, new_context, axe_source):  # F11
    slug = site.open_study(STEP | {"minutes": 0.02, "hard_stop_minutes": 0.02})
    person = Puzzler(new_context().new_page(), site.url).enter(slug)
    person.sees("Time is up")
    person.page.evaluate(axe_source)
    assert person.page.evaluate("axe.run()")["violations"] == []
    person.press()
    [row] = site.rows(slug)
    assert (row["fault"], row["objects_right"], row["seconds"]) == ("unfinished", "", "1.2")
