"""Write a finished trial as a row."""

from experiments.paradigms.advice import scoring
from experiments.paradigms.advice.answers import exported, text_match
from experiments.paradigms.advice.asking import asked_cells
from experiments.paradigms.advice.assistant import spent_on
from experiments.paradigms.advice.chatting import chat_cells
from experiments.paradigms.advice.clips import Playback, clip_cells
from experiments.paradigms.advice.columns import AdviceRow
from experiments.paradigms.advice.display import displayed, reasons
from experiments.paradigms.advice.explaining import Perusal, explanation_cells
from experiments.paradigms.advice.offering.recording import offer_cells
from experiments.paradigms.advice.profile import shown_cells
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import Standing
from experiments.paradigms.base import Client, Json


def row_of(course: Course, standing: Standing, last: Client) -> AdviceRow:
    """`course` is the trial before its last action, and `standing` after."""
    settings, trial = course.settings, course.trial
    earlier = course.standing
    responses = (earlier.initial, earlier.choice, earlier.judgement, *earlier.replies.values())
    clients = [*(each.client for each in responses if each), *filter(None, [earlier.request]), last]
    timed = next((client for client in clients if client.stimulus_ms is not None), None)
    cost = scoring.request_cost(course) if standing.request else 0

    values = _answers(course, standing) | _advice(course, standing) | _flow(course, standing)
    values |= {f"item_{name}": value for name, value in trial.item_columns.items()}
    values |= offer_cells(course, standing)
    values |= shown_cells(settings, trial.stimulus.profile) | asked_cells(
        list(standing.replies.values())
    )
    if settings.assistant:
        values |= chat_cells(course, last)
        cost += spent_on(standing.chat)
    if trial.stimulus.clip:
        values |= clip_cells(standing.playback or Playback(), last)
    if timed and settings.dots:
        values |= {"stimulus_ms": timed.stimulus_ms, "stimulus_frames": timed.stimulus_frames}
    if settings.shuffle_options:
        values["option_order"] = " ".join(trial.bank_keys.values()) or None
    return AdviceRow(
        item=trial.item,
        truth=exported(trial, trial.truth),
        bank=settings.bank,
        topic=trial.topic,
        answer_type=trial.stimulus.answer_type,
        practice=settings.practice,
        attention=trial.attention,
        fault="media" if standing.closed == "fault" else None,
        points=float(scoring.earned(course, standing) - cost),
        confidence_scale=settings.confidence,
        hidden_ms=sum(client.hidden_ms for client in clients),
        focus_losses=sum(client.focus_losses for client in clients),
        reloaded=any(client.reloaded for client in clients),
        **values,
    )


def _answers(course: Course, standing: Standing) -> Json:
    trial, values = course.trial, {}
    given: Json = {}
    for name, response in (("initial", standing.initial), ("final", standing.final)):
        if response:
            given[name] = response.answer
            values[f"{name}_confidence"] = course.scale.confidence(response.rating, response.answer)
            values[f"{name}_confidence_raw"] = response.rating
            values[f"{name}_rt_ms"] = response.client.rt_ms
    if standing.has_advice_in(trial):
        given["advice"] = standing.advice_in(trial).answer

    cells: Json = values | {name: exported(trial, answer) for name, answer in given.items()}
    if trial.stimulus.answer_type == "text":
        cells |= {f"{name}_text": answer for name, answer in given.items()}
        doubtful = [name for name in given if text_match(trial, given[name]) == "doubtful"]
        cells["doubtful"] = " ".join(doubtful) or None
    return cells


def _advice(course: Course, standing: Standing) -> Json:
    settings, trial = course.settings, course.trial
    if not standing.has_advice_in(trial):
        return {"advice_shown": False, "explanation_shown": False}
    advice = standing.advice_in(trial)
    seen = course.advice_is_due and standing.closed != "fault"
    shown = displayed(settings, advice, trial.stimulus) if seen else {}
    low, high = advice.interval if advice.interval and settings.estimates else (None, None)
    first = standing.initial
    named: Json = {}
    if trial.explanations:
        picked, perusal = trial.explanations[standing.chosen], standing.perusal or Perusal()
        named = explanation_cells(settings, picked, perusal, seen=seen)
    explained = named.get("explanation_shown") or (seen and reasons(settings, advice))
    return named | {
        "adviser": trial.adviser_keys[standing.chosen],
        "advice_confidence": advice.confidence,
        "advice_agreed": advice.answer == first.answer if advice.replies and first else None,
        "advice_low": low,
        "advice_high": high,
        "advice_shown": seen,
        "advice_confidence_shown": shown.get("confidence"),
        "advice_words_shown": shown.get("words"),
        "wording_shown": shown.get("wording"),
        "explanation_shown": bool(explained),
        "explanation_words": len(shown.get("explanation", "").split()) or None,
    }


def _flow(course: Course, standing: Standing) -> Json:
    settings, trial = course.settings, course.trial
    values: Json = {}
    if settings.deadline_seconds:
        values["timed_out"] = standing.closed == "timed_out"
    if trial.attention:
        return values
    # Or else the trial was silent, or time ran out before there was any offer.
    was_final = course.due == "final" and course.is_offered
    if judgement := standing.judgement:
        name = "judged_right" if settings.judge == "verdict" else "judged_probability"
        values |= {name: judgement.answer, "judged_rt_ms": judgement.client.rt_ms}
    if settings.flow == "on_request":
        left, request = course.requests_left, standing.request
        values["requested"] = True if request else False if was_final and left != 0 else None
        values["advice_optional"] = was_final or None
        values["request_rt_ms"] = request.rt_ms if request else None
        values["requests_left"] = None if left is None else left + (request is not None)
    if settings.flow == "delegation":
        values["delegated"] = standing.delegated if was_final else None
    if settings.flow == "watch":
        values["watched"] = True
    if settings.flow == "bound":
        values |= {"bound": True, "delegated": course.is_left_to_adviser}
    if settings.flow == "choice":
        values["adviser_order"] = " ".join(trial.adviser_keys)
        values["choice_rt_ms"] = standing.choice.client.rt_ms if standing.choice else None
        for place, key in enumerate(trial.adviser_keys):
            advice = standing.advice_in(trial, place)
            values[f"offered_{key}"] = exported(trial, advice.answer)
            values[f"offered_{key}_confidence"] = advice.confidence
    return values
