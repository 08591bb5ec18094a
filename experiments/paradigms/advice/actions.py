"""What each action does at each stage of a trial."""

from dataclasses import replace
from typing import Any, Literal, cast

from experiments.declare import Model, Probability
from experiments.paradigms.advice import scoring
from experiments.paradigms.advice.answers import check_answer
from experiments.paradigms.advice.asking import Moment, Reply, asked_cells
from experiments.paradigms.advice.chatting import send_message
from experiments.paradigms.advice.clips import Playback, check_played, note_play
from experiments.paradigms.advice.columns import AdviceRow
from experiments.paradigms.advice.explaining import Perusal, note_use
from experiments.paradigms.advice.offering.declining import decline
from experiments.paradigms.advice.offering.recording import track_after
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
    "message",
}


def apply_action(course: Course, action: Json, client: Client) -> Outcome:
    stage, stimulus = course.stage, course.trial.stimulus
    if noted := _note(course, action, client):
        starts_clock = course.awaits_clip and not course.after(**noted).awaits_clip
        return replace(_go_on(course, **noted), same_screen=not starts_clock)
    if course.settings.has_offers and (declined := decline(course, action)):
        return declined
    if stage == "timed_out" and not course.standing.closed:
        return _time_out(course, action, client)
    if stage in ("feedback", "timed_out"):
        parse_action(Nothing, action)
        return _go_on(course, told=True)
    if course.due == "block_end":
        return replace(_next_trial(course), answers=course.sheet.read(action))
    may_fail = (stimulus.image or stimulus.clip) and not course.standing.closed
    if action == {"fault": "media"} and may_fail and stage != "break":
        return _close(course, client, "fault")
    if stage == "wait" or (stage == "break" and course.wake and course.turn.now < course.wake):
        raise InvalidAction("The wait isn't over yet.")
    if stage in ("break", "stimulus"):
        parse_action(Nothing, action)
        return _go_on(course, **{"rested" if stage == "break" else "stimulus_sent": True})
    if stimulus.clip and not course.standing.closed:
        check_played(stimulus.clip, course.standing.playback or Playback())
    if "message" in action:
        return send_message(course, action)
    return RESPONSES[stage](course, action, client)


def _note(course: Course, action: Json, client: Client) -> Json | None:
    """Playing a clip or opening an explanation is no response, so it is taken at any stage."""
    clip, standing = course.trial.stimulus.clip, course.standing
    if clip and (playback := note_play(clip, standing.playback or Playback(), action, client)):
        return {"playback": playback}
    if not course.trial.explanations:
        return None
    perusal = note_use(course.explanations, standing.perusal or Perusal(), action, client)
    return {"perusal": perusal} if perusal else None


def _answer(course: Course, action: Json, client: Client) -> Response:
    given = parse_action(Answer, action)
    check_answer(course.trial, given.answer)
    course.scale.check(given.confidence)
    return Response(answer=given.answer, rating=given.confidence, client=client)


def _initial(course: Course, action: Json, client: Client) -> Outcome:
    initial = _answer(course, action, client)
    if course.settings.flow != "bound":
        return _towards_advice(course, client, initial=initial)
    if course.is_left_to_adviser:
        return _delegate(course, client, initial=initial)
    return _close(course, client, "answered", initial=initial, final=_as_final(initial))


def _as_final(initial: Response) -> Response:
    return initial.model_copy(update={"client": Client()})  # it took no time of its own


def _towards_advice(course: Course, client: Client, **changes: Any) -> Outcome:
    """If none comes, a first answer stands, since there is nothing to reconsider or to watch."""
    after = course.after(**changes)
    first = after.standing.initial
    if not first or after.is_offered or after.due not in ("final", "watch"):
        return Outcome("stay", state=after.turn.state)
    final = _as_final(first) if after.due == "final" else None
    return _close(course, client, "answered", final=final, **changes)


def _reply(course: Course, action: Json, client: Client) -> Outcome:
    standing, turn = course.standing, course.turn
    reply = Reply(values=course.sheet.read(action), client=client)
    replies = {**standing.replies, cast(Moment, course.due): reply}
    if standing.closed:
        row = AdviceRow(**standing.row | asked_cells(list(replies.values())))
        return replace(_go_on(course, replies=replies), amended=row)
    if deadline := standing.deadline_at_request:  # the questions cost no time
        deadline += turn.now - turn.screen_began
    return _towards_advice(course, client, replies=replies, deadline_at_request=deadline)


def _watch(course: Course, action: Json, client: Client) -> Outcome:
    parse_action(Nothing, action)
    if course.is_left_to_adviser:
        return _delegate(course, client)
    return _close(course, client, "answered")


def _delegate(course: Course, client: Client, initial: Response | None = None) -> Outcome:
    """`initial` is an answer that came with this very action, and keeps its time."""
    first = {"initial": initial} if initial else {}
    advice = course.standing.model_copy(update=first).advice_in(course.trial)
    final = Response(answer=advice.answer, client=Client() if initial else client)
    return _close(course, client, "answered", final=final, delegated=True, **first)


def _choose(course: Course, action: Json, client: Client) -> Outcome:
    place, offered = parse_action(Choice, action).adviser, len(course.trial.personas)
    if not 0 <= place < offered:
        raise InvalidAction(f"adviser: give a place in `advisers`, from 0 to {offered - 1}.")
    return _go_on(course, choice=Response(answer=place, client=client))


def _judge(course: Course, action: Json, client: Client) -> Outcome:
    if course.settings.judge == "verdict":
        judgement = Response(answer=parse_action(Verdict, action).right, client=client)
    else:
        judgement = Response(answer=parse_action(Rating, action).probability, client=client)
    if course.settings.final_answer:
        return _go_on(course, judgement=judgement)
    return _close(course, client, "answered", judgement=judgement)


def _final(course: Course, action: Json, client: Client) -> Outcome:
    if action == {"request": True}:
        if not course.may_request:
            raise InvalidAction("request: no advice is on offer now.")
        state = course.after(request=client, deadline_at_request=course.deadline).turn.state
        asked = state.model_copy(update={"requests": state.requests + 1})
        return Outcome("stay", state=asked, points=-scoring.request_cost(course))
    if action == {"delegate": True} and course.may_delegate:
        return _delegate(course, client)
    return _close(course, client, "answered", final=_answer(course, action, client))


def _time_out(course: Course, action: Json, client: Client) -> Outcome:
    """A response that comes too late is logged, and counts for nothing."""
    if not action.keys() <= TIMED_FIELDS:
        parse_action(Nothing, action)
    return _close(course, client, "timed_out", told=not action or course.trial.attention)


def _go_on(course: Course, **changes: Any) -> Outcome:
    """To the trial's next screen, if it has one."""
    after = course.after(**changes)
    return _next_trial(course) if after.due == "over" else Outcome("stay", state=after.turn.state)


def _next_trial(course: Course) -> Outcome:
    return Outcome(state=course.turn.state.model_copy(update={"trial": Standing()}))


def _close(
    course: Course, client: Client, how: Literal["answered", "timed_out", "fault"], **changes: Any
) -> Outcome:
    """The row is written at once, so that leaving during feedback or questions loses nothing."""
    standing = course.standing.model_copy(update={"closed": how, **changes})
    row = row_of(course, standing, client)
    kept = row.model_dump(mode="json", exclude_unset=True) if course.trial.asks else {}
    outcome = replace(
        _go_on(course, closed=how, row=kept, **changes),
        rows=[row],
        points=scoring.earned(course, standing),
        tally=scoring.tally(course, standing),
        stop_waiting=True,
    )
    if (occasion := course.trial.occasion) and outcome.state:
        tracks = course.turn.state.tracks | {occasion.track: track_after(course, standing)}
        return replace(outcome, state=outcome.state.model_copy(update={"tracks": tracks}))
    if not (course.trial.attention and outcome.state):
        return outcome
    passed = standing.final is not None and standing.final.answer == course.trial.truth
    failed = {"failed_checks": course.turn.state.failed_checks + (not passed)}
    return replace(outcome, state=outcome.state.model_copy(update=failed), answers=failed)


RESPONSES = {
    "initial": _initial,
    "choose": _choose,
    "judge": _judge,
    "final": _final,
    "watch": _watch,
    "questions": _reply,
}
