from functools import cached_property

from django.db import models

from core.fields import JSONTextField
from experiments.models import Study
from participants.model_player.setup import Setup
from participants.models import Run


class Pilot(models.Model):
    """Some runs that one model plays in one way."""

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="pilots")
    model = models.TextField()
    asked_for = JSONTextField()
    digest = models.CharField(max_length=64, help_text="Of the version, the model and the setup.")
    seed = models.TextField()
    first = models.PositiveIntegerField(help_text="The number in its first run's seed.")
    job = models.ForeignKey("core.Job", null=True, on_delete=models.SET_NULL, related_name="+")
    refused_settings = JSONTextField(default=list, help_text="Those that the provider refused.")
    finished = models.BooleanField(default=False)
    began_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"pilot {self.pk}"

    @cached_property
    def setup(self) -> Setup:
        return Setup.model_validate(self.asked_for)


class Player(models.Model):
    """Marks a simulated run as a model's."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="player")
    pilot = models.ForeignKey(Pilot, on_delete=models.CASCADE, related_name="players")
    memory = JSONTextField(default=dict)
    stopped_at = models.TextField(blank=True, help_text="The step that it could not get past.")
    stopped_for = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"player {self.pk}"


class Exchange(models.Model):
    """A question and one reply to it, or a screen that asked nothing."""

    class Outcome(models.TextChoices):
        READ = "read"
        ANSWERED = "answered"
        SKIPPED = "skipped", "Chose to skip"
        UNREADABLE = "unreadable"
        REFUSED = "refused"
        EMPTY = "empty"
        FAILED = "failed", "No reply"

    player = models.ForeignKey(Player, on_delete=models.CASCADE, related_name="exchanges")
    seq = models.PositiveIntegerField()
    step = models.TextField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    # Items may hold NUL, which PostgreSQL's text can't.
    shown = JSONTextField()
    question = JSONTextField(default=str)
    messages = JSONTextField(default=list, help_text="All that the model was sent.")
    said = JSONTextField(default=str)
    taken_as = JSONTextField(default=str, help_text="The answer in words, or why there is none.")
    is_retry = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"exchange {self.pk}"
