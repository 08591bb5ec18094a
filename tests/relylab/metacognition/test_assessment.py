"""The JSON, the summary and the report as wholes."""

import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from pydantic import ValidationError

import relylab
from relylab.metacognition.evidence import PROBES
from relylab.report import figures
from tests.relylab.metacognition.support import (
    METHOD,
    answer,
    evidence_of,
    measured,
    rated,
    simulated,
    simulated_people,
)

METHODS = ["p-true", METHOD]
HOPELESS = {
    "no items": [],
    "all unreadable": [answer(n, None, gaps={"answer": "unreadable"}) for n in range(3)],
    "no confidence": [answer(n, n % 2, gaps={METHOD: "refused"}) for n in range(3)],
    "one item": [answer(0, True, 0.9, topic="only", options=["A", "B"])],
    "all right": [
        answer(n, True, n / 30, topic=f"t{n % 2}", options=["A", "B"]) for n in range(30)
    ],
    "always A, and certain": [
        answer(n, True, 1.0, truth="AB"[n % 2], options=["A", "B"]) for n in range(30)
    ],
}


@pytest.fixture(scope="module")
def evidence():
    return simulated(90, options="AB", methods=METHODS)


@pytest.fixture(scope="module")
def assessment(evidence):
    return relylab.assess(evidence, simulated_people(evidence, 4, 20))


def test_each_method_holds_what_analyze_prints(cli, tmp_path, evidence, assessment):
    found = assessment.to_dict()
    table = assessment.items[["item", "truth", "answer", "p-true"]]
    table.rename(columns={"answer": "advice", "p-true": "advice_confidence"}).to_csv(
        tmp_path / "trials.csv", index=False
    )

    printed = json.loads(cli("analyze", tmp_path / "trials.csv", "--json").stdout)

    assert list(found) == METHODS
    assert printed["overall"]["metrics"]["advice_auroc"]["n"] == len(evidence.answers)
    assert {key: found["p-true"][key] for key in printed} == printed


def test_the_order_of_the_answers_does_not_matter(evidence):
    one = evidence.model_copy(update={"methods": [METHOD]})
    backwards = one.model_copy(update={"answers": one.answers[::-1]})

    assert measured(backwards) == measured(one)


def test_every_figure_is_drawn_and_every_key_is_documented(assessment):
    report = assessment.report
    drawn = {name: report.figure(name) for name, each in report.exhibits.items() if each.draw}

    assert not report.missing
    assert list(drawn) == [
        "measures",
        "reliability",
        "recalibration",
        "confidence-histograms",
        "risk-coverage",
        "topics",
        "beside-people",
    ]
    curve = report.exhibits["risk-coverage"].data.query("method == 'p-true'")
    assert drawn["risk-coverage"].axes[1].lines[0].get_ydata().tolist() == curve["risk"].tolist()
    docs = (Path(__file__).parents[3] / "docs" / "metacognition-measures.md").read_text("utf-8")
    added = (
        assessment.to_dict()[METHOD].keys()
        - assessment.findings.profiles[METHOD].analysis.to_dict().keys()
    )
    assert not [key for key in added if f"`{key}`" not in docs]


def test_the_terminal_gets_the_summary_in_80_columns(assessment):
    text = assessment.text()

    assert max(map(len, text.splitlines())) <= 80
    assert " ".join(text.split()).count(assessment.in_brief[0]) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", HOPELESS)
def test_a_hopeless_model_gets_a_report_with_nulls(kind):
    people = pd.DataFrame(
        {"participant": ["ada"], "item": "q0", "truth": "A", "initial": "A", "advice": "A"}
    ).assign(initial_confidence=0.8, judged_probability=0.8)

    found = relylab.assess(evidence_of(HOPELESS[kind], probes=list(PROBES)), people)

    printed = json.loads(json.dumps(found.to_dict(), allow_nan=False))[METHOD]
    area = 0.5 if kind == "always A, and certain" else None
    assert printed["overall"]["metrics"]["advice_auroc"]["value"] == area
    assert printed["measures"]["auroc"]["value"] == area
    assert printed["measures"]["auroc"]["low"] is None
    assert printed["meta_d"]["m_ratio"]["value"] is None
    assert printed["meta_d"]["reason"]
    assert printed["self_correction"]["net"]["value"] is None
    assert printed["abstention"]["payoff"]["value"] is None
    tables = [
        each.table.to_csv() for each in found.report.exhibits.values() if each.table is not None
    ]
    assert not re.search(r"\bnan\b", " ".join([repr(found), *tables]), re.IGNORECASE)
    assert len(found.items) == len(HOPELESS[kind])


@pytest.mark.filterwarnings("error")
def test_figures_survive_values_that_are_undefined():
    report = relylab.assess(evidence_of(HOPELESS["all right"])).report

    for name in ("measures", "risk-coverage", "topics"):
        assert figures.file_of(report.figure(name), "svg").startswith(b"<?xml")


def test_a_habit_of_position_and_a_constant_confidence_are_named():
    found = measured(evidence_of(HOPELESS["always A, and certain"]))

    assert [(p["chosen"], p["correct"], p["favoured"]) for p in found["positions"]] == [
        (1, 0.5, True),
        (0, 0.5, False),
    ]
    assert "favours the option shown in place 1" in " ".join(found["cautions"])
    assert "With stated number, its confidence never varies." in found["in_brief"]


def test_position_is_where_an_option_was_shown_and_not_its_key():
    orders = ["AB", "BA"] * 15
    answers = [answer(n, answer=order[1], options=list(order)) for n, order in enumerate(orders)]

    assert [place["favoured"] for place in measured(evidence_of(answers))["positions"]] == [
        False,
        True,
    ]


def test_what_is_missing_is_counted_and_methods_are_also_scored_on_common_items():
    scored, unscored = "option-probabilities", {"option-probabilities": "no-log-probabilities"}
    answers = [answer(n, n % 2, 0.5) for n in range(4)]
    for each, mass in zip(answers, [0.2, 0.5, 0.9], strict=False):
        each.confidence[scored], each.option_mass = 0.9, mass
    answers[3].gaps = unscored
    answers += [answer(4, None, gaps={"answer": "refused"}), answer(5, None)]

    assessment = relylab.assess(evidence_of(answers, methods=[scored, METHOD]))

    found, notes = assessment.to_dict(), " ".join(assessment.notes)
    counts = found[scored]["counts"]
    assert {k: v for k, v in counts["answers"]["gaps"].items() if v} == {
        "refused": 1,
        "unexplained": 1,
    }
    assert (counts["confidence"]["asked"], counts["confidence"]["usable"]) == (4, 3)
    assert found[scored]["low_option_mass"] == 1
    assert found[METHOD]["measures"]["accuracy"]["value"] == 0.5
    assert found[METHOD]["on_common_items"]["accuracy"]["value"] == pytest.approx(1 / 3)
    assert "counted as wrong, accuracy would be 33%" in notes
    assert "The provider gave no log-probabilities" in notes
    assert "rest on different items" in notes


def test_open_answers_are_right_only_where_the_evidence_says_so():
    pairs = [("NA", "NA"), ("Paris", "paris"), ("1", "true"), ("null", " ")]
    answers = [
        answer(n, confidence=0.5, truth=truth, answer=said, options=[])
        for n, (truth, said) in enumerate(pairs)
    ]

    accuracy = measured(evidence_of(answers))["overall"]["metrics"]["accuracy_advice"]

    assert (accuracy["value"], accuracy["n"]) == (0.25, 4)


def test_a_model_s_text_stays_text():
    answers = [answer(0, answer="=1+1", options=[])]
    found = relylab.assess(evidence_of(answers, model="<b>", about={"Version": "<script>"}))

    assert pd.read_csv(io.BytesIO(found.items_csv()))["answer"].tolist() == ["'=1+1"]
    assert found.items["answer"].tolist() == ["=1+1"]
    page = found.report.html()
    assert "&lt;script&gt;" in page
    assert "<b>" not in page


def test_evidence_that_cannot_be_right_is_refused():
    with pytest.raises(ValidationError, match="less than or equal to 1"):
        rated([85], [1])
    with pytest.raises(ValidationError, match="'q0' has more than one answer"):
        evidence_of([answer(0), answer(0)])
