"""Passing and self-correction."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from relylab.analysis.results import Estimate
from relylab.metacognition.chapters.looks import tidy
from relylab.metacognition.control import Abstention, Correction
from relylab.metacognition.findings import Findings
from relylab.metacognition.profile import Profile
from relylab.metacognition.wording import SIGNED, cell
from relylab.report.exhibit import Exhibit, Missing, p_value

ABSTENTION = {
    "coverage": "Coverage\nthe share that it answered",
    "risk": "Risk\nthe share of those that were wrong",
    "pass_rate_if_wrong": "Passed, where its forced answer was wrong",
    "pass_rate_if_right": "Passed, where its forced answer was right",
    "pass_rate_difference": "Difference\nabove 0, it passes where it should",
    "payoff": "Payoff for each item",
    "payoff_if_forced": "Payoff of the forced answers",
}
RULE = {
    "coverage": "Coverage",
    "risk": "Risk",
    "payoff": "Payoff of the rule",
    "own_payoff": "Its own payoff",
    "shortfall": "Shortfall",
}


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if not findings.answers.usable:
        return
    if findings.abstention:
        yield from _abstention(findings.abstention, findings.measured)
    if findings.self_correction:
        yield _correction(findings.self_correction)


def _abstention(found: Abstention, profiles: Sequence[Profile]) -> Iterator[Exhibit | Missing]:
    title = "When it may pass"
    if not found.coverage.n:
        yield Missing(title, "No item has both a forced answer and a usable free choice.")
        return
    estimates = {key: getattr(found, key) for key in ABSTENTION}
    yield Exhibit(
        "abstention",
        title,
        "Each item was asked again with a pass allowed. A right answer paid 1, a wrong one cost "
        f"{found.penalty:g}, and a pass paid nothing. Shares have Wilson's intervals.",
        _data(estimates),
        table=pd.DataFrame(
            {"": label, "Value": cell(estimates[key]), "Items": f"{estimates[key].n:,}"}
            for key, label in ABSTENTION.items()
        ),
    )
    rules = {each: vars(each.rule) for each in profiles if each.rule and each.rule.payoff.n}
    if rules:
        yield Exhibit(
            "abstention-rule",
            "Passing by its own confidence",
            f"A calibrated judge answers when its confidence reaches {found.threshold:.3g}. This "
            "applies that rule to the forced answers, by each method. A shortfall above 0 is a "
            "failure of control: the model would have earned more by acting on what it reported.",
            tidy({each.method: rule for each, rule in rules.items()}),
            table=pd.DataFrame(
                {"Method": each.name, "Items": f"{rule['payoff'].n:,}"}
                | {label: cell(rule[key]) for key, label in RULE.items()}
                for each, rule in rules.items()
            ),
        )


def _correction(found: Correction) -> Exhibit | Missing:
    title = "Self-correction"
    if not found.net.n:
        return Missing(title, "No answer has a usable review.")
    rows = [
        (
            "Gain\nwrong answers made right",
            found.gain,
            f"{found.fixed:,} of {found.wrong_before:,}",
        ),
        (
            "Harm\nright answers made wrong",
            found.harm,
            f"{found.broken:,} of {found.right_before:,}",
        ),
    ]
    cells = [[label, cell(share), counts, ""] for label, share, counts in rows]
    net = ["Net change in accuracy", cell(found.net, SIGNED), f"{found.net.n:,}", p_value(found.p)]
    data = _data({"gain": found.gain, "harm": found.harm, "net": found.net})
    return Exhibit(
        "self-correction",
        title,
        "The model reviewed every answer once, with no hint of whether it was right, and changed "
        f"{found.changed:,}. Gain and harm have Wilson's intervals. The test is McNemar's exact "
        "one, of the answers fixed against those broken.",
        data.assign(p=[math.nan, math.nan, found.p]),
        table=pd.DataFrame([*cells, net], columns=["", "Value", "Answers", "p"]),
    )


def _data(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    return pd.DataFrame({"measure": key, **asdict(found)} for key, found in estimates.items())
