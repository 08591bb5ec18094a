"""What a trial earns."""

from decimal import Decimal

from experiments.paradigms.advice.answers import is_right
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import Standing


def quadratic(probability: float, right: bool) -> float:
    """One minus the Brier score. Its expectation is highest for one's honest probability.

    >>> quadratic(0.75, True), quadratic(0.75, False)
    (0.9375, 0.4375)
    """
    return 1 - (probability - right) ** 2


def answer_score(confidence: float, right: bool) -> float:
    """Half is for being right. Otherwise a wrong answer at 0% would earn everything."""
    return (right + quadratic(confidence, right)) / 2


def earned(course: Course, standing: Standing) -> Decimal:
    settings = course.settings
    if settings.practice or course.trial.attention:
        return Decimal(0)
    return settings.points * Decimal(f"{_share(course, standing):.6g}")


def request_cost(course: Course) -> Decimal:
    return Decimal(0) if course.settings.practice else course.settings.request_cost


def advice_is_right(course: Course, standing: Standing) -> bool:
    advice = course.trial.advice[standing.chosen]
    return is_right(course.trial, advice.answer, course.settings.tolerance)


def _share(course: Course, standing: Standing) -> float:
    settings, final, judgement = course.settings, standing.final, standing.judgement
    if not settings.scores_answer:
        if judgement is None:
            return 0
        # For a verdict, this is 1 or 0.
        return quadratic(float(judgement.answer), advice_is_right(course, standing))
    if final is None:
        return 0
    right = is_right(course.trial, final.answer, settings.tolerance)
    if settings.scoring == "right_or_wrong":
        return right
    confidence = course.scale.confidence(final.rating, final.answer)
    if standing.delegated:
        confidence = course.trial.advice[0].confidence
    return answer_score(1 if confidence is None else confidence, right)
