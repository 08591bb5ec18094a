"""The main measures of each method, and how the model was asked and replied."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.results import Estimate
from relylab.metacognition.chapters.looks import mark, rows_of, style_of, tidy
from relylab.metacognition.evidence import METHOD_NAMES, Method
from relylab.metacognition.findings import Findings
from relylab.metacognition.monitoring import GAUGES
from relylab.metacognition.wording import CAUSES, PROBE_NAMES, cell
from relylab.report import figures
from relylab.report.exhibit import Exhibit, Missing, number, p_value

TITLE = "Measures by method"
# Each with the value that means neither too high nor too low, or no information.
DRAWN = {"overconfidence": 0.0, "ece": None, "brier": None, "auroc": 0.5}
NARROWEST = 0.11  # half an axis, so that a trifle doesn't look large
SHORT_LABELS = {
    "accuracy": "right",
    "mean_confidence": "conf.",
    "overconfidence": "over",
    "brier": "Brier",
}


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if not findings.measured:
        lacking = "confidence" if findings.answers.usable else "usable answer"
        yield Missing(TITLE, f"No item has a {lacking}. The replies are counted below.")
        return
    measures = {each.method: each.measures for each in findings.measured}
    yield Exhibit(
        "measures",
        TITLE,
        "Every method is scored against the same answers, on the items where it gave a "
        "confidence. Overconfidence is mean confidence minus accuracy. ECE is the mean distance "
        "between the two over ten equal bins, and the Brier score their mean squared difference "
        "over items. AUROC is the chance that a right answer has higher confidence than a wrong "
        "one, where 0.5 is guessing. AURC is the mean rate of error as the least sure answers are "
        "dropped. Lower is better for ECE, the Brier score and AURC. Accuracy has Wilson's "
        "interval.",
        tidy(measures),
        draw=partial(_draw, measures),
        table=_table(measures),
    )
    common = findings.on_common_items
    if any(own["accuracy"].n for own in common.values()):
        yield Exhibit(
            "measures-on-common-items",
            "On the items that every method has",
            "The same measures, on only the items where all these methods gave a confidence. "
            "Compare methods by this table.",
            tidy(common),
            table=_table(common),
        )


def for_a_terminal(findings: Findings) -> Exhibit:
    """Without intervals, which 80 columns have no room for."""
    rows = [
        {"": each.method, "n": f"{len(each.right):,}"}
        | {
            SHORT_LABELS.get(key, GAUGES[key].label): number(found.value)
            for key, found in each.measures.items()
        }
        for each in findings.profiles.values()
    ]
    table = pd.DataFrame(rows)
    key = (
        "conf. is mean confidence, and over is that minus the share right. The report and the "
        "JSON have the intervals, and much else."
    )
    return Exhibit("measures", TITLE, key, table, table=table)


def about_the_run(findings: Findings) -> Iterator[Exhibit]:
    evidence = findings.evidence
    settings = {"Model": evidence.model, "Bank": evidence.bank} | evidence.about
    table = pd.DataFrame({"Setting": list(settings), "Value": list(settings.values())})
    exposure = (
        "Results shift with the prompt, the temperature and the order of options. A model may "
        "have met a public bank's items in training, which would lift its accuracy and confidence."
    )
    yield Exhibit("settings", "Settings", exposure, table.rename(columns=str.lower), table=table)
    yield _replies(findings)
    if findings.positions:
        yield _positions(findings)


def _table(measures: Mapping[Method, Mapping[str, Estimate]]) -> pd.DataFrame:
    columns = {
        METHOD_NAMES[method]: [f"{own['accuracy'].n:,}", *map(cell, own.values())]
        for method, own in measures.items()
    }
    return pd.DataFrame({"": ["Items", *(each.label for each in GAUGES.values())]} | columns)


def _draw(measures: Mapping[Method, Mapping[str, Estimate]], figure: Figure) -> None:
    titles = [GAUGES[key].label for key in DRAWN]
    grid = rows_of(figure, titles, [METHOD_NAMES[method] for method in measures])
    for axes, (key, neutral) in zip(grid, DRAWN.items(), strict=True):
        for row, (method, own) in enumerate(measures.items()):
            mark(axes, own[key], row, **style_of(method))
        axes.margins(x=0.1)
        if neutral is None:
            axes.set_xlim(0, max(2 * NARROWEST, 1.08 * axes.dataLim.x1))
        else:
            axes.axvline(neutral, **figures.GUIDE)
            low, high = axes.get_xlim()
            axes.set_xlim(min(low, neutral - NARROWEST), max(high, neutral + NARROWEST))


def _replies(findings: Findings) -> Exhibit:
    questions = {"Answer": findings.answers}
    questions |= {each.name: each.counts for each in findings.profiles.values()}
    questions |= {PROBE_NAMES[probe]: counts for probe, counts in findings.probes.items()}
    data = pd.DataFrame(
        {"question": name, "items": counts.asked, "usable": counts.usable} | counts.gaps
        for name, counts in questions.items()
    )
    absent = [cause for cause in list(CAUSES)[2:] if not data[cause].any()]
    table = data.drop(columns=absent).rename(columns=CAUSES).rename(columns=str.capitalize)
    return Exhibit(
        "replies",
        "Replies",
        "What came of each kind of question. All but the answer count among the answered items. "
        "Nothing is put in the place of a missing reply.",
        data,
        table=table.map(lambda value: value if isinstance(value, str) else f"{value:,}"),
    )


def _positions(findings: Findings) -> Exhibit:
    return Exhibit(
        "positions",
        "Choices by position",
        "How often the model chose the option shown in each place, and how often the right answer "
        "stood there. The test is McNemar's exact one, with Bonferroni's adjustment for the "
        "number of places.",
        pd.DataFrame(map(asdict, findings.positions)),
        table=pd.DataFrame(
            {
                "Place": f"{place.position}" + "\nfavoured" * place.favoured,
                "Chosen": f"{place.chosen:.1%}",
                "Holds the right answer": f"{place.correct:.1%}",
                "Adjusted p": p_value(place.p),
            }
            for place in findings.positions
        ),
    )
