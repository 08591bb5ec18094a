"""Every condition of the presets for well-known designs, shortened, on a phone and a desktop."""

import json

import pytest

from experiments.presets import preset_text
from experiments.studyfile.reader import read_study
from experiments.studyfile.source import parse_yaml, plain
from tests.browser.participant import Participant

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
# Nothing until the screen after `seq` is ready to be answered.
LOOK = """(seq) => {
  const main = document.querySelector("main[aria-busy=false]");
  if (!main?.querySelector("button") || main.dataset.seq === seq) return null;
  const all = (selector) => [...main.querySelectorAll(selector)];
  const kind = ({ localName, classList, dataset: { seq, focus, ...data } }) =>
    [localName, classList, Object.entries(data)].join();
  return JSON.stringify({
    seq: main.dataset.seq,
    parts: all("*:not(.prose *)").map((node) => `${kind(node.parentNode)} > ${kind(node)}`),
    text: main.innerText,
    colours: all("mark").map((mark) => getComputedStyle(mark).background),
    fits: document.documentElement.scrollWidth <= innerWidth,
    is_last: all(".code").length > 0,
  });
}"""
RESPOND = """(right) => {
  for (const group of document.querySelectorAll(".options:has(input:enabled)")) {
    const options = [...group.querySelectorAll(".option")];
    const isRight = (option) => right.includes(option.querySelector(".text").textContent);
    (options.find(isRight) ?? options[1]).click();
  }
  for (const input of document.querySelectorAll("[type=range], [type=text]")) {
    input.value = 42;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
  document.querySelector("main button:not([aria-expanded])").click();
}"""

# The words that each condition must meet. It must meet none of the other conditions' words.
AI, SURE, BARS = "AI says", "Confidence\n", "What mattered"
ONE, TWO = "marks in 1 colour", "marks in 2 colour"
SIGNS = {
    "tabular-explanations": {
        "hidden/none": {"Yearly income", AI},
        "shown/none": {"Yearly income", AI, SURE},
        "hidden/bars": {"Yearly income", AI, BARS},
        "shown/bars": {"Yearly income", AI, SURE, BARS},
        "unaided": {"Yearly income"},
    },
    "highlighted-text": {
        "none": {AI},
        "top-one": {AI, ONE},
        "top-two": {AI, TWO},
        "adaptive": {AI, ONE, TWO},
        "unaided": set(),
    },
    "cognitive-forcing": {
        "at-once": {AI},
        "on-demand": {AI, "Ask AI"},
        "after-wait": {AI},
        "after-answer": {AI, "First give your own answer"},
    },
    "uncertainty-wording": {
        "none": {"Wikipedia", "The answer is “"},
        "first-person": {"Wikipedia", "I am not certain, but"},
        "impersonal": {"Wikipedia", "It is not certain, but"},
    },
    "algorithm-aversion": {
        "neither": {"As you chose"},
        "model": {"As you chose", "Model says", "On average, the model"},
        "self": {"As you chose", "On average, your"},
        "both": {"As you chose", "Model says", "On average, your"},
    },
}


class Inspector(Participant):
    """Audits each new kind of screen and answers it with the mouse. The rest go faster."""

    def __init__(self, page, site_url, axe_source, audited):
        super().__init__(page, site_url)
        self.axe_source, self.audited = axe_source, audited

    def read_through(self, path, right_answers):
        """Finish the run at this path, and return all that it said."""
        self.page.goto(self.site_url + path)
        read, seq = "", None
        while True:
            seen = json.loads(self.page.wait_for_function(LOOK, arg=seq, polling=20).json_value())
            read += f"{seen['text']}\nmarks in {len(set(seen['colours']))} colour\n"
            assert seen["fits"], seen["text"]
            # Screens differ in their words. A new kind has a new part, or one in a new place.
            if is_new := not self.audited.issuperset(seen["parts"]):
                self.audit_at_both_widths()
                self.audited.update(seen["parts"])
            if seen["is_last"]:
                return read
            if is_new:
                self.respond(right_answers)
            else:
                self.page.evaluate(RESPOND, right_answers)
            seq = seen["seq"]

    def audit_at_both_widths(self):
        for size in (DESKTOP, PHONE):
            self.page.set_viewport_size(size)
            self.audit(self.axe_source)


@pytest.fixture(scope="module")
def audited():
    return set()


@pytest.fixture
def inspector(site, new_context, axe_source, audited):
    page = new_context(viewport=PHONE, reduced_motion="reduce").new_page()
    return Inspector(page, site.url, axe_source, audited)


def shortened(preset, slug, wait_seconds):
    """One trial of each block, and for highlights a sure one and an unsure one."""
    study = plain(parse_yaml(preset_text(preset, slug), preset)) | {"slug": slug}
    for step in study["timeline"]:
        if step["type"] == "advice":
            quotas = step.pop("quotas", [])
            step |= {"trials": 1, "wait_seconds": wait_seconds}
            if preset == "highlighted-text" and quotas:
                step |= {"trials": 2, "quotas": [each | {"trials": 1} for each in quotas[::2]]}
    return study


def opened(site, study):
    file = site.folder / f"{study['slug']}.yaml"
    file.write_text(json.dumps(study))
    site.cli("study", "load", file)
    site.cli("study", "open", study["slug"])
    return read_study(file.read_text(), file.name).design


def right_answers(condition):
    checks = [step.paradigm.settings for step in condition.steps if step.type == "comprehension"]
    return [each.options[each.answer] for check in checks for each in check.questions]


@pytest.mark.parametrize("preset", SIGNS)
def test_each_condition_shows_what_it_should_and_is_accessible(site, inspector, preset):
    design = opened(site, shortened(preset, f"short-{preset}", wait_seconds=0.1))
    conditions = {condition.name: condition for condition in design.conditions}
    signs, met = set().union(*SIGNS[preset].values()), {}
    for number in range(len(conditions)):
        path = site.enter(design.slug, number).headers["Location"]
        [name] = {run["condition"] for run in site.rows(design.slug, "participants")} - set(met)
        read = inspector.read_through(path, right_answers(conditions[name]))
        met[name] = {sign for sign in signs if sign in read}
        assert "{" not in read  # every score and answer has been filled in

    assert met == SIGNS[preset]
    assert {run["status"] for run in site.rows(design.slug, "participants")} == {"completed"}


def test_the_forced_wait_is_accessible(site, inspector):
    """In the test above, it is over too soon to be looked at."""
    study = shortened("cognitive-forcing", "long-wait", wait_seconds=3600)
    study["timeline"] = [step for step in study["timeline"] if step.get("name") == "practice"]
    del study["moderators"], study["bonus"], study["reference"]
    opened(site, study | {"conditions": [{"levels": {"timing": "after-wait"}}]})
    inspector.enter("long-wait").sees("The advice appears in")
    inspector.audit_at_both_widths()
