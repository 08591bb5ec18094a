"""Dismissing a trial's advice, and the AI's switch.

Neither ever brings advice up or changes the stage, so the screen stays, and no clock restarts.
"""

from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import BlockState
from experiments.paradigms.base import InvalidAction, Json, Outcome

WITH_SWITCH = ("initial", "final", "feedback")


def may_dismiss(course: Course) -> bool:
    is_there = course.shows_help and not course.standing.dismissed
    return course.settings.dismiss and course.due == "final" and is_there


def may_switch(course: Course) -> bool:
    return course.settings.switch_off and course.due in WITH_SWITCH and not course.trial.attention


def decline(course: Course, action: Json) -> Outcome | None:
    """None if the action is about neither. One that just misses a deadline is taken too."""
    if "dismiss" in action:
        if action.keys() != {"dismiss"} or action["dismiss"] is not True or not may_dismiss(course):
            raise InvalidAction("dismiss: there is no advice to dismiss now.")
        return _noted(course.after(dismissed=True).turn.state)
    if "ai" not in action:
        return None
    if action not in ({"ai": "on"}, {"ai": "off"}) or not may_switch(course):
        raise InvalidAction("ai: give on or off, where the screen has the switch.")
    off = action["ai"] == "off"
    puts_away = off and course.due == "final" and course.is_offered
    state = course.after(dismissed=course.standing.dismissed or puts_away).turn.state
    return _noted(state.model_copy(update={"ai_off": off}))


def _noted(state: BlockState) -> Outcome:
    return Outcome("stay", state=state, same_screen=True, stop_waiting=state.trial.dismissed)


def offer_shown(course: Course) -> Json:
    """Until a first answer is in, it is the same whatever the policy will decide."""
    settings = course.settings
    if course.trial.attention or not settings.has_offers:
        return {}
    if course.is_before_advice and (settings.timing or settings.switch_off):
        status = "pending"
    elif course.standing.dismissed:
        status = "dismissed"
    else:
        status = "offered" if course.is_offered else "silent"
    shown: Json = {"status": status, "may_dismiss": may_dismiss(course)}
    if settings.switch_off:
        personas = course.trial.personas
        shown |= {
            "ai_off": course.turn.state.ai_off,
            "may_switch": may_switch(course),
            "is_open": course.due == "final",
            "name": personas[0].name if len(personas) == 1 and settings.flow != "never" else None,
        }
    return {"offering": shown}
