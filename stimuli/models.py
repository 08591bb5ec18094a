from functools import cached_property

from django.db import models

from core.fields import JSONTextField
from core.models import Shared
from stimuli.explanations.previews import Preview, previews_of
from stimuli.items import LONGEST_ID, Item, ItemClip

LONGEST_NAME = 100
# The first starter banks, whose names were never free to take.
STARTER_NAMES = ("starter", "starter-open", "starter-estimates")
EMPTY = models.Value("{}", models.TextField())


class Bank(Shared):
    """A named list of items. Opening a study copies them, so a bank is free to change."""

    PUBLIC = models.Q(name__in=STARTER_NAMES) | ~models.Q(starter="")

    name = models.CharField(max_length=LONGEST_NAME, unique=True)
    description = models.TextField(
        blank=True, help_text="Where the questions and the AI's advice come from."
    )
    imported_at = models.DateTimeField("imported")
    edited_at = models.DateTimeField("last edited", null=True, editable=False)
    # Which shipped bank this was installed as. A name doesn't tell: a team may have had it first.
    starter = models.CharField(max_length=LONGEST_NAME, default="", db_default="", editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_public(self) -> bool:
        return self.name in STARTER_NAMES or bool(self.starter)


class BankItem(models.Model):
    """The stored form of an `Item`, whose `id` is `code` here."""

    bank = models.ForeignKey(Bank, on_delete=models.CASCADE, related_name="items")
    # From 0 and without gaps, so that a bank's size and any page of it are one look at an index.
    position = models.PositiveIntegerField()
    code = models.CharField(max_length=LONGEST_ID)
    topic = models.TextField(blank=True)
    question = models.TextField(blank=True)
    options = JSONTextField(default=dict, blank=True)
    answer = models.TextField()
    ai_answer = models.TextField(blank=True)
    ai_confidence = models.FloatField(null=True, blank=True)
    explanation = models.TextField(blank=True)
    image = models.CharField(max_length=80, blank=True)
    image_alt = models.TextField(blank=True)
    clip = JSONTextField(default=dict, db_default=EMPTY, blank=True)
    extra = JSONTextField(default=dict, blank=True)
    read_as = JSONTextField(default=dict, db_default=EMPTY, blank=True)

    class Meta:
        verbose_name = "item"
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["bank", "position"], name="one_item_per_position"),
            models.UniqueConstraint(fields=["bank", "code"], name="one_item_per_code"),
        ]

    def __str__(self) -> str:
        return self.code

    @classmethod
    def from_item(cls, item: Item, *, bank: Bank, position: int) -> "BankItem":
        fields = item.model_dump(exclude={"id"}, exclude_none=True)
        return cls(bank=bank, position=position, code=item.id, **fields)

    @cached_property
    def explanations(self) -> list[Preview]:
        return list(previews_of(self.to_item()))

    def other_columns(self) -> list[tuple[str, str]]:
        """For templates, where `extra.items` would find a column that is called "items"."""
        previewed = {each.column for each in self.explanations}
        return [(c, text) for c, text in self.extra.items() if text and c not in previewed]

    def to_item(self) -> Item:
        return Item(
            id=self.code,
            topic=self.topic,
            question=self.question,
            options=self.options,
            answer=self.answer,
            ai_answer=self.ai_answer or None,
            ai_confidence=self.ai_confidence,
            explanation=self.explanation,
            image=self.image or None,
            image_alt=self.image_alt,
            clip=ItemClip(**self.clip) if self.clip else None,
            extra=self.extra,
            read_as=self.read_as,
        )
