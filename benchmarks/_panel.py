"""A study whose panel has begun, for the tour of the admin's pages."""

from django.utils import timezone

from experiments.models import Study
from experiments.studies import new_study, open_study
from participants.panel.jobs import sitting_of
from participants.panel.models import Panel

SLUG, ITEMS = "toured-panel", 30


def toured_panel() -> Study:
    if study := Study.objects.filter(slug=SLUG).first():
        return study
    study = open_study(new_study("expert-panel", slug=SLUG).study)
    with sitting_of(Panel.objects.live(study).pk, timezone.now()) as sitting:
        while sitting and sitting.panel.begun < ITEMS:
            sitting.take_up_next()
    return study
