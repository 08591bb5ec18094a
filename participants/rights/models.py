from django.db import models
from django.utils import timezone

from experiments.models import Study
from participants.models import Run, Status


class Withdrawal(models.Model):
    """That a run's responses were erased."""

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="withdrawal")
    at = models.DateTimeField(default=timezone.now)
    was = models.CharField(
        max_length=12, choices=Status, help_text="Its status until then, which pay may depend on."
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"withdrawal {self.pk}"


class Retention(models.Model):
    """How long a study keeps things. It is no part of a version, since it covers earlier runs."""

    study = models.OneToOneField(Study, on_delete=models.CASCADE, related_name="retention")
    id_days = models.PositiveIntegerField(null=True, blank=True)
    """From a person's last response until their recruiter's ID is removed. None is never."""
    copy_days = models.PositiveIntegerField(null=True, blank=True)
    """What participants are told: from a withdrawal until the lab's own copies are rid of it."""

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"retention {self.pk}"


class Residue(models.Model):
    """That something was erased, and may still lie in the database's files until a scrub."""

    since = models.DateTimeField(default=timezone.now)
    vacuumed = models.BooleanField(default=False, help_text="If so, only SQLite's WAL is left.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"residue {self.pk}"
