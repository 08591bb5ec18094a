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
from tests.browser.participant import Participant
from tests.support.site import running_site

FOLDER = Path(__file__).parents[1] / "static" / "workbench" / "presets"
WINDOW = {"width": 720, "height": 540}
SHARPNESS = 2  # drawn larger and then reduced, for smoother text
MAIN_STEPS = {"warm-up", "main", "during"}  # the first that a preset has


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


def just_look(person):
    pass


# The condition that shows the most, and how to reach its telling screen.
POSES = {
    "algorithm-aversion": ({"experience": "both"}, compare_with_model),
    "calibration-gap": ({"explanations": "matched"}, just_look),
    "certainty-judgment": ({}, just_look),
    "cognitive-forcing": ({"timing": "after-wait"}, just_look),
    "estimation": ({"display": "interval"}, answer_alone),
    "highlighted-text": ({"highlights": "top-two"}, just_look),
    "judge-advisor": ({"display": "shown"}, answer_alone),
    "metacognitive-sensitivity": ({"sensitivity": "high"}, watch_dots),
    "puzzle-informativeness": ({"help": "high-information"}, ask_for_help),
    "puzzle-request-cost": ({"help": "high-cost"}, just_look),
    "recalibration": ({"confidence": "overconfident"}, wait_to_judge),
    "tabular-explanations": ({"confidence": "shown", "explanation": "bars"}, see_bars),
    "uncertainty-wording": ({"hedge": "first-person"}, just_look),
}


def main_step_alone(name, levels):
    text = preset_text(name, name)
    study, design = parse_yaml(text, name), read_study(text, name).design
    condition = next(each for each in design.conditions if levels.items() <= each.levels.items())
    step = next(step for step in condition.steps if step.name in MAIN_STEPS)
    main = {"type": step.type, **step.variants[0].settings}
    if main.get("quotas"):  # the first is of right advice, so that no picture spreads a falsehood
        main |= {"quotas": main["quotas"][:1], "trials": None}
    cut = {"timeline": [main], "conditions": [{"levels": levels}] if levels else []}
    cut |= {"bonus": None, "moderators": None}
    return json.dumps({key: value for key, value in (study | cut).items() if value})


def take(site, page, name):
    levels, pose = POSES.get(name, ({}, just_look))
    file = site.folder / f"{name}.yaml"
    file.write_text(main_step_alone(name, levels))
    site.cli("study", "load", file)
    site.cli("study", "open", name)
    pose(Participant(page, site.url).enter(name))
    page.mouse.move(0, 0)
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
