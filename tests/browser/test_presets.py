"""Every condition of every advice preset, shortened. The puzzles have a module of their own."""

import json
import re

import pytest

from experiments.presets import preset_text
from experiments.studyfile.reader import read_study
from tests.browser.participant import Participant


def shortened(preset, slug):
    text = preset_text(preset, slug)
    text = re.sub(r"(?<= trials: )\d+", "1", text)
    text = re.sub(r"(?<=\bseconds: )\d+", "0.1", text)
    return re.sub(r"(?<=pace: ).*", "{advice: 0.02, confidence: 0.04, response: 0.06}", text)


def play_every_condition(site, page, text, on_screen):
    design = read_study(text, "preset").design
    file = site.folder / f"{design.slug}.yaml"
    file.write_text(text)
    site.cli("study", "load", file)
    site.cli("study", "open", design.slug)
    checks = [step.paradigm.settings for step in design.steps if step.type == "comprehension"]
    right = [question.answer for check in checks for question in check.questions]

    person = Participant(page, site.url)
    for number, _ in enumerate(design.conditions):
        person.enter(design.slug, str(number)).finish(right, lambda: on_screen(person))
    runs = site.rows(design.slug, "participants")
    assert {run["condition"]: run["status"] for run in runs} == {
        condition.name: "completed" for condition in design.conditions
    }


@pytest.mark.parametrize(
    ("preset", "bank"),
    [
        ("calibration-gap", "starter"),
        ("calibration-gap", "starter-open"),
        ("certainty-judgment", "starter"),
        ("estimation", "starter"),
        ("judge-advisor", "starter"),
        ("metacognitive-sensitivity", "starter"),
        ("recalibration", "starter"),
    ],
)
def test_each_condition_can_be_finished_and_is_accessible(
    site, new_context, axe_source, preset, bank
):
    text = shortened(preset, f"{preset}-{bank}").replace("bank: starter\n", f"bank: {bank}\n")
    audited = set()

    def audit_if_new(person):
        screen = site.request("GET", person.page.url.removeprefix(site.url) + "state").json[
            "screen"
        ]
        # Trials differ in their items, but are alike if they are made of the same parts.
        alike = (
            [screen["stage"], screen.get("display"), *screen, *screen.get("advice", ())]
            if "stage" in screen
            else screen
        )
        if (key := json.dumps(alike)) not in audited:
            audited.add(key)
            person.audit(axe_source)

    page = new_context(viewport={"width": 360, "height": 740}).new_page()
    play_every_condition(site, page, text, audit_if_new)
