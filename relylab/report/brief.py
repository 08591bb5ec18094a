"""The main results as sentences, which open a report."""

import math
from collections.abc import Iterator
from string import Formatter

from relylab.analysis.display import decimals
from relylab.analysis.results import Results
from relylab.metrics.registry.metric import OUTCOMES
from relylab.naming import OUTCOME
from relylab.report import differences
from relylab.report.chapters import agreement
from relylab.report.chapters.games import teammates
from relylab.report.findings import Findings

MOST_OUTCOMES = 3
MOST_CONDITIONS = 6
SAME_TRIALS = "="  # begins a sentence that would mislead if its values had different denominators

# Where a policy or a switch kept advice back, these stand in for sentences that pool conditions.
TIMED = {"accuracy_final": "Final accuracy", "final_mae": "The final mean absolute error"}
POOLED = {*TIMED, "accuracy_aided", "accuracy_initial", "over_reliance_unaided"}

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
    ["Of the advice that was shown, a share of {needless_offer_rate} followed a right answer."],
    ["Where they could, people dismissed a share of {dismissal_rate} of the advice shown."],
    ["Where it had a switch, the AI was off on a share of {ai_off_rate} of trials."],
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
    [
        "Once the robot had gone, observers freed their partner at a rate of "
        "{observer_rescue_rate}.",
        "People freed a trapped partner at a rate of {rescue_rate_helped} after being freed "
        "themselves, and of {rescue_rate_unhelped} otherwise.",
        "People freed a trapped partner at a rate of {rescue_rate}.",
    ],
    ["Teams caught a share of {team_share} of the targets' value."],
]


def sentences(findings: Findings) -> Iterator[str]:
    results = findings.results
    texts = {
        key: differences.estimate_text(results, key, found.value, found.low, found.high)
        for key, found in results.overall.metrics.items()
        if not math.isnan(found.value)
    }
    if _was_kept_back(results):
        for key in (key for key in TIMED if key in texts):
            each = _by_condition(results, key, texts)
            yield f"{TIMED[key]}, over trials with and without advice, {each}."
        texts = {key: text for key, text in texts.items() if key not in POOLED}
    yield from differences.of_factors(results)
    yield from _outcomes(results, texts, choices=True)
    for topic in TOPICS:
        for sentence in topic:
            keys = {key for _, key, _, _ in Formatter().parse(sentence) if key}
            if keys <= texts.keys():
                denominators = {results.overall.metrics[key].n for key in keys}
                if len(denominators) == 1 or not sentence.startswith(SAME_TRIALS):
                    yield sentence.removeprefix(SAME_TRIALS).format_map(texts)
                    break
    yield from teammates.sentences(findings)
    yield from agreement.sentences(results)
    yield from _outcomes(results, texts, choices=False)
    yield from differences.of_conditions(findings)
    yield from differences.of_moderators(findings)


def _was_kept_back(results: Results) -> bool:
    rates = {key: found.value for key, found in results.overall.metrics.items()}
    return rates.get("offer_rate", 1) < 1 or rates.get("ai_off_rate", 0) > 0


def _by_condition(results: Results, key: str, texts: dict[str, str]) -> str:
    own = {name: found for name, g in results.conditions.items() if (found := g.metrics[key]).n}
    if len(own) < 2:
        return f"was {texts[key]}"
    parts = {
        name: f"{differences.estimate_text(results, key, e.value, e.low, e.high)} in “{name}”"
        for name, e in own.items()
    }
    if len(parts) > MOST_CONDITIONS:
        lowest, *_, highest = sorted(own, key=lambda name: own[name].value)
        return f"ranged from {parts[lowest]} to {parts[highest]}"
    *first, last = parts.values()
    return f"was {', '.join(first)} and {last}"


def _outcomes(results: Results, texts: dict[str, str], *, choices: bool) -> Iterator[str]:
    """A binding choice comes before the metrics, and other outcomes follow them."""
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
