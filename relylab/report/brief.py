"""The main results as sentences, which open a report."""

import math
from collections.abc import Iterator
from string import Formatter
from typing import Any

import pandas as pd

from relylab.analysis.display import decimals
from relylab.analysis.results import Results
from relylab.metrics.registry.metric import OUTCOMES
from relylab.naming import OUTCOME
from relylab.report.chapters import contrasts
from relylab.report.exhibit import stated_p, with_interval
from relylab.report.findings import Findings

MOST_DIFFERENCES = 5
MOST_INTERACTIONS = 2
MOST_OUTCOMES = 3
MOST_CONDITIONS = 6
NEED_A_BASELINE = ("agreement", "over_reliance", "under_reliance")
SAME_TRIALS = "="  # begins a sentence that would mislead if its values had different denominators

# Of each topic's sentences, the first is used whose metrics all have an overall value.
TOPICS = [
    [
        "After the choice, the answers that counted had an accuracy of {bound_final_accuracy}. "
        "People's own had {bound_own_accuracy}, and the AI's {bound_advice_accuracy}.",
        "Accuracy was {accuracy_aided} with advice on offer and {accuracy_withheld} without it.",
        SAME_TRIALS + "People's accuracy was {accuracy_initial} before advice and "
        "{accuracy_final} after it, and the AI's own was {accuracy_advice}.",
        "Where there are answers before and after advice, accuracy changed by {gain_over_person}. "
        "Over all trials, final accuracy was {accuracy_final}.",
        SAME_TRIALS + "People's accuracy was {accuracy_final}, and the AI's was {accuracy_advice}.",
        "People's accuracy was {accuracy_final}.",
        "People's accuracy was {accuracy_initial}.",
        "The AI's accuracy was {accuracy_advice}.",
    ],
    [
        "After the choice, the answers that counted had a mean absolute error of "
        "{bound_final_mae}. People's own had {bound_own_mae}, and the AI's {bound_advice_mae}.",
        SAME_TRIALS + "The mean absolute error was {initial_mae} before advice and {final_mae} "
        "after it, and the AI's own was {advice_mae}.",
        "The mean absolute error of people's final estimates was {final_mae}.",
    ],
    ["The weight of advice was {weight_of_advice}."],
    ["Where they could, people asked for advice on a share of {request_rate} of trials."],
    ["Where they could, people handed over a share of {delegation_rate} of decisions."],
    ["When advice went against a first answer, people switched to it at a rate of {switch}."],
    [
        "People followed wrong advice at a rate of {over_reliance}, and gave that same wrong "
        "answer unaided at {over_reliance_unaided}.",
        "People followed wrong advice at a rate of {over_reliance}.",
    ],
    ["People's verdicts on the advice had an accuracy of {judgement_accuracy}."],
    [
        "The calibration gap was {calibration_gap}, and the discrimination gap "
        "{discrimination_gap}. Above 0, the AI knew better than people when it was right."
    ],
    [
        "People placed {reward_rate_before} objects a minute in the first test, and "
        "{reward_rate_after} in the last."
    ],
]


def sentences(findings: Findings) -> Iterator[str]:
    results = findings.results
    texts = {
        key: _text(results, key, found.value, found.low, found.high)
        for key, found in results.overall.metrics.items()
        if not math.isnan(found.value)
    }
    yield from _outcomes(results, texts, choices=True)
    for topic in TOPICS:
        for sentence in topic:
            keys = {key for _, key, _, _ in Formatter().parse(sentence) if key}
            if keys <= texts.keys():
                denominators = {results.overall.metrics[key].n for key in keys}
                if len(denominators) == 1 or not sentence.startswith(SAME_TRIALS):
                    yield sentence.removeprefix(SAME_TRIALS).format_map(texts)
                    break
    yield from _outcomes(results, texts, choices=False)
    yield from _differences(findings)
    yield from _interactions(results)
    yield from _moderation(findings)


def _outcomes(results: Results, texts: dict[str, str], *, choices: bool) -> Iterator[str]:
    """A binding choice opens the summary, and other outcomes follow the metrics."""
    traits = {OUTCOME + name for name in results.moderators}
    keys = [key for key in texts if results.measures[key].section in OUTCOMES]
    keys = [key for key in keys if key.endswith("=ai") == choices and key not in traits]
    for key in keys[:MOST_OUTCOMES]:
        metric = results.measures[key]
        places = decimals(metric, results.overall.metrics[key].value)
        own = {name: group.metrics[key] for name, group in results.conditions.items()}
        parts = [f"{each.value:z.{places}f} in “{name}”" for name, each in own.items() if each.n]
        listed = f": {', '.join(parts)}" if 1 < len(parts) <= MOST_CONDITIONS else ""
        yield f"{metric.label}, overall {texts[key]}{listed}."


def _interactions(results: Results) -> Iterator[str]:
    effects = results.effects
    headlines = contrasts.headlines(results, list(effects["metric"].unique()))
    clear = effects["order"].gt(1) & effects["p_adjusted"].lt(0.05)
    strongest = effects[clear & effects["metric"].isin(headlines)].sort_values("p", kind="stable")
    for row in strongest.head(MOST_INTERACTIONS).to_dict("records"):
        size = _text(results, row["metric"], row["value"], row["low"], row["high"], "+")
        yield (
            f"{contrasts.title_of(results, row['metric'])}, interaction of {row['factor']}, "
            f"{row['comparison']}: {size}, adjusted {stated_p(row['p_adjusted'])}."
        )


def _moderation(findings: Findings) -> Iterator[str]:
    results = findings.results
    for each in results.moderators.values():
        overall = each.slopes[each.slopes["condition"].isna()]
        tests = contrasts.from_reference(each.contrasts, findings.against).dropna(subset="p")
        for row in [*_strongest(overall), *_strongest(tests)]:
            size = _text(results, row["metric"], row["value"], row["low"], row["high"], "+")
            pair = f", “{row['condition']}” minus “{row['against']}”" if "against" in row else ""
            yield (
                f"{contrasts.title_of(results, row['metric'])}, change {each.unit}{pair}: {size}, "
                f"adjusted {stated_p(row['p_adjusted'])}."
            )
        if len(tests) and not _strongest(tests):
            yield (
                f"No slope on {each.name} differs between conditions with p < .05 after "
                f"adjustment ({len(tests):,} tested). Such tests need many participants."
            )


def _strongest(tests: pd.DataFrame) -> list[dict[Any, Any]]:
    clear = tests[tests["p_adjusted"] < 0.05].sort_values("p", kind="stable")
    return clear.drop_duplicates("metric").head(MOST_INTERACTIONS).to_dict("records")


def _differences(findings: Findings) -> Iterator[str]:
    tests = contrasts.from_reference(findings.results.contrasts, findings.against).dropna(
        subset="p"
    )
    if tests.empty:
        return
    tests["pair"] = tests.groupby(["condition", "against"]).ngroup()
    clear = tests[tests["p_adjusted"] < 0.05]
    if clear.empty:
        yield (
            f"No difference between conditions has p < .05 after adjustment ({len(tests):,} "
            "tested). That doesn't show them to be equal: see the intervals under Contrasts."
        )
        return
    yield (
        f"After adjustment, p is under .05 for {len(clear):,} of the {len(tests):,} differences "
        "between conditions, which are all under Contrasts."
    )
    headlines = contrasts.headlines(findings.results, list(tests["metric"].unique()))
    main = clear[clear["metric"].isin(headlines)]
    uneven = clear["pair"][clear["metric"].str.endswith("_unaided")]
    if (confounded := main["pair"].isin(uneven) & main["metric"].isin(NEED_A_BASELINE)).any():
        yield (
            "Some conditions differ in their unaided baselines too, so differences in agreement, "
            "over- and under-reliance there aren't all due to how people used the advice."
        )
    main = main[~confounded]
    strongest = main.sort_values("p", kind="stable").drop_duplicates("metric")
    for row in strongest.head(MOST_DIFFERENCES).to_dict("records"):
        size = _text(findings.results, row["metric"], row["value"], row["low"], row["high"], "+")
        yield (
            f"{contrasts.title_of(findings.results, row['metric'])}, “{row['condition']}” minus "
            f"“{row['against']}”: {size}, adjusted {stated_p(row['p_adjusted'])}."
        )


def _text(results: Results, key: str, value: float, low: float, high: float, sign: str = "") -> str:
    places = decimals(results.measures[key], results.overall.metrics[key].value)
    return with_interval(value, low, high, f"{sign}z.{places}f").replace("\n", " ")
