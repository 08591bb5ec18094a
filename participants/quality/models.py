from django.db import models

from core.fields import JSONTextField
from experiments.models import Study
from participants.models import Run


class Assessment(models.Model):
    """A run's evidence, kept so that no page reads the log for it.

    It is all derived. After changing a threshold, delete the rows in a migration: they come back.
    """

    run = models.OneToOneField(
        Run, on_delete=models.CASCADE, primary_key=True, related_name="assessment"
    )
    seq = models.PositiveIntegerField(help_text="The run's, which moves on if they come back.")
    evidence = JSONTextField()

    # These repeat the run and the evidence, so that an index alone can count flags.
    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="+", db_index=False)
    source = models.CharField(max_length=10)
    condition = models.TextField()
    flags = models.TextField(blank=True, help_text="Their names. Speeding depends on other runs.")
    seconds = models.FloatField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["study", "source", "condition", "flags", "seconds"], name="flags_by_study"
            )
        ]

    def __str__(self) -> str:
        return self.flags
