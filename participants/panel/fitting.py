"""Fit the model to a panel's labels, and consult the stored fit."""

from collections.abc import Callable
from functools import lru_cache

from django.db import transaction

from experiments.paradigms.expert_labels.bank import probabilities_of
from experiments.versions import content_digest
from participants.panel.answers import all_answers, as_votes
from participants.panel.brief import brief_of
from participants.panel.models import Case, Panel
from relylab.models.experts import UNASKED, Posterior, learn
from relylab.models.experts.outlook import Forecast

MOST_ITEMS = 2000
"""In a fit: the warm-up, and the latest of the rest."""

Forecaster = Callable[[list[float]], Forecast]


def forecaster_of(panel: Panel) -> Forecaster | None:
    """The caller holds the panel's lock."""
    return _forecaster(panel.pk, panel.fit_digest) if panel.fit_digest else None


@lru_cache(maxsize=8)
def _forecaster(panel_id: int, digest: str) -> Forecaster:
    stored = Panel.objects.values_list("fit", flat=True).get(pk=panel_id)
    return Posterior.from_dict(stored).forecaster(seed=0)


def refit(panel_id: int, number: int) -> bool:
    """Make the fit with this number, holding no lock meanwhile. False if it isn't wanted now."""
    if (panel := Panel.objects.filter(pk=panel_id, fits_asked=number).first()) is None:
        return False
    brief, answers = brief_of(panel.version_id), all_answers(panel)
    votes = {place: as_votes(answers[place], brief) for place in sorted(answers)}
    labelled = [place for place in votes if max(votes[place]) != UNASKED]
    if len(labelled) > MOST_ITEMS:
        labelled = labelled[: brief.warm_up] + labelled[brief.warm_up - MOST_ITEMS :]
    warmed_up = sum(
        all(expert in answers.get(place, {}) for place in range(brief.warm_up))
        for expert in range(len(brief.experts))
    )
    fit = {}
    if labelled and warmed_up:
        fit = learn(
            [[probabilities_of(brief.items[place])] for place in labelled],
            [votes[place] for place in labelled],
            seed=number,
            after=Posterior.from_dict(panel.fit) if panel.fit else None,
        ).to_dict()

    with transaction.atomic():
        # A later fit may have come first, or a withdrawal have erased labels that this one saw.
        panel = Panel.objects.locked().filter(pk=panel_id).first()
        if panel is None or number <= panel.fit_number:
            return False
        if warmed_up > panel.fit_experts or not panel.fit_digest:
            doubt_estimates(panel)
        panel.fit, panel.fit_digest = fit, content_digest(fit) if fit else ""
        panel.fit_number, panel.fit_items, panel.fit_experts = number, len(labelled), warmed_up
        panel.save()
    return True


def doubt_estimates(panel: Panel) -> None:
    """Have the items that rest on the model, and not on a count, reviewed again."""
    panel.cases.exclude(state__in=[Case.State.DECIDED, Case.State.TIE]).update(stale=True)
