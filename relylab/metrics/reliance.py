"""Accuracy and reliance, for answers that are labels."""

from numpy.typing import ArrayLike

from relylab.metrics.tally import Difference, Measure, Tally, mean, numbers, same


@Measure
def accuracy(answer: ArrayLike, truth: ArrayLike) -> Tally:
    """P(answer = truth), from 0 to 1.

    >>> accuracy(["A", "B", "B", "B"], truth=["A", "B", "B", "A"])
    0.75
    """
    return mean(same(answer, truth))


@Measure
def gain(final: ArrayLike, other: ArrayLike, truth: ArrayLike) -> Tally:
    """P(final = truth) − P(other = truth), on the trials that have both answers.

    From −1 to 1; above 0 when the final answer beats the other, be that the person's initial
    answer or the advice.

    >>> gain(final=["A", "B"], other=["A", "A"], truth=["A", "B"])
    0.5
    """
    return mean(same(final, truth) - same(other, truth))


@Measure
def gain_over_unaided(aided: ArrayLike, unaided: ArrayLike, truth: ArrayLike) -> Difference:
    """P(aided = truth) − P(unaided = truth), where a trial has one answer or the other.

    From −1 to 1; above 0 when people do better with advice.

    >>> gain_over_unaided(["A", None, None], unaided=[None, "A", "B"], truth=["A", "A", "A"])
    0.5
    """
    return Difference(mean(same(aided, truth)), mean(same(unaided, truth)))


@Measure
def agreement(final: ArrayLike, advice: ArrayLike) -> Tally:
    """P(final = advice), from 0 to 1. It includes people who would have said so anyway.

    >>> agreement(final=["A", "B"], advice=["A", "A"])
    0.5
    """
    return mean(same(final, advice))


@Measure
def switch(initial: ArrayLike, final: ArrayLike, advice: ArrayLike) -> Tally:
    """P(final = advice | initial ≠ advice), from 0 to 1; NaN if they never disagreed.

    >>> switch(initial=["A", "B", "B"], final=["A", "A", "C"], advice=["A", "A", "A"])
    0.5
    """
    return mean(same(final, advice), given=same(initial, advice) == 0)


@Measure
def rair(initial: ArrayLike, final: ArrayLike, advice: ArrayLike, truth: ArrayLike) -> Tally:
    """Relative AI reliance: P(final right | initial wrong and advice right).

    From 0 to 1, and higher is better; NaN if the advice was never alone in being right.

    >>> rair(initial=["B", "B"], final=["A", "B"], advice=["A", "A"], truth=["A", "A"])
    0.5
    """
    only_advice_right = (same(initial, truth) == 0) & (same(advice, truth) == 1)
    return mean(same(final, truth), given=only_advice_right)


@Measure
def rsr(initial: ArrayLike, final: ArrayLike, advice: ArrayLike, truth: ArrayLike) -> Tally:
    """Relative self-reliance: P(final right | initial right and advice wrong).

    From 0 to 1, and higher is better; NaN if the person was never alone in being right.

    >>> rsr(initial=["A", "A"], final=["A", "B"], advice=["B", "B"], truth=["A", "A"])
    0.5
    """
    only_person_right = (same(initial, truth) == 1) & (same(advice, truth) == 0)
    return mean(same(final, truth), given=only_person_right)


@Measure
def over_reliance(final: ArrayLike, advice: ArrayLike, truth: ArrayLike) -> Tally:
    """P(final = advice | advice wrong), from 0 to 1; NaN if no advice was wrong.

    Lower is better. People often make the adviser's mistake by themselves, so compare it with
    the same measure of their unaided answers.

    >>> over_reliance(final=["B", "C", "A"], advice=["B", "B", "A"], truth=["A", "A", "A"])
    0.5
    """
    return mean(same(final, advice), given=same(advice, truth) == 0)


@Measure
def over_reliance_added(
    initial: ArrayLike, final: ArrayLike, advice: ArrayLike, truth: ArrayLike
) -> Tally:
    """P(final = advice | advice wrong) − P(initial = advice | advice wrong), from −1 to 1.

    The part of over-reliance that the advice brought about.

    >>> over_reliance_added(["A", "B"], final=["B", "B"], advice=["B", "B"], truth=["A", "A"])
    0.5
    """
    return mean(same(final, advice) - same(initial, advice), given=same(advice, truth) == 0)


@Measure
def under_reliance(final: ArrayLike, advice: ArrayLike, truth: ArrayLike) -> Tally:
    """P(final ≠ advice | advice right), from 0 to 1; NaN if no advice was right.

    Lower is better.

    >>> under_reliance(final=["A", "B", "A"], advice=["A", "A", "B"], truth=["A", "A", "A"])
    0.5
    """
    return mean(1 - same(final, advice), given=same(advice, truth) == 1)


@Measure
def rate(happened: ArrayLike) -> Tally:
    """The share of trials on which something happened, from 0 to 1.

    >>> rate([True, False, None])
    0.5
    """
    return mean(*numbers(happened))
