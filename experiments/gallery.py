"""The presets as the New study page shows them."""

from functools import cache
from typing import NamedTuple

from django.contrib.staticfiles import finders
from django.template.defaultfilters import pluralize

from experiments.paradigms.games.paradigm import GameParadigm
from experiments.presets import Preset, preset_text, presets
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from experiments.studyfile.reader import read_study

# In the gallery's order. A preset's own title is for participants, so it gives little away.
HEADINGS = {
    "judge-advisor": "Taking advice",
    "estimation": "Estimating numbers",
    "tabular-explanations": "Explaining decisions",
    "highlighted-text": "Highlighting words",
    "cognitive-forcing": "Making people think",
    "advice-timing": "When to speak",
    "uncertainty-wording": "Hedged answers",
    "algorithm-aversion": "Oneself or the model",
    "calibration-gap": "Judging explanations",
    "metacognitive-sensitivity": "An AI that knows itself",
    "recalibration": "Learning when to trust",
    "certainty-judgment": "How sure a text sounds",
    "expert-panel": "A panel of experts",
    "puzzle-request-cost": "Puzzles: the price of help",
    "puzzle-informativeness": "Puzzles: how much help",
    "collaborative-agents": "Game: choosing a teammate",
    "prosocial-robot": "Game: a robot that helps",
    "prosocial-observation": "Game: watching a robot help",
    "prosocial-policy": "Game: a robot with a policy",
}


class Card(NamedTuple):
    name: str
    heading: str
    description: str
    picture: str | None
    """Its path among the static files. scripts/preset-pictures takes it."""
    facts: list[str]
    takes_a_bank: bool


@cache
def gallery() -> list[Card]:
    cards = {preset.name: _card(preset) for preset in presets()}
    return [cards[name] for name in HEADINGS | cards if name in cards]


def _card(preset: Preset) -> Card:
    design = read_study(preset_text(preset.name, preset.name), preset.name).design
    picture = f"workbench/presets/{preset.name}.webp"
    return Card(
        preset.name,
        HEADINGS.get(preset.name, preset.title),
        preset.description,
        picture if finders.find(picture) else None,
        _facts(design),
        bool(design.bank_names),
    )


def _facts(design: Design) -> list[str]:
    if panel := panel_of(design):
        return [f"{len(panel.experts)} named experts", "Asks only when needed", "Takes your items"]
    conditions = len(design.conditions)
    facts = [f"{conditions} condition{pluralize(conditions)}"]
    for setting in ("trials", "minutes"):
        totals = _totals(design, setting)
        if most := max(totals):
            span = f"{most:g}" if min(totals) == most else f"{min(totals):g}–{most:g}"
            facts.append(f"{span} {setting}{' of puzzles' if setting == 'minutes' else ''}")
    paradigms = (step.paradigm for step in design.steps)
    if together := max((p.people for p in paradigms if isinstance(p, GameParadigm)), default=0):
        return [*facts, f"Live, in groups of {together}" if together > 1 else "Played live"]
    return [*facts, "Takes your questions" if design.bank_names else "Makes its own items"]


def _totals(design: Design, setting: str) -> list[float]:
    """The setting's sum over each condition's steps, practice and waiting aside."""
    return [
        sum(
            float(settings.get(setting) or 0)
            for step in condition.steps
            if step.type != "waiting_room"
            if not (settings := step.variants[0].settings).get("practice")
        )
        for condition in design.conditions
    ]
