"""The fields of every form that sets a model to work."""

from typing import Any

from django import forms

from stimuli.llm.providers import provider_names


class ModelChoiceForm(forms.Form):
    provider = forms.ChoiceField(label="Language model")
    budget = forms.IntegerField(label="Token budget", min_value=1, initial=1_000_000)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["provider"].choices = [(name, name) for name in provider_names()]  # type: ignore[attr-defined]
