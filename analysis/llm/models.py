from django.db import models

from core.fields import JSONTextField


class Evaluation(models.Model):
    """What a model said about a bank's items. It holds nothing of people's, so it can be kept."""

    bank = models.ForeignKey("stimuli.Bank", on_delete=models.CASCADE, related_name="evaluations")
    digest = models.CharField(max_length=64, help_text="Of the evidence and the items.")
    inquiry = models.ForeignKey(
        "llm.Inquiry", null=True, on_delete=models.SET_NULL, related_name="+"
    )
    model = models.TextField()
    summary = JSONTextField(help_text="What its page shows.")
    evidence = JSONTextField()
    columns = JSONTextField(help_text="Those that were shown under each question.")
    marks = JSONTextField(help_text="A digest of each item as it was asked.")
    recalibrated = JSONTextField(help_text="By method, each item's held-out confidence.")
    table = models.BinaryField(help_text="A row for each item, as CSV.")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()  # it goes by its bank's
        constraints = [
            models.UniqueConstraint(fields=["bank", "digest"], name="one_evaluation_per_digest")
        ]

    def __str__(self) -> str:
        return f"evaluation {self.pk}"

    def verdict_on(self, method: str) -> str:
        """What the report says of recalibrating that method, if it could be done."""
        return str(self.summary.get("verdicts", {}).get(method) or "")
