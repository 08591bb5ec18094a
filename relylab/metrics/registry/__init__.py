"""Every metric that an analysis reports, in the order in which it is shown."""

from relylab.metrics.registry import advice, answers, beliefs, games, offers, skill
from relylab.metrics.registry.metric import Metric

__all__ = ["METRICS", "Metric"]

METRICS = {
    metric.key: metric
    for section in (
        answers.bound,
        answers.accuracy,
        answers.errors,
        advice.where_seen,
        advice.as_assigned,
        offers.rates,
        beliefs.verdicts,
        beliefs.confidences,
        skill.by_phase,
        skill.learning,
        games.interception,
        games.preferences,
        games.rescues,
        games.tokens,
        answers.deadlines,
    )
    for metric in section()
}
