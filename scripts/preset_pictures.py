"""Play each preset's main step on a throwaway site, and keep a picture of it for the gallery."""

import io
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from experiments.presets import preset_text, presets
from experiments.studyfile.reader import read_study
from experiments.studyfile.source import parse_yaml
from tests.browser.gaming import Gamer
from tests.support.site import running_site

FOLDER = Path(__file__).parents[1] / "static" / "workbench" / "presets"
WINDOW = {"width": 720, "height": 540}
SHARPNESS = 2  # drawn larger and then reduced, for smoother text
MAIN_STEPS = {"warm-up", "main", "during", "game", "panel"}  # the first that a preset has


def answer_alone(person):
    """On to the screen with the advice."""
    for option in person.page.locator(".options input").all()[1:2]:
        option.check()
    for box in person.page.locator("input[type=text]").all():
        box.fill("100")
    for track in person.page.locator(".track").all():
        track.click()
    person.press()
    person.page.evaluate("scrollTo(0, 0)")


def answer_before_advice(person):
    person.page.locator(".options input").nth(1).check()
    person.press("Submit")
    person.page.evaluate("document.body.style.zoom = 0.85; scrollTo(0, 0)")


def watch_dots(person):
    person.page.wait_for_selector("canvas")
    person.page.wait_for_timeout(1000)


def wait_to_judge(person):
    person.page.wait_for_selector(".advice:visible")
    person.page.wait_for_timeout(3500)


def ask_for_help(person):
    person.page.locator(".assistant button").click()
    person.page.wait_for_selector(".assistant li")
    person.page.locator(".tile").first.evaluate(
        "tile => scrollBy(0, tile.getBoundingClientRect().top - 32)"
    )


def bring_to_top(person, selector):
    person.page.locator(selector).first.evaluate(
        "node => scrollBy(0, node.getBoundingClientRect().top - 24)"
    )


def see_bars(person):
    answer_alone(person)
    person.page.evaluate("document.body.style.zoom = 0.72")
    bring_to_top(person, ".question")


def compare_with_model(person):
    person.page.fill("input[type=text]", "70")
    person.press("See the advice")
    person.press("Continue")
    person.page.evaluate("document.body.style.zoom = 0.8")
    bring_to_top(person, ".question")


def chase_a_target(person):
    person.press()
    person.reaches("playing").page.wait_for_timeout(7000)
    person.keys("Space")
    person.page.wait_for_timeout(300)


def walk_for(seconds):
    def walk(person):
        person.button("Start").click()
        person.reaches("playing").keys(*["ArrowRight"] * 6, *["ArrowDown"] * 5)
        person.page.wait_for_timeout(seconds * 1000)

    return walk


def watch_the_robot_signal(person):
    with person.page.expect_websocket() as socket:
        walk_for(0)(person)
    socket.value.wait_for_event("framereceived", lambda text: '"lit"' in text)
    person.page.wait_for_timeout(100)
    person.page.evaluate("requestAnimationFrame = () => {}")  # or the blink would be over


def play_with_another(person):
    slug, page = "prosocial-observation", person.page.context.browser.new_page()
    other = Gamer(page, person.site_url).enter(slug, "other")
    for label in ("Start waiting", "I'm here"):
        for player in (person, other):
            player.button(label).click()
    other.page.get_by_role("button", name="Start", exact=True).click()
    person.page.get_by_role("button", name="Start", exact=True).wait_for()
    walk_for(3)(person)


def choose_a_label(person):
    person.press("Start")
    person.page.wait_for_selector(".desk form")
    person.page.keyboard.press("3")
    person.page.evaluate("document.activeElement.blur(); document.body.style.zoom = 0.85")
    bring_to_top(person, "h1")


def just_look(person):
    pass


# The condition that shows the most, and how to reach its telling screen.
POSES = {
    "advice-timing": ({"policy": "always"}, answer_before_advice),
    "algorithm-aversion": ({"experience": "both"}, compare_with_model),
    "calibration-gap": ({"explanations": "matched"}, just_look),
    "certainty-judgment": ({}, just_look),
    "cognitive-forcing": ({"timing": "after-wait"}, just_look),
    "collaborative-agents": ({}, chase_a_target),
    "estimation": ({"display": "interval"}, answer_alone),
    "expert-panel": ({}, choose_a_label),
    "highlighted-text": ({"highlights": "top-two"}, just_look),
    "judge-advisor": ({"display": "shown"}, answer_alone),
    "metacognitive-sensitivity": ({"sensitivity": "high"}, watch_dots),
    "prosocial-observation": ({"robot": "signalling"}, play_with_another),
    "prosocial-policy": ({"robot_policy": "always"}, watch_the_robot_signal),
    "prosocial-robot": ({}, walk_for(4)),
    "puzzle-informativeness": ({"help": "high-information"}, ask_for_help),
    "puzzle-request-cost": ({"help": "high-cost"}, just_look),
    "recalibration": ({"confidence": "overconfident"}, wait_to_judge),
    "tabular-explanations": ({"confidence": "shown", "explanation": "bars"}, see_bars),
    "uncertainty-wording": ({"hedge": "first-person"}, just_look),
}
QUICKER = {
    "collaborative-agents": {"densities": [15]},
    "prosocial-policy": {"trap_after_seconds": 0},
}


def main_step_alone(name, levels):
    text = preset_text(name, name)
    study, design = parse_yaml(text, name), read_study(text, name).design
    condition = next(each for each in design.conditions if levels.items() <= each.levels.items())
    step = next(step for step in condition.steps if step.name in MAIN_STEPS)
    main = {"type": step.type, **step.variants[0].settings}
    if main.get("quotas"):  # the first is of right advice, so that no picture spreads a falsehood
        main |= {"quotas": main["quotas"][:1], "trials": None}
    main |= QUICKER.get(name, {})
    before = [{"type": "waiting_room"}] if main.get("people", 1) > 1 else []
    cut = {"timeline": [*before, main], "conditions": [{"levels": levels}] if levels else []}
    cut |= {"bonus": None, "moderators": None, "hypotheses": None, "reference": None}
    return json.dumps({key: value for key, value in (study | cut).items() if value})


def enter(site, page, name):
    person = Gamer(page, site.url)
    if name != "expert-panel":
        return person.enter(name)
    link = site.cli("panel", "links", name).split()[1]
    page.goto(f"{site.url}/s/{link.partition('/s/')[2]}")
    page.get_by_role("button").click()
    return person.ready()


def take(site, page, name):
    levels, pose = POSES.get(name, ({}, just_look))
    file = site.folder / f"{name}.yaml"
    file.write_text(main_step_alone(name, levels))
    site.cli("study", "load", file)
    site.cli("study", "open", name)
    pose(enter(site, page, name))
    page.mouse.move(0, 0)
    page.evaluate("document.querySelector('.game canvas')?.blur()")
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
    path = FOLDER / f"{name}.webp"
    picture.reduce(SHARPNESS).save(path, quality=80, method=6)
    print(f"{path.name}: {path.stat().st_size / 1000:.0f} KB")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        running_site(Path(folder)) as site,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which(os.environ.get("TEST_CHROMIUM", "chromium")),
            args=["--disable-background-networking"],
        )
        page = browser.new_page(viewport=WINDOW, device_scale_factor=SHARPNESS)
        for name in sys.argv[1:] or [preset.name for preset in presets()]:
            take(site, page, name)
