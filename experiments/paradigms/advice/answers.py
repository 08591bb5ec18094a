"""Answers of each type: whether one is valid, whether it is right, and how it is exported."""

from experiments.paradigms.advice.incentives import is_within
from experiments.paradigms.advice.trial import Trial
from experiments.paradigms.base import InvalidAction
from stimuli.matching import Match, match, normalised

LONGEST_ANSWER = 200
LARGEST_ESTIMATE = 1e15


def check_answer(trial: Trial, answer: str | float) -> None:
    kind, options = trial.stimulus.answer_type, trial.stimulus.options
    if kind == "choice" and answer not in options:
        raise InvalidAction(f"answer: give one of {', '.join(options)}.")
    if kind == "number" and (isinstance(answer, str) or abs(answer) > LARGEST_ESTIMATE):
        raise InvalidAction("answer: give a number of at most 15 digits.")
    if kind == "text" and not (
        isinstance(answer, str) and answer.strip() and len(answer) <= LONGEST_ANSWER
    ):
        raise InvalidAction(f"answer: give some text, of at most {LONGEST_ANSWER} characters.")


def text_match(trial: Trial, answer: str | float) -> Match:
    return match(str(answer), [trial.truth, *trial.accepted])


def is_right(trial: Trial, answer: str | float, tolerance: float) -> bool:
    if trial.stimulus.answer_type == "text":
        return text_match(trial, answer) == "right"
    if trial.stimulus.answer_type == "number":
        truth = float(trial.truth)
        return is_within(float(answer), truth, tolerance * abs(truth))
    return answer == trial.truth


def distance(trial: Trial, estimate: str | float) -> float:
    return float(f"{abs(float(estimate) - float(trial.truth)):.12g}")


def exported(trial: Trial, answer: str | float) -> str:
    """In a form in which equal answers are equal text, since metrics compare labels."""
    if trial.stimulus.answer_type == "text":
        return trial.truth if text_match(trial, answer) == "right" else normalised(str(answer))
    if trial.stimulus.answer_type == "number":
        return f"{float(answer):.15g}"
    return trial.bank_keys.get(str(answer), str(answer))
