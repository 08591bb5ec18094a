from functools import cached_property
from hashlib import sha256

from django.db import models

from core.fields import JSONTextField
from core.models import Shared
from experiments.paradigms.survey.likert import Likert

LONGEST_NAME = 100


def edition_of(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


class Study(Shared):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    text = models.TextField(help_text="The study file as it was written, comments and all.")
    file_name = models.TextField(help_text="Where the text came from, for messages.")
    version = models.ForeignKey(
        "Version",
        null=True,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="What new participants get. Empty until the study is first opened.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "studies"
        permissions = [("view_recruiter_ids", "Can view recruiters' IDs")]

    def __str__(self) -> str:
        return self.slug

    @property
    def edition(self) -> str:
        """Changes with any edit."""
        return edition_of(self.text)


class Version(models.Model):
    """A study as it was at one moment. It never changes, and its hash covers its banks."""

    digest = models.CharField(primary_key=True, max_length=64)
    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    text = models.TextField(help_text="The study file that it was made from.")
    design = JSONTextField()
    banks = JSONTextField(help_text="Each bank's name, and the digest of its frozen items.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["study_id", "number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_version_per_number")
        ]

    def __str__(self) -> str:
        return f"v{self.number}-{self.digest[:8]}"


class FrozenBank(models.Model):
    """A bank's items, stored once however many versions use them."""

    digest = models.CharField(primary_key=True, max_length=64)
    items = JSONTextField()

    def __str__(self) -> str:
        return self.digest[:8]


class Questionnaire(Shared):
    """Rated statements, kept for reuse. A study gets a copy, so this is free to change."""

    name = models.CharField(max_length=LONGEST_NAME, unique=True)
    question = JSONTextField(help_text="The settings of a likert question.")
    source = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    saved_at = models.DateTimeField("saved")

    class Meta:
        ordering = ["name"]
        default_permissions = ("view", "change", "delete")  # who may start a study may add one

    def __str__(self) -> str:
        return self.name

    @cached_property
    def likert(self) -> Likert:
        return Likert.model_validate(self.question)

    @property
    def summary(self) -> str:
        question = self.likert
        count = len(question.statements)
        reverse = sum(statement.reverse for statement in question.statements.values())
        parts = [
            f"{count} statement{'s' * (count > 1)} on {len(question.scale)} points",
            f"{reverse} reverse-keyed" if reverse else "",
            f"scored by the {question.score}" if question.score else "not scored",
            f"with subscales ({', '.join(question.subscales)})" if question.subscales else "",
            "shuffled" if question.shuffle else "",
        ]
        return ", ".join(filter(None, parts))
