"""What the browser is told at each stage of a trial."""

from math import ceil

from experiments.markup import to_html
from experiments.paradigms.advice import scoring
from experiments.paradigms.advice.answers import distance, is_right
from experiments.paradigms.advice.chatting import chat_shown
from experiments.paradigms.advice.clips import Playback
from experiments.paradigms.advice.display import displayed
from experiments.paradigms.advice.explaining import Perusal, explanations_shown
from experiments.paradigms.advice.offering.declining import offer_shown
from experiments.paradigms.advice.stages import NETWORK_ALLOWANCE, Course, chance_of
from experiments.paradigms.base import Json

JUDGE_STEP = 5
COMPARED = ("watch", "bound")


def screen_of(course: Course, *, drawn: bool = True) -> Json:
    """Unless they are `drawn`, dots are only counted."""
    settings, trial, turn, stage = course.settings, course.trial, course.turn, course.stage
    screen: Json = {"stage": stage, "number": turn.number, "total": turn.total}
    screen["practice"] = settings.practice
    if settings.show_total and not settings.practice:
        screen["total_points"] = float(turn.points)

    if stage == "timed_out":
        loss = scoring.earned(course, course.standing) if _tells_of_a_loss(course) else 0
        return screen | ({"points": float(loss)} if loss else {})
    if course.due == "block_end":
        return screen | {"questions": course.sheet.view()}
    if stage == "break":
        return screen | {"ready": course.wake is None or turn.now >= course.wake}
    if stage == "stimulus" and settings.dots:
        dots, answer = settings.dots, trial.bank_keys[trial.truth]
        return screen | {"dots": dots.display(trial.item, answer) if drawn else dots.count(answer)}

    screen |= {"item": trial.stimulus.view(), "scale": course.scale._asdict()}
    if trial.stimulus.clip:
        playback = course.standing.playback or Playback()
        screen["playback"] = playback.model_dump() | {"holds_clock": course.awaits_clip}
    screen |= _adviser(course) | _responses(course) | offer_shown(course)
    if settings.assistant:
        screen |= chat_shown(course)
    if settings.text and not trial.attention:
        screen["html"] = to_html(settings.text)
    if stage == "questions":
        said = "\n\n".join(ask.text for ask in course.asks(course.due))
        screen |= {"moment": course.due, "asking": to_html(said), "questions": course.sheet.view()}
    if course.deadline:
        screen["deadline"] = {"allowance_ms": NETWORK_ALLOWANCE.total_seconds() * 1000}
    if settings.estimates:
        screen["tolerance"] = settings.tolerance
    return screen | (_feedback(course) if stage == "feedback" else {})


def secrets_of(course: Course) -> set[str]:
    secrets = {"item", "item_columns", "adviser_keys", "bank_keys", "truth", "accepted", "advice"}
    if not course.advice_is_due:
        secrets.add("explanations")
    if course.is_before_advice:
        secrets |= {"kind", "occasion"}
    if course.stage == "stimulus":  # the dots are the answer, to anyone who can count them
        secrets -= {"item", "bank_keys", "truth"}
    if course.stage == "feedback" or _tells_of_a_loss(course):
        secrets -= {"truth", "accepted", *(["bank_keys"] if course.settings.payoffs else [])}
    if course.advice_is_due or (course.stage == "feedback" and course.standing.delegated):
        secrets -= {"advice"}
    return secrets


def _tells_of_a_loss(course: Course) -> bool:
    settings = course.settings
    return course.stage == "timed_out" and settings.feedback and bool(settings.payoffs)


def _adviser(course: Course) -> Json:
    settings, trial, standing = course.settings, course.trial, course.standing
    if trial.attention or settings.flow == "never":
        return {}
    if not (course.is_before_advice or course.may_help):
        return {"flow": "watch"} if settings.flow == "watch" else {}
    part: Json = {"flow": settings.flow, "display": settings.show_confidence}
    if settings.flow == "choice" and not standing.choice:
        part["advisers"] = [persona.model_dump() for persona in trial.personas]
    else:
        part["adviser"] = trial.personas[standing.chosen].model_dump()

    if settings.flow == "bound":
        part["delegated"] = course.is_left_to_adviser
    if course.advice_is_due:
        part["advice"] = displayed(settings, course.advice, trial.stimulus)
        if picked := course.explanations:
            perusal = standing.perusal or Perusal()
            part["explanations"] = explanations_shown(picked, course.advice, perusal)
        part["advice_is_new"] = course.advice_is_new
        if settings.pace and course.advice_is_new:
            part["pace"] = settings.pace.model_dump()
    elif settings.flow == "on_request":
        cost = float(scoring.request_cost(course))
        part["offer"] = {"open": course.may_request, "cost": cost, "left": course.requests_left}
    return part


def _responses(course: Course) -> Json:
    standing, part = course.standing, {}
    # The adviser's answer on someone's behalf is advice, which only feedback reveals.
    final = None if standing.delegated and course.stage != "feedback" else standing.final
    for name, response in (("initial", standing.initial), ("final", final)):
        if response:
            part[name] = {"answer": response.answer, "confidence": response.rating}
    asked: Json = {}
    if standing.judgement:
        asked["judgement"] = standing.judgement.answer
    if course.stage == "judge":
        lowest = ceil(round(chance_of(course.trial) * 100 / JUDGE_STEP, 9)) * JUDGE_STEP
        scale = [percent / 100 for percent in range(lowest, 101, JUDGE_STEP)]
        asked["judge"] = {"kind": course.settings.judge, "scale": scale}
    return part | asked


def _feedback(course: Course) -> Json:
    settings, trial, standing = course.settings, course.trial, course.standing
    part: Json = {"points": float(scoring.earned(course, standing))}
    if standing.request:
        part["cost"] = float(scoring.request_cost(course))
    watched = settings.flow == "watch"
    saw_advice = watched and course.is_offered
    if standing.judgement or saw_advice:
        part["advice_right"] = scoring.advice_is_right(course, standing)
    if counted := standing.initial if watched else standing.final:
        part["right"] = is_right(trial, counted.answer, settings.tolerance)
        part["delegated"] = standing.delegated
    if counted or watched:
        part["truth"] = trial.truth
    # Where distance is what counts, or what there is to compare, a verdict would mislead.
    if settings.estimates and "truth" in part and (settings.bands or settings.flow in COMPARED):
        part["distance"] = distance(trial, counted.answer) if counted else None
        if standing.delegated and standing.initial:
            part["own_distance"] = distance(trial, standing.initial.answer)
        if saw_advice:
            part["advice_distance"] = distance(trial, course.advice.answer)
    return part
