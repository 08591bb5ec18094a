from functools import cached_property

from django.db import models

from core.fields import JSONTextField
from stimuli.items import LONGEST_ID
from stimuli.llm.advice.advice import ItemAdvice
from stimuli.llm.advice.columns import MAIN
from stimuli.llm.models import Inquiry
from stimuli.models import Bank


class ModelAdviser(models.Model):
    """Where one set of a bank's advice columns came from. The advice itself is in the items."""

    bank = models.ForeignKey(Bank, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=100, blank=True)
    model = models.TextField()
    method = models.TextField(help_text="How the confidence that studies use was arrived at.")
    columns = JSONTextField(default=list)
    inquiry = models.ForeignKey(Inquiry, null=True, on_delete=models.SET_NULL, related_name="+")
    made_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        ordering = ["-made_at"]
        constraints = [
            models.UniqueConstraint(fields=["bank", "name"], name="one_adviser_per_name")
        ]

    def __str__(self) -> str:
        return self.name or MAIN


class Original(models.Model):
    """What the model said of an item. A cell of the bank that differs from it has been edited."""

    adviser = models.ForeignKey(ModelAdviser, on_delete=models.CASCADE, related_name="originals")
    code = models.CharField(max_length=LONGEST_ID)
    fingerprint = models.CharField(max_length=64)
    content = JSONTextField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["adviser", "code"], name="one_original_per_item")
        ]

    def __str__(self) -> str:
        return self.code

    @cached_property
    def advice(self) -> ItemAdvice:
        return ItemAdvice.model_validate(self.content)


def model_advisers(bank: Bank) -> models.QuerySet[ModelAdviser]:
    """The newest first. An import replaces every column, so it ends those before it."""
    return ModelAdviser.objects.filter(bank=bank, made_at__gte=models.F("bank__imported_at"))
