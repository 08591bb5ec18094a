from django.db import models

from experiments.models import Study


class Trace(models.Model):
    """That someone took part, kept after their ID is removed so that rules of entry still hold.

    It has no run, no time and no serial number, any of which would lead to their responses.
    """

    digest = models.CharField(primary_key=True, max_length=64)
    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="+")
    ending = models.CharField(max_length=12, blank=True, help_text="Only completed or withdrawn.")

    def __str__(self) -> str:
        return self.digest[:8]
