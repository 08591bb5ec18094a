"""The main results as sentences, which open a report."""

import math
from collections.abc import Iterator
from string import Formatter

from relylab.analysis.display import decimals
from relylab.analysis.results import Results
from relylab.metrics import METRICS
from relylab.report.chapters import contrasts
from relylab.report.exhibit import stated_p, with_interval
from relylab.report.findings import Findings

MOST_DIFFERENCES = 5
NEED_A_BASELINE = ("agreement", "over_reliance", "under_reliance")
SAME_TRIALS = "="  # begins a sentence that would mislead if its values had different denominators

# Of each topic's sentences, the first is used whose metrics all have an overall value.
TOPICS = [
    [
        "Accuracy was {accuracy_aided} with advice on offer and {accuracy_withheld} without it.",
        SAME_TRIALS + "People's accuracy was {accuracy_initial} before advice and "
        "{accuracy_final} after it, and the AI's own was {accuracy_advice}.",
        "Where there are answers before and after advice, accuracy changed by {gain_over_person}.",
        SAME_TRIALS + "People's accuracy was {accuracy_final}, and the AI's was {accuracy_advice}.",
        "People's accuracy was {accuracy_final}.",
        "People's accuracy was {accuracy_initial}.",
        "The AI's accuracy was {accuracy_advice}.",
    ],
    [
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
    for topic in TOPICS:
        for sentence in topic:
            keys = {key for _, key, _, _ in Formatter().parse(sentence) if key}
            if keys <= texts.keys():
                denominators = {results.overall.metrics[key].n for key in keys}
                if len(denominators) == 1 or not sentence.startswith(SAME_TRIALS):
                    yield sentence.removeprefix(SAME_TRIALS).format_map(texts)
                    break
    yield from _differences(findings)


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
    main = clear[clear["metric"].isin(contrasts.headlines(list(tests["metric"].unique())))]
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
            f"{contrasts.title_of(row['metric'])}, “{row['condition']}” minus “{row['against']}”: "
            f"{size}, adjusted {stated_p(row['p_adjusted'])}."
        )


def _text(results: Results, key: str, value: float, low: float, high: float, sign: str = "") -> str:
    places = decimals(METRICS[key], results.overall.metrics[key].value)
    return with_interval(value, low, high, f"{sign}z.{places}f").replace("\n", " ")
