"""What the Method says of a design."""

import re

import pytest

from analysis.documents.methods.markdown import as_markdown
from analysis.documents.methods.writing import write
from experiments import registry
from experiments.advisers.simulated import Simulated
from experiments.paradigms.certainty import CertaintyRow
from experiments.paradigms.reading import Instructions
from tests.analysis.documents.methods.support import preset_records, text_of
from tests.support.studies import advice

DESIGNS = {
    "advice-timing": ["sniezek1995cueing", "steyvers2025when"],
    "judge-advisor": ["sniezek1995cueing"],
    "estimation": ["sniezek1995cueing"],
    "cognitive-forcing": ["sniezek1995cueing"],
    "tabular-explanations": ["sniezek1995cueing"],
    "calibration-gap": ["steyvers2025what"],
    "recalibration": ["li2026learning"],
    "metacognitive-sensitivity": ["li2025beyond"],
    "puzzle-request-cost": ["wu2026assistance"],
    "puzzle-informativeness": ["wu2026assistance", "wu2026impact"],
    "certainty-judgment": ["belem2026may"],
    "collaborative-agents": ["mayer2026human"],
    "expert-panel": ["kelly2025bayesian"],
    "prosocial-policy": ["zahedi2026strategic"],
}
# From each preset's page under docs/presets.
SAYS = {
    "advice-timing": [
        *("only on items of the kind “unfamiliar”", "the equations are relylab's own"),
        *("95% on “familiar” items", "switch the AI off", "the right answer on every item"),
    ],
    "algorithm-aversion": [
        "synthetic cases",
        "In every condition but “neither”, participants then completed 10 practice trials",
        "5 points within 3, 3 points within 6, or 1 point within 10",
    ],
    "calibration-gap": ["40 items", "sure that the answer is X.” up to 75%", "quadratic"],
    "certainty-judgment": ["20 pairs", "written and labelled by a language model"],
    "cognitive-forcing": ["wait 15 s", "eight on which the recorded advice was right and four"],
    "collaborative-agents": ["four rounds of 180 s", "10 pairs", "eight statements", "5 and 15"],
    "estimation": ["standard deviation was 0.15", "probability of 90%", "within 10%"],
    "expert-panel": ["a panel of three", "the same 20 items", "at most 1%", "not those authors'"],
    "highlighted-text": ["top two answers when its confidence was at most 70%", "72.5% of 40"],
    "judge-advisor": [
        "was not shown in the “hidden” condition and shown as a percentage in the “shown”",
        r"\$0.05 per point, up to a total of \$1.00",
    ],
    "metacognitive-sensitivity": ["55.6% in the “high-less-accurate”", "150 squares, against 100"],
    "prosocial-observation": [
        *("four rounds", "150 s", "from 50 s on", "up to round 2", "5 min", "Does observing"),
        "stayed together and whose partner had been trapped answered “Did you ever notice",
        "“How helpful was this player?” for “The robot”",
    ],
    "prosocial-policy": ["nine rounds", "RHRHRHRHR", "Automation Letters*. <https"],
    "prosocial-robot": [
        "five rounds",
        "90 s",
        "from 20 s on",
        "HRRHR",
        "Prosocial acts towards AI",
    ],
    "puzzle-informativeness": [
        "three random objects in the “high-",
        "if the puzzle was then solved",
    ],
    "puzzle-request-cost": ["cost 0.18 points in the “high-cost”", r"“after” (at most \$1.50)"],
    "recalibration": ["every colour had 64 squares".capitalize(), "−1 in the “reverse” condition"],
    "tabular-explanations": ["2 × 2", "one further condition, “unaided”", "75% of 40", "−2 points"],
    "uncertainty-wording": ["It is not certain, but", "a list of sources", "50% of 32"],
}


def test_every_preset_is_described_as_its_page_has_it_and_credits_only_its_own_design():
    assert preset_records().keys() == SAYS.keys()
    for slug, record in preset_records().items():
        document = write(record)
        text = as_markdown(document)
        assert [each for each in SAYS[slug] if each not in text] == [], slug
        told = [s for s in document.sections if s.title in ("Materials", "Procedure")]
        spans = [span for s in told for block in s.blocks for span in block.spans]
        credited = {span.work.key for span in spans if hasattr(span, "work")}
        assert sorted(credited) == DESIGNS.get(slug, []), slug
        assert not re.search(r"\bNone\b(?!”| of these)|\bnan\b|  |\.\.| ,", text), slug


def test_a_design_is_credited_only_while_the_study_has_it():
    rating = {"flow": "with_question", "judge": "probability", "show_explanation": True}
    assert "adapted from Steyvers" in text_of(advice(**rating, show_confidence="none"))
    assert "adapted from" not in text_of(advice(**rating), slug="calibration-gap")
    assert "Sniezek" not in text_of(advice(flow="with_question"), slug="judge-advisor")


def test_conditions_that_order_their_steps_differently_are_each_told_truly():
    def page(title, level):
        return {"type": "instructions", "name": title, "title": title, "text": "?"} | {
            "when": {"order": level}
        }

    steps = [page("A", "ab"), page("B", ["ab", "ba"]), page("A", "ba"), advice()]
    told = re.findall(r"(?:In the “(\w+)” cond[^.]*)?\(“([AB])”\)", text_of(
        *steps, factors={"order": ["ab", "ba"]}
    ))  # fmt: skip
    assert told == [("ab", "A"), ("", "B"), ("ba", "A")]


def test_a_loop_is_told_once_with_what_differs_between_its_passes():
    shown = {"by": "display", "values": {"off": "none", "on": "bar"}}
    note = {"type": "instructions", "text": "?", "when": {"display": "on"}}
    loop = {"for_each": "display", "steps": [note, advice(trials=2, show_confidence=shown)]}
    text = text_of(loop, {"type": "debrief", "text": "?"}, within={"display": ["off", "on"]})
    assert "balanced Latin square (Williams, 1949)" in text
    assert "repeated for each level of display. When display was “on”, participants" in text
    assert "was not shown when display was “off” and shown as a bar when display was “on”" in text
    assert text.count("completed two trials") == 1
    assert "That ended the repeated part." in text


def test_a_difference_in_one_cell_of_one_condition_is_confined_to_it():
    values = {"a": {"x": True, "y": False}, "b": {"x": False, "y": False}}
    step = advice(mix="kind", feedback={"by": ["group", "kind"], "values": values})
    text = text_of(step, factors={"group": ["a", "b"]}, within={"kind": ["x", "y"]})
    assert "showed the right answer in the “a” condition on trials where kind was “x”" in text
    assert "not given in the “b” condition and on trials where kind was “y”" in text


def test_a_block_that_is_told_by_comparison_states_what_it_lacks():
    main = advice(show_total=True, show_explanation=True, deadline_seconds=5)
    text = text_of(advice(name="trial", practice=True, show_total=True), main)
    practice = next(each for each in text.split("\n") if "practice trials (" in each)
    for lack in ("no written explanation", "no time limit", "total of points was not shown"):
        assert lack in practice
    assert practice.endswith("Each trial otherwise ran as in the “main” block (see below).")


def test_a_step_for_some_answers_says_so():
    pick = {"type": "single", "name": "pet", "text": "Pet?", "options": ["cat", "dog"]}
    asking = {"type": "survey", "name": "about", "questions": [pick]}
    text = text_of(asking, advice(when={"about.pet": "cat"}))
    assert "Participants whose “about.pet” was cat" in text


@pytest.mark.parametrize("described", [False, True])
def test_a_labs_own_paradigm_and_adviser_are_not_taken_for_what_they_extend(monkeypatch, described):
    class Poem(Instructions):
        Row = CertaintyRow  # it has trials, and doesn't say what they measure

        def described(self):
            return "read a poem aloud" * described

    class Oracle(Simulated):
        def described(self):
            return "consulted the stars" * described

    monkeypatch.setitem(registry.paradigms(), "poem", Poem)
    monkeypatch.setitem(registry.advisers(), "oracle", Oracle)
    oracle = {"ai": {"kind": "oracle", "accuracy": 0.8}}
    text = text_of({"type": "poem", "text": "?"}, advice(), advisers=oracle)
    assert "instructions" not in text
    assert "80%" not in text
    assert "puzzles" not in text
    assert ("first read a poem aloud." in text) == ("It consulted the stars." in text) == described
    assert ("To add: what participants did in the step of type “poem”" in text) != described
    assert ("To add: how the adviser of kind “oracle”" in text) != described
