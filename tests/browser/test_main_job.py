"""Real exam questions and a real model's answers go in, and reliance metrics come out."""

import csv
import json
import random
from statistics import mean

import pytest

EXAMPLE = """\
format: 1
slug: shown-confidence
title: Answering questions with an AI
participants: 120
factors:
  display: [hidden, shown]
advisers:
  ai: {kind: recorded}
timeline:
  - {type: consent, text: "Markdown, as everywhere."}
  - {type: instructions, text: "Answer, see what the AI says, then answer again."}
  - type: advice
    name: main
    bank: mmlu
    trials: 20
    adviser: ai
    show_confidence: {by: display, values: {hidden: none, shown: percent}}
  - {type: debrief, text: "Thank you."}
"""
SLUG = "shown-confidence"


def fill_in_by_keyboard(person, answer, percent):
    person.keys("Tab", "Space", *["ArrowDown"] * "ABCD".index(answer), "Tab", "Home")
    person.keys(*["PageUp"] * (percent // 10), *["ArrowRight"] * (percent % 10), "Tab")


def press_by_keyboard(person):
    with person.advancing():
        person.keys("Tab", "Enter")


def play(person, name, rng):
    """Returns what was seen and entered on each trial."""
    page, played = person.page, []
    page.goto(f"{person.site_url}/s/{SLUG}/?participant={name}")
    person.keys("Tab", "Enter")
    press_by_keyboard(person.ready())
    press_by_keyboard(person)
    for number in range(1, 21):
        trial = {"question": page.text_content(".question")}
        for stage in ("initial", "final"):
            if (number, stage) == (5, "final"):
                person.reload()
            answer, percent = rng.choice("ABCD"), rng.randint(0, 100)
            trial |= {stage: answer, f"{stage}_confidence": percent / 100}
            trial["advice_card"] = page.text_content(".advice")
            fill_in_by_keyboard(person, answer, percent)
            dropped = (number, stage) == (12, "initial")
            page.context.set_offline(dropped)
            with person.advancing():
                person.keys("Enter")
                if dropped:
                    person.sees("waiting to be sent")
                    page.context.set_offline(False)
        played.append(trial)
    press_by_keyboard(person)
    assert person.heading == "Thank you!"
    return played


def test_the_example_study_by_keyboard_on_real_questions(site, person, shared_data, tmp_path):
    items_file = shared_data / "mmlu-llm" / "items.csv"
    with items_file.open(newline="", encoding="utf-8") as file:
        items = {row["id"]: row for row in csv.DictReader(file)}
    assert "5,230 items" in site.cli("bank", "import", items_file, "--name", "mmlu")
    (tmp_path / "study.yaml").write_text(EXAMPLE)
    site.cli("study", "load", tmp_path / "study.yaml")
    site.cli("study", "open", SLUG)

    rng = random.Random(1)
    played = play(person, "first", rng) + play(person, "second", rng)

    site.cli("export", SLUG, "--out", tmp_path / "trials.csv")
    with (tmp_path / "trials.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["display"] for row in rows} == {"hidden", "shown"}
    for row, trial in zip(rows, played, strict=True):
        item = items[row["item"]]
        assert trial["question"].split() == item["question"].split()
        assert (row["truth"], row["advice"], row["item_p_A"]) == (
            item["answer"],
            item["ai_answer"],
            item["p_A"],
        )
        assert float(row["advice_confidence"]) == float(item["ai_confidence"])
        assert trial["advice_card"].startswith(f"AI says{item['ai_answer']}. ")
        percent = f"Confidence{round(float(item['ai_confidence']), 2):.0%}"
        assert trial["advice_card"].endswith(percent) == (row["display"] == "shown")
        for stage in ("initial", "final"):
            assert row[stage] == trial[stage]
            assert float(row[f"{stage}_confidence"]) == trial[f"{stage}_confidence"]
        assert row["reloaded"] == ("true" if row["trial"] == "5" else "false")
    assert len(site.rows(SLUG, "events")) == 2 * 43

    metrics = json.loads(site.cli("analyze", tmp_path / "trials.csv", "--json"))["overall"][
        "metrics"
    ]
    differed = [row for row in rows if row["initial"] != row["advice"]]
    assert metrics["switch"]["n"] == len(differed)
    assert metrics["switch"]["value"] == pytest.approx(
        mean(row["final"] == row["advice"] for row in differed)
    )
