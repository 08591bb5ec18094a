"""What one item's labels come to: by counting where that is enough, and else by the model."""

from collections.abc import Iterable

from experiments.paradigms.expert_labels.bank import probabilities_of
from participants.panel.answers import Answers, as_votes
from participants.panel.brief import Brief
from participants.panel.fitting import Forecaster
from participants.panel.models import Case
from relylab.models.experts import Outlook, is_decided, leaders


def judge(
    case: Case, answers: Answers, brief: Brief, forecaster: Forecaster | None
) -> Outlook | None:
    """Set what is known of the item. It is left open if another label is needed."""
    votes, outlook = as_votes(answers, brief), None
    case.state, case.certainty, case.consensus, case.unasked = Case.State.OPEN, None, [], {}
    if forecaster:
        outlook = forecaster(probabilities_of(brief.items[case.place])).outlook(votes)
        case.consensus = _rounded(outlook.consensus)
        case.certainty = outlook.certainty
        case.unasked = {
            name: _rounded(outlook.votes[place])
            for place, name in enumerate(brief.experts)
            if answers.get(place) is None
        }
        if outlook.settled(brief.settings.error_rate):
            case.state = Case.State.SETTLED
    if is_decided(votes, len(brief.classes)):
        leading = leaders(votes, len(brief.classes))
        case.state = Case.State.TIE if leading.sum() > 1 else Case.State.DECIDED
        case.consensus = _rounded(leading / leading.sum())
        case.certainty = max(case.consensus)
    return outlook


def _rounded(chances: Iterable[float]) -> list[float]:
    return [round(float(chance), 6) for chance in chances]
