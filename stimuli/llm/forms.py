"""The fields of every form that sets a model to work."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold import widgets

from core.models import Job
from stimuli.llm.models import Provider
from stimuli.llm.providers import provider_names

USUAL_BUDGET = 1_000_000


def job_to_repeat(request: HttpRequest, jobs: QuerySet[Job]) -> Job | None:
    """The one whose settings a form starts from. Other settings would buy other calls."""
    return next((job for job in jobs if str(job.pk) == request.GET.get("like")), None)


class ModelChoiceForm(forms.Form):
    provider = forms.ChoiceField(label="Language model", widget=widgets.UnfoldAdminSelectWidget)
    budget = forms.IntegerField(
        label="Token budget",
        min_value=1,
        max_value=10**12,
        initial=USUAL_BUDGET,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="The work stops once this many are spent. A token is about ¾ of a word.",
    )
    afresh = forms.BooleanField(
        label="Ask afresh",
        required=False,
        widget=widgets.UnfoldBooleanWidget,
        help_text="Otherwise, what this model has been asked before is reused, at no cost.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["provider"].choices = [(name, name) for name in provider_names()]  # type: ignore[attr-defined]

    def clean_budget(self) -> int:
        budget: int = self.cleaned_data["budget"]
        provider = Provider.objects.filter(name=self.cleaned_data.get("provider", "")).first()
        if provider and provider.most_tokens and budget > provider.most_tokens:
            raise forms.ValidationError(
                f"An administrator has limited {provider} to {provider.most_tokens:,} at a time."
            )
        return budget
