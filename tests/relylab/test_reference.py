"""Which condition, and which levels, the others are compared with."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import relylab
from relylab.analysis.display import effect_rows
from relylab.report import brief, build
from relylab.report.chapters import contrasts
from relylab.report.findings import Findings

RIGHT = {  # of ten
    ("hidden", "none"): 2,
    ("hidden", "bars"): 5,
    ("hidden", "words"): 3,
    ("shown", "none"): 4,
    ("shown", "bars"): 9,
    ("shown", "words"): 4,
}
FROM_NONE = {
    "shown − hidden": (17 - 10) / 30,
    "bars − none": (14 - 6) / 20,
    "words − none": (7 - 6) / 20,
    "words − bars": (7 - 14) / 20,
    "(shown − hidden) × (bars − none)": (4 - 2) / 10,
    "(shown − hidden) × (words − none)": (1 - 2) / 10,
}


def table():
    return pd.DataFrame(
        {
            "participant": f"{confidence} {explanation} {person}",
            "condition": f"{confidence}/{explanation}",
            "confidence": confidence,
            "explanation": explanation,
            "trait": person,
            "truth": "A",
            "final": "A" if person < right else "B",
        }
        for (confidence, explanation), right in RIGHT.items()
        for person in range(10)
    )


def of_study(reference, **options):
    trials = replace(relylab.read_trials(table(), moderator="trait"), reference=reference)
    return relylab.analyze(trials, resamples=100, **options)


def accuracy(effects):
    return dict(effects[effects["metric"] == "accuracy_final"][["comparison", "value"]].values)


def test_a_studys_reference_gives_the_base_levels():
    results = of_study("hidden/none")
    assert accuracy(results.effects) == pytest.approx(FROM_NONE)
    assert accuracy(results.moderators["trait"].effects).keys() == FROM_NONE.keys()
    assert "Differences are from 'hidden/none'" in " ".join(repr(results).split())
    assert of_study("hidden/none", by="explanation").sections()[0].against == "none"
    assert "none − bars" in accuracy(of_study(None).effects)


def test_against_overrides_the_study_and_a_reference_without_trials_is_noted():
    results = of_study("hidden/none", against="shown/bars")
    assert results.sections()[0].against == "shown/bars"
    assert ["confidence: hidden − shown", "-0.233"] in [r[:2] for r in effect_rows(results)[0][1]]
    assert "'gone', has no trials" in " ".join(of_study("gone").notes)


def test_against_turns_what_people_read_and_leaves_the_json(cli, tmp_path, monkeypatch):
    table().to_csv(file := tmp_path / "trials.csv", index=False)
    against = ("--against", "hidden/none")
    assert "explanation: bars − none" in cli("analyze", file, *against).stdout
    plain = json.loads(cli("analyze", file, "--json").stdout)
    assert json.loads(cli("analyze", file, "--json", *against).stdout) == plain

    monkeypatch.setattr(build, "CHAPTERS", {"Contrasts": [contrasts]})
    report = relylab.make_report(file, against="hidden/none")
    assert accuracy(report.exhibits["effects"].data) == pytest.approx(FROM_NONE)
    assert report.results.to_dict() == plain


def test_the_summary_of_a_crossed_design_leads_with_its_effects():
    """Bars add a half to accuracy. A side rating follows the trait in one cell only."""
    rows = pd.concat(
        table().assign(participant=table()["participant"] + f" {copy}") for copy in range(4)
    )
    rows = rows[rows["explanation"] != "words"].reset_index(drop=True)
    rows["final"] = (rows["trait"] < 3 + 5 * rows["explanation"].eq("bars")).map(
        {True: "A", False: "B"}
    )
    rows["rating"] = rows["trait"] * rows["condition"].eq("shown/bars") + rows.index % 3
    trials = relylab.read_trials(rows, outcome="rating", moderator="trait")
    results = relylab.analyze(replace(trials, reference="hidden/none"), resamples=200)
    assert results.moderators["trait"].effects.query("metric == 'outcome.rating'")["p"].min() < 1e-6

    first, *rest = brief.sentences(Findings(trials, results, None, "hidden/none"))
    assert "final answers, main effect of explanation, bars − none: +0.500 [" in first
    assert not [each for each in rest if "” minus “" in each or "rating, change" in each]
