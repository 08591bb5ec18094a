"""The part of an upload's page that asks which way its bars point."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from unfold import widgets

from stimuli.bar_direction import AI_ANSWER, Doubt, OpenBars


class DirectionForm(forms.Form):
    """An option is sent by its text, so a choice never lands on another if they are reordered."""

    bars_towards = forms.ChoiceField(
        label="Positive values point towards",
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="SHAP and LIME values point towards one class, usually the one coded 1, "
        "whatever the AI answers. A cell that names an option itself keeps it.",
        error_messages={"invalid_choice": "The options have changed. Choose again."},
    )

    def __init__(self, cells: Sequence[OpenBars], sent: Mapping[str, Any]) -> None:
        super().__init__({"bars_towards": sent.get("point_bars", sent.get("bars_towards", ""))})
        self.values: dict[str, str] = {}
        """What is sent for each option that all of those items have, by its key."""
        labels = {"": "Not stated: the AI's answer", AI_ANSWER: "The AI's answer"}
        for key, text in cells[0].item.options.items():
            texts = {cell.item.options.get(key) for cell in cells}
            if None not in texts:
                self.values[key] = f"{key}. {text}" if len(texts) == 1 else f"Option {key}"
        labels |= {value: value for value in self.values.values()}
        field = self.fields["bars_towards"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(labels.items())

    def clean_bars_towards(self) -> str | None:
        sent = self.cleaned_data["bars_towards"]
        # In brackets, a letter can't be taken for one of the file's codes.
        return next((f"({key})" for key in self.values if self.values[key] == sent), sent or None)

    def value_for(self, doubt: Doubt) -> str:
        return self.values.get(doubt.towards, AI_ANSWER if doubt.towards == AI_ANSWER else "")
