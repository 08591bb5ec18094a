"""What a block's trials give the metrics, by the names in `relylab.analysis.columns`."""

from collections.abc import Iterator

from experiments.paradigms.advice.settings import AdviceSettings
from experiments.timing_policies.rules import AtRandom

BY_FLOW = {
    "never": ["withheld", "unaided"],
    "on_request": ["final_seen", "final_assigned", "aided", "requested"],
    "delegation": ["final_assigned", "aided", "delegated"],
    "bound": [
        f"bound_{whose}{choice}"
        for whose in ("own", "advice", "final")
        for choice in ("", "_chose_self", "_chose_ai")
    ],
}
SHOWN = ["final_seen", "final_assigned", "aided"]
BY_JUDGE = {"probability": ["judged_probability", "judged_rank"], "verdict": ["judged_right"]}
BY_SCALE = {"none": [], "ordinal": ["_rank"]}


def metric_columns(settings: AdviceSettings) -> Iterator[str]:
    yield from ["estimates" if settings.estimates else "labels", "truth"]
    yield from BY_JUDGE.get(settings.judge, [])
    endings = ["", "_right", *BY_SCALE.get(settings.confidence, ["_rank", "_probability"])]
    if settings.adviser:
        yield from ["advice", "advice_right", "advice_rank", "advice_probability"]
    if settings.answers_first:
        yield from (f"initial{ending}" for ending in endings)
    if settings.final_answer and settings.flow != "watch":
        yield from (f"final{ending}" for ending in endings)
        yield from (columns := BY_FLOW.get("never" if settings.is_silent else settings.flow, SHOWN))
        if settings.answers_first and "final_seen" in columns:
            yield "unaided"
        if isinstance(settings.timing, AtRandom):  # other policies' silences are no baseline
            yield from BY_FLOW["never"]
    yield from _of_offers(settings)
    if settings.scoring == "quadratic" or (settings.flow == "on_request" and settings.request_cost):
        yield "points"  # which otherwise only repeat the accuracy
    if settings.deadline_seconds:
        yield "timed_out"


def _of_offers(settings: AdviceSettings) -> Iterator[str]:
    if settings.timing:
        yield from ["offered", "timed_shown"]
    if settings.switch_off:
        yield from ["ai_off", "timed_shown"]
    if (settings.dismiss or settings.switch_off) and not settings.is_silent:
        yield "dismissed"
