"""A real small model advises on exam questions, and a browser takes a study with its advice.

Nothing here asks the model to be good. Its results are printed as they come.
"""

import csv
import json
import os
import secrets
import subprocess
import time

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from relylab.metacognition.evidence import METHODS
from stimuli.items import Item
from stimuli.llm import prompts
from stimuli.llm.questions import question_of
from tests.browser.participant import Participant
from tests.support.site import COMMAND, Site

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ON_THE_BANK = ["--bank", "mmlu", "--local", "--model", MODEL]
LENGTHS = ["--short-words", "15", "--long-words", "40"]  # which spares the processor
GREEDY = {"do_sample": False, "output_logits": True, "return_dict_in_generate": True}
COMPREHENSION = ["How likely the AI is to be right", "No"]


@pytest.fixture(scope="module")
def items(shared_data):
    """Evenly spaced, so that they cover the topics."""
    with (shared_data / "mmlu-llm" / "items-small.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    count = min(int(os.environ["REAL_MODEL_ITEMS"]), len(rows))
    return {row["id"]: row for row in (rows[at * len(rows) // count] for at in range(count))}


@pytest.fixture(scope="module")
def site(folder, items):
    with (folder / "items.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, next(iter(items.values())))
        table.writeheader()
        table.writerows(items.values())
    site = Site(folder, "")
    site.cli("bank", "import", folder / "items.csv", "--name", "mmlu")
    yield site
    site.shell.shutdown()


@pytest.fixture(scope="module")
def advice(site):
    return run(site, "advice", "llm", "advise", *ON_THE_BANK, *LENGTHS)


def run(site, name, *arguments):
    """Its progress shows, and its JSON is kept."""
    start = time.monotonic()
    printed = subprocess.check_output([COMMAND, *arguments, "--json"], env=site.environment)
    file = site.folder / f"{name}.json"
    file.write_bytes(printed)
    print(f"\n{file} took {time.monotonic() - start:.0f} s")
    return json.loads(printed)


def test_every_method_is_tried_and_every_answer_is_explained_or_flagged(advice, items):
    advised = [each for each in advice["items"] if each["answer"]]
    right = sum(each["answer"] == items[each["id"]]["answer"] for each in advised)
    flags = [flag for each in advised for own in each["flags"].values() for flag in own]
    print(f"\nAdvice on {len(advised)} of {len(items)} items, right on {right}")
    print(f"Without advice: {advice['missing']}")
    print(f"Items with a confidence: {advice['methods']}")
    print(
        f"Flags on {8 * len(advised)} explanations:", {f: flags.count(f) for f in sorted({*flags})}
    )

    assert advised
    assert len(advised) + len(advice["missing"]) == len(items)
    for each in advised:
        assert sorted([*each["confidences"], *each["gaps"]]) == sorted(METHODS)
        assert len(each["explanations"].keys() | each["flags"].keys()) == 8


def test_option_probabilities_are_those_of_the_logits(site, advice):
    """Transformers' own decoding of each item alone, which shares only the prompt with relylab."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    spellings = [[tokenizer.encode(s)[0] for s in (letter, f" {letter}")] for letter in "ABCD"]
    letters = [token for pair in spellings for token in pair]
    shown = json.loads(site.cli("bank", "show", "mmlu", "--json"))
    bank, errors = {item["id"]: item for item in shown["items"]}, []
    for each in (each for each in advice["items"] if each["option_probabilities"]):
        prompt = prompts.answer(question_of(Item(**bank[each["id"]])))
        chat = [message.model_dump() for message in prompt.messages]
        read = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        steps = network.generate(**read, **GREEDY, max_new_tokens=8, eos_token_id=letters).logits
        chances = steps[-1][0].double().softmax(-1)  # at its letter, after any "The answer is"
        masses = chances[torch.tensor(spellings)].sum(-1)
        direct = dict(zip("ABCD", (masses / masses.sum()).tolist(), strict=True))
        errors += [abs(each["option_probabilities"][key] - direct[key]) for key in direct]
        errors.append(abs(each["confidence"] - direct[each["answer"]]))
    print(f"\nThe largest difference from the logits is {max(errors):.1e}")
    assert max(errors) < 1e-4


def test_a_browser_takes_calibration_gap_and_the_report_is_made(site, advice, items, new_context):
    slug, screens = f"scripted-{secrets.token_hex(4)}", {}
    site.cli("study", "new", "calibration-gap", "--slug", slug, "--bank", "mmlu")
    site.cli("study", "open", slug)
    site.start()
    try:
        person = Participant(new_context().new_page(), site.url)
        for name in ("script-1", "script-2", "script-3"):
            seen = screens[name] = []
            person.enter(slug, name).finish(COMPREHENSION, lambda s=seen: s.append(person.text))
    finally:
        site.kill()

    runs = site.rows(slug, "participants")
    assert {each["condition"]: each["status"] for each in runs} == dict.fromkeys(
        ["default", "varied", "matched"], "completed"
    )
    said = {each["id"]: each for each in advice["items"]}
    shown = " ".join(" ".join(text.split()) for seen in screens.values() for text in seen)
    trials = [row for row in site.rows(slug) if row["block"] == "main" and row["item"] in said]
    for row in trials:
        own = said[row["item"]]
        assert (row["advice"], float(row["advice_confidence"])) == (
            own["answer"],
            own["confidence"],
        )
        if row["condition"] == "default":
            assert own["explanations"].get("explanation_long", "") in shown
        if row["condition"] == "matched":
            assert row["wording_shown"] == own["matched_wording"]
            assert own["matched"].get("long", "") in shown

    report = site.folder / "study-report.html"
    found = run(site, "study", "analyze", "--study", slug, "--report", report)["overall"]["metrics"]
    right = sum(row["advice"] == items[row["item"]]["answer"] for row in trials)
    assert found["accuracy_advice"]["value"] == pytest.approx(right / len(trials))
    assert "calibration_gap" in found
    assert "alibration gap" in report.read_text(encoding="utf-8")
    print(f"{report} is of {len(trials)} scripted trials, so it says nothing about people")


def test_the_metacognition_report_is_made(site, advice, items):
    report = site.folder / "metacognition-report.html"
    command = ["llm", "evaluate", *ON_THE_BANK, "--no-people"]  # only a script has taken part
    found = run(site, "metacognition", *command, "--report", report)
    for method in METHODS:
        rated = [each for each in advice["items"] if method in each["confidences"]]
        if not rated:
            print(f"{method}: no confidence")
            continue
        metrics = found[method]["overall"]["metrics"]
        for key in ("accuracy_advice", "advice_ece", "advice_brier", "advice_auroc"):
            print(f"{method}: {key} {metrics[key]}")
        # The two commands put the same prompts, so they must agree.
        errors = [
            each["confidences"][method] - (each["answer"] == items[each["id"]]["answer"])
            for each in rated
        ]
        brier = sum(error**2 for error in errors) / len(errors)
        assert metrics["advice_brier"]["value"] == pytest.approx(brier)
    assert MODEL in report.read_text(encoding="utf-8")
    print(report)
