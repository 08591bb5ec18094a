"""What each action does at each stage of a trial."""

from dataclasses import replace
from typing import Any, Literal

from experiments.declare import Model, Probability
from experiments.paradigms.advice import scoring
from experiments.paradigms.advice.answers import check_answer
from experiments.paradigms.advice.clips import Playback, check_played, note_play
from experiments.paradigms.advice.explaining import Perusal, note_use
from experiments.paradigms.advice.rows import row_of
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import Response, Standing
from experiments.paradigms.base import Client, InvalidAction, Json, Nothing, Outcome, parse_action


class Answer(Model):
    answer: str | float
    confidence: float | None = None


class Choice(Model):
    adviser: int


class Rating(Model):
    probability: Probability


class Verdict(Model):
    right: bool


TIMED_FIELDS = {
    "answer",
    "confidence",
    "adviser",
    "probability",
    "right",
    "request",
    "delegate",
    "fault",
}


def apply_action(course: Course, action: Json, client: Client) -> Outcome:
    stage, stimulus = course.stage, course.trial.stimulus
    if noted := _note(course, action, client):
        return replace(_stay(course, **noted), same_screen=True)
    if stage == "timed_out" and not course.standing.closed:
        return _time_out(course, action, client)
    if stage in ("feedback", "timed_out"):
        parse_action(Nothing, action)
        return _next_trial(course)
    if action == {"fault": "media"} and (stimulus.image or stimulus.clip) and stage != "break":
        return _close(course, client, "fault")
    if stage == "wait" or (stage == "break" and course.wake and course.turn.now < course.wake):
        raise InvalidAction("The wait isn't over yet.")
    if stage in ("break", "stimulus"):
        parse_action(Nothing, action)
        return _stay(course, **{"rested" if stage == "break" else "stimulus_sent": True})
    if stimulus.clip:
        check_played(stimulus.clip, course.standing.playback or Playback())
    if stage == "initial":
        return _stay(course, initial=_answer(course, action, client))
    if stage == "choose":
        return _choose(course, action, client)
    if stage == "judge":
        return _judge(course, action, client)
    return _final(course, action, client)


def _note(course: Course, action: Json, client: Client) -> Json | None:
    """Playing a clip or opening an explanation is no response, so it is taken at any stage."""
    clip, standing = course.trial.stimulus.clip, course.standing
    if clip and (playback := note_play(clip, standing.playback or Playback(), action, client)):
        return {"playback": playback}
    perusal = note_use(course.explanations, standing.perusal or Perusal(), action, client)
    return {"perusal": perusal} if perusal else None


def _answer(course: Course, action: Json, client: Client) -> Response:
    given = parse_action(Answer, action)
    check_answer(course.trial, given.answer)
    course.scale.check(given.confidence)
    return Response(answer=given.answer, rating=given.confidence, client=client)


def _choose(course: Course, action: Json, client: Client) -> Outcome:
    place, offered = parse_action(Choice, action).adviser, len(course.trial.personas)
    if not 0 <= place < offered:
        raise InvalidAction(f"adviser: give a place in `advisers`, from 0 to {offered - 1}.")
    return _stay(course, choice=Response(answer=place, client=client))


def _judge(course: Course, action: Json, client: Client) -> Outcome:
    if course.settings.judge == "verdict":
        judgement = Response(answer=parse_action(Verdict, action).right, client=client)
    else:
        judgement = Response(answer=parse_action(Rating, action).probability, client=client)
    if course.settings.final_answer:
        return _stay(course, judgement=judgement)
    return _close(course, client, "answered", judgement=judgement)


def _final(course: Course, action: Json, client: Client) -> Outcome:
    if action == {"request": True}:
        if not course.may_request:
            raise InvalidAction("request: no advice is on offer now.")
        standing = course.standing.model_copy(
            update={"request": client, "deadline_at_request": course.deadline}
        )
        state = course.turn.state
        asked = state.model_copy(update={"trial": standing, "requests": state.requests + 1})
        return Outcome("stay", state=asked, points=-scoring.request_cost(course))
    if action == {"delegate": True} and course.may_delegate:
        final = Response(answer=course.trial.advice[0].answer, client=client)
        return _close(course, client, "answered", final=final, delegated=True)
    return _close(course, client, "answered", final=_answer(course, action, client))


def _time_out(course: Course, action: Json, client: Client) -> Outcome:
    """A response that comes too late is logged, and counts for nothing."""
    if not action.keys() <= TIMED_FIELDS:
        parse_action(Nothing, action)
    return _close(course, client, "timed_out", tell=bool(action))


def _stay(course: Course, **changes: Any) -> Outcome:
    standing = course.standing.model_copy(update=changes)
    return Outcome("stay", state=course.turn.state.model_copy(update={"trial": standing}))


def _next_trial(course: Course, **changes: Any) -> Outcome:
    return Outcome(state=course.turn.state.model_copy(update={"trial": Standing(), **changes}))


def _close(
    course: Course,
    client: Client,
    how: Literal["answered", "timed_out", "fault"],
    tell: bool = False,
    **changes: Any,
) -> Outcome:
    """The row is written at once, so that leaving during feedback loses nothing."""
    trial = course.trial
    standing = course.standing.model_copy(update={"closed": how, **changes})
    rows, points = [row_of(course, standing, client)], scoring.earned(course, standing)
    if trial.attention:
        passed = standing.final is not None and standing.final.answer == trial.truth
        failed = {"failed_checks": course.turn.state.failed_checks + (not passed)}
        return replace(_next_trial(course, **failed), rows=rows, answers=failed)
    stays = tell or (how == "answered" and course.settings.feedback)
    outcome = _stay(course, closed=how, **changes) if stays else _next_trial(course)
    return replace(outcome, rows=rows, points=points)
