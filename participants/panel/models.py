"""No label is stored here. Apart from `Expert`, all of it can be rebuilt from the trial table."""

import secrets
from datetime import datetime, timedelta
from typing import Self

from django.db import models

from core.fields import JSONTextField
from experiments.models import Study, Version
from participants.models import Run, Source

FIT_PATIENCE = timedelta(minutes=2)


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Expert(models.Model):
    """What the researcher keeps for one of a study's named experts."""

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="+", db_index=False)
    name = models.TextField()
    key = models.CharField(
        max_length=43, blank=True, help_text="Their link's secret. Empty once their ID is removed."
    )
    away = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_expert_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class PanelQuerySet(models.QuerySet["Panel"]):
    def live(self, study: Study) -> "Panel":
        """It is made when the first expert needs it."""
        begun = {"version_id": study.version_id}
        return self.defer("fit").get_or_create(study=study, source=Source.LIVE, defaults=begun)[0]

    def latest_of(self, study: Study, source: str) -> "Panel | None":
        """A study has one live panel, and as many simulated ones as bots have played."""
        return self.filter(study=study, source=source).defer("fit").order_by("pk").last()

    def locked(self) -> Self:
        return self.select_for_update(no_key=True).defer("fit")


class Panel(models.Model):
    """One pass through a bank. Its row is the lock for its seats, cases and questions."""

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    version = models.ForeignKey(
        Version, on_delete=models.CASCADE, related_name="+", help_text="Whose settings it follows."
    )
    begun = models.PositiveIntegerField(default=0, help_text="How many items it has taken up.")

    fit = JSONTextField(default=dict, help_text="The model's posterior. Empty until there is one.")
    fit_digest = models.CharField(max_length=64, blank=True)
    fit_number = models.PositiveIntegerField(default=0, help_text="No earlier one is stored now.")
    fit_items = models.PositiveIntegerField(default=0)
    fit_experts = models.PositiveSmallIntegerField(
        default=0, help_text="How many experts' whole warm-up it has seen."
    )
    fits_asked = models.PositiveIntegerField(default=0)
    fit_asked_at = models.DateTimeField(null=True)
    closed_then = models.PositiveIntegerField(
        default=0, help_text="How many items had closed when a fit was last asked for."
    )

    objects = PanelQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["study"], condition=models.Q(source="live"), name="one_live_panel"
            )
        ]

    def __str__(self) -> str:
        return f"{self.source} panel"

    @property
    def lacks_a_fit(self) -> bool:
        """Whether the last one that was asked for has not come."""
        return self.fits_asked > self.fit_number

    def ask_for_a_fit(self, now: datetime) -> int:
        """Its number. The caller holds the lock, and saves."""
        self.fits_asked, self.fit_asked_at = self.fits_asked + 1, now
        return self.fits_asked

    def expects_a_fit(self, now: datetime) -> bool:
        asked_at = self.fit_asked_at
        return self.lacks_a_fit and asked_at is not None and now < asked_at + FIT_PATIENCE


class Seat(models.Model):
    """One expert's place on one panel."""

    panel = models.ForeignKey(Panel, on_delete=models.CASCADE, related_name="seats", db_index=False)
    place = models.PositiveSmallIntegerField(help_text="In the study's list of experts.")
    run = models.OneToOneField(Run, null=True, on_delete=models.CASCADE, related_name="+")
    read = models.PositiveIntegerField(default=0, help_text="The run's last trial to be counted.")
    labelled = models.PositiveIntegerField(default=0)
    passed = models.PositiveIntegerField(default=0)
    answered_then = models.PositiveIntegerField(
        default=0, help_text="How many they had answered when a fit was last asked for."
    )
    dismissed = models.BooleanField(default=False, help_text="Told that their part is done.")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["panel", "place"], name="one_seat_per_name")]

    def __str__(self) -> str:
        return f"seat {self.place}"

    @property
    def answered(self) -> int:
        return self.labelled + self.passed


class Case(models.Model):
    """What the panel made of one item when it last reviewed it."""

    class State(models.TextChoices):
        OPEN = "open", "Being asked"
        BEST_AVAILABLE = "best_available", "Best available"
        SETTLED = "settled"
        DECIDED = "decided"
        TIE = "tie"

    panel = models.ForeignKey(Panel, on_delete=models.CASCADE, related_name="cases", db_index=False)
    place = models.PositiveIntegerField(help_text="In the order in which items are taken up.")
    state = models.CharField(max_length=14, choices=State, default=State.OPEN)
    stale = models.BooleanField(default=True, help_text="It is due to be reviewed.")
    fit = models.PositiveIntegerField(null=True, help_text="The number of the fit that was used.")
    certainty = models.FloatField(null=True)
    consensus = JSONTextField(default=list, help_text="Each class's chance. Empty without a fit.")
    unasked = JSONTextField(default=dict, help_text="By name, how each of the rest would vote.")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["panel", "place"], name="one_case_per_item")]
        indexes = [
            models.Index(
                fields=["panel", "place"], condition=models.Q(stale=True), name="stale_cases"
            )
        ]

    def __str__(self) -> str:
        return f"case {self.place}"


class Question(models.Model):
    """That an expert's label is wanted on an item, and why. It points to their answer."""

    class State(models.TextChoices):
        DEFERRED = "deferred", "Kept for when they come"
        QUEUED = "queued"
        SHOWN = "shown"
        LAPSED = "lapsed", "Shown, and then they went"
        ANSWERED = "answered"

    class Reason(models.TextChoices):
        WARM_UP = "warm_up", "warm-up"
        BEST = "best", "most informative"
        NEXT_BEST = "next_best", "best of those available"
        NO_FIT = "no_fit", "no fit yet"

    class Outcome(models.TextChoices):
        LABELLED = "labelled"
        PASSED = "passed"
        NO_IMAGE = "no_image", "Image failed to load"

    case = models.ForeignKey(
        Case, on_delete=models.CASCADE, related_name="questions", db_index=False
    )
    seat = models.ForeignKey(
        Seat, on_delete=models.CASCADE, related_name="questions", db_index=False
    )
    state = models.CharField(max_length=8, choices=State)
    trial = models.PositiveIntegerField(null=True, help_text="The number of the answer's row.")
    outcome = models.CharField(max_length=8, choices=Outcome, blank=True)
    reason = models.CharField(max_length=9, choices=Reason, blank=True)
    certainty = models.FloatField(null=True, help_text="The item's, when it was asked.")
    fit = models.PositiveIntegerField(null=True)
    shown_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["case", "seat"], name="one_question_per_expert")
        ]
        indexes = [models.Index(fields=["seat", "state", "case"], name="questions_by_state")]

    def __str__(self) -> str:
        return f"{self.state} question"
