from typing import Self

from django.db import models
from django.db.models.functions import Now

from core.fields import JSONTextField

UNFINISHED = models.Q(status__in=["waiting", "running"])
# Leases go by the database's clock, since the workers' machines may disagree.
LEASED = models.Q(status="running", leased_until__gt=Now())


def subject_name(subject: models.Model | None) -> str:
    return "" if subject is None else f"{subject._meta.label_lower}:{subject.pk}"


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(UNFINISHED)

    def leased(self) -> Self:
        """Those that a worker is running now."""
        return self.filter(LEASED)

    def claimable(self) -> Self:
        """Those that wait, and those whose worker has gone silent."""
        return self.filter(UNFINISHED & ~LEASED)


class Job(models.Model):
    """A piece of background work, and how far it has come."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=50)
    subject = models.CharField(max_length=200, blank=True, db_index=True)
    arguments = JSONTextField()
    key = models.CharField(max_length=64, help_text="A hash of the kind, subject and arguments.")

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    attempts = models.PositiveIntegerField(default=0, help_text="Only the latest may write.")
    leased_until = models.DateTimeField(null=True)
    share = models.FloatField(default=0, help_text="How much is done, from 0 to 1.")
    doing = models.TextField(blank=True)

    result = JSONTextField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        default_permissions = ()  # a job's pages need the permission of what it makes
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=UNFINISHED, name="one_unfinished_job_per_key"
            )
        ]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind})"

    @property
    def finished(self) -> bool:
        return self.status not in (self.Status.WAITING, self.Status.RUNNING)


class JobFile(models.Model):
    """What a job made. It has a table of its own, so that listing jobs never loads it."""

    job = models.OneToOneField(Job, primary_key=True, on_delete=models.CASCADE, related_name="file")
    name = models.TextField()
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
