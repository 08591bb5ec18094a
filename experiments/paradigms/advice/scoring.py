"""What a trial earns."""

from decimal import Decimal

from experiments.paradigms.advice.answers import distance, exported, is_right
from experiments.paradigms.advice.incentives import Result
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import Standing
from experiments.scores import Tally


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
    settings, trial, final = course.settings, course.trial, standing.final
    unpaid = settings.practice or settings.flow == "watch" or trial.attention
    if unpaid or standing.closed == "fault":
        return Decimal(0)
    if settings.payoffs and (payoff := settings.payoff(_result(course, standing))) is not None:
        return payoff
    if settings.bands:
        return settings.band(float(final.answer), float(trial.truth)) if final else Decimal(0)
    return settings.points * Decimal(f"{_share(course, standing):.6g}")


def tally(course: Course, standing: Standing) -> Tally:
    """For quoting. A person's answer is the one that counted, unless a choice overruled theirs."""
    settings, trial = course.settings, course.trial
    if trial.attention or standing.closed == "fault":
        return {}
    first, last = standing.initial, standing.final
    own = (first or last) if settings.flow == "bound" else (last or first)
    counts: dict[str, float] = {"trials": 1}
    if standing.closed == "timed_out":
        counts["attempts"] = 1
    elif own:
        counts |= _counts(course, own.answer, "")
    elif standing.judgement and settings.judge == "verdict":
        counts |= {
            "attempts": 1,
            "right": standing.judgement.answer == advice_is_right(course, standing),
        }
    if standing.has_advice_in(trial):
        counts |= _counts(course, standing.advice_in(trial).answer, "adviser_")
    return counts


def _counts(course: Course, answer: str | float, whose: str) -> dict[str, float]:
    counts: dict[str, float] = {"attempts": 1}
    counts["right"] = is_right(course.trial, answer, course.settings.tolerance)
    if course.settings.estimates:
        counts |= {"estimates": 1, "distance": distance(course.trial, answer)}
    return {whose + name: count for name, count in counts.items()}


def _result(course: Course, standing: Standing) -> Result:
    trial = course.trial

    def names(answer: str | float) -> set[str]:
        return {exported(trial, answer), trial.stimulus.options.get(str(answer), "")} - {""}

    if standing.final is None:
        return Result(names(trial.truth), set(), right=False, followed=False, delegated=False)
    answer = standing.final.answer
    # On a silent trial, a payoff for following would tell what the withheld advice was.
    is_advised = course.is_offered and standing.has_advice_in(trial)
    advised = is_advised and exported(trial, standing.advice_in(trial).answer)
    return Result(
        names(trial.truth),
        names(answer),
        right=is_right(trial, answer, course.settings.tolerance),
        followed=advised == exported(trial, answer),
        delegated=standing.delegated,
    )


def request_cost(course: Course) -> Decimal:
    return Decimal(0) if course.settings.practice else course.settings.request_cost


def advice_is_right(course: Course, standing: Standing) -> bool:
    advice = standing.advice_in(course.trial)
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
