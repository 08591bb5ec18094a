from django.db import models

from core.fields import JSONTextField
from experiments.models import Study
from participants.models import Run


class Setup(models.Model):
    """What joins a study to its recruiters. It is no part of the design, so copies lack it."""

    study = models.OneToOneField(Study, on_delete=models.CASCADE, related_name="+")
    prolific_codes = JSONTextField(
        default=dict, help_text="For each exit, used where the study file sets no code."
    )
    prolific_workspace = models.CharField(
        max_length=100, blank=True, help_text="If set, links must be signed for this workspace."
    )
    sona_address = models.TextField(
        blank=True, help_text="Without its token, which is in the vault."
    )

    def __str__(self) -> str:
        return f"recruiters of {self.study}"

    @classmethod
    def of(cls, study_id: int) -> "Setup":
        """An empty one, not stored, if nothing has been set up."""
        return cls.objects.filter(study=study_id).first() or cls(study_id=study_id)


class Credit(models.Model):
    """The Sona credit that a run has earned."""

    class State(models.TextChoices):
        DUE = "due"
        GRANTED = "granted"
        FAILED = "failed"

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.DUE)
    tries = models.PositiveSmallIntegerField(default=0)
    next_try_at = models.DateTimeField()
    problem = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "next_try_at"], name="credits_by_state")]

    def __str__(self) -> str:
        return f"credit {self.state}"


class Ticket(models.Model):
    """A single-use link. Its code becomes the ID of the run that it starts."""

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    code = models.CharField(max_length=12, blank=True, help_text="Empty once IDs are removed.")

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_ticket_per_number")
        ]
        indexes = [models.Index(fields=["study", "code"], name="tickets_by_code")]

    def __str__(self) -> str:
        return f"link {self.number}"
