"""What a person might do on a screen, though a bot seldom or never would."""

from collections.abc import Iterator, Sequence
from random import Random

from experiments.engine import Scene
from experiments.paradigms.advice import AdviceTrials
from experiments.paradigms.advice.clips import play_if_needed
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import Trial
from experiments.paradigms.base import Json
from experiments.paradigms.comprehension import Comprehension
from experiments.paradigms.consent import Consent
from experiments.paradigms.expert_labels import ExpertLabels
from experiments.paradigms.puzzles import Puzzles
from experiments.paradigms.survey.base import Question

MESSAGE = "Which answer would you give?"


def detours(scene: Scene, screen: Json) -> list[Json]:
    """Asking for help comes first. A lab's paradigm may have a `detours` of its own."""
    paradigm = scene.paradigm
    if own := getattr(paradigm, "detours", None):
        return list(own(scene.turn))
    if isinstance(paradigm, AdviceTrials):
        return list(_in_trial(Course(paradigm.settings, scene.turn), screen))
    if isinstance(paradigm, Puzzles):
        return list(_in_puzzle(scene.turn.entry.solution, screen))
    if isinstance(paradigm, ExpertLabels):
        return [{"next": True}] if screen["stage"] == "ready" else []
    if isinstance(paradigm, Comprehension):
        first, *rest = paradigm.settings.questions
        wrong = next(key for key in first.options if key != first.answer)
        return [{"answers": [wrong, *(each.answer for each in rest)]}]
    return [{"agree": False}] if isinstance(paradigm, Consent) else []


def _in_puzzle(solution: str, screen: Json) -> Iterator[Json]:
    if screen["stage"] != "solving":
        yield {}
        return
    if screen.get("ai", {}).get("can_ask") and "attempt" not in screen:
        yield {"request": True}
    yield {"submit": solution}
    yield {"submit": solution[1] + solution[0] + solution[2:]}


def _in_trial(course: Course, screen: Json) -> Iterator[Json]:
    stage, trial = screen["stage"], course.trial
    if playing := play_if_needed(screen):
        yield playing
        return
    explanations = enumerate(screen.get("explanations", []))
    yield from [{"open_explanation": place} for place, each in explanations if not each["open"]][:1]
    chat = screen.get("assistant")
    if chat and chat["open"] and all(each["status"] == "answered" for each in chat["messages"]):
        yield {"message": MESSAGE[: chat["longest"]]}
    if course.may_request:
        yield {"request": True}
    if course.may_delegate:
        yield {"delegate": True}

    if stage in ("initial", "final"):
        for answer in _right_and_wrong(trial):
            yield {"answer": answer, "confidence": course.scale.rating(0.8, answer)}
    elif stage == "judge" and course.settings.judge == "verdict":
        yield from ({"right": True}, {"right": False})
    elif stage == "judge":
        yield {"probability": screen["judge"]["scale"][-3:][0]}
    elif stage == "choose":
        yield from ({"adviser": place} for place in range(len(trial.personas)))
    elif stage == "questions":
        yield _any_answers(course.sheet.questions)
    elif stage != "wait" and screen.get("ready", True):
        yield {}
    yield from _turning_away(screen.get("offering", {}))


def _turning_away(offering: Json) -> Iterator[Json]:
    """These come last, since a run that took them first would never see advice."""
    if offering.get("may_dismiss"):
        yield {"dismiss": True}
    if offering.get("may_switch") and not offering["ai_off"]:
        yield {"ai": "off"}


def _right_and_wrong(trial: Trial) -> list[str | float]:
    if trial.stimulus.answer_type == "number":
        return [float(trial.truth), float(trial.truth) * 2.5 + 1]
    wrong = (key for key in trial.stimulus.options if key != trial.truth)
    return [trial.truth, next(wrong, "no idea")]


def _any_answers(questions: Sequence[Question]) -> Json:
    return {"answers": {each.name: each.any_answer(Random(0)) for each in questions}}
