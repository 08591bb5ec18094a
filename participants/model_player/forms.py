from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminTextareaWidget

from participants.model_player import setup
from stimuli.llm.forms import ModelChoiceForm

USUAL = setup.Setup(count=4)


def _whole(label: str, initial: int, low: int, high: int, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label,
        initial=initial,
        min_value=low,
        max_value=high,
        help_text=help_text,
        widget=UnfoldAdminIntegerFieldWidget,
    )


class PlayForm(ModelChoiceForm):
    count = _whole(
        "How many runs", USUAL.count, 1, setup.MOST_RUNS, "Shared evenly between the conditions."
    )
    persona = forms.CharField(
        required=False,
        max_length=setup.LONGEST_PERSONA,
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
        help_text="Optional. Who it is to be, as in “You are a nurse who distrusts computers.”",
    )
    temperature = forms.FloatField(
        initial=USUAL.temperature,
        min_value=0,
        max_value=setup.HOTTEST,
        widget=UnfoldAdminIntegerFieldWidget,
        help_text="At 0, runs that see the same screens answer alike.",
    )
    memory = _whole(
        "Trials remembered",
        USUAL.memory,
        0,
        setup.LONGEST_MEMORY,
        "More lets it learn from feedback, and takes more tokens.",
    )
    max_tokens = _whole(
        "Longest reply, in tokens",
        USUAL.max_tokens,
        1,
        setup.LONGEST_REPLY,
        "A model that reasons first needs thousands.",
    )
    field_order = ["provider", "count", "budget", "temperature", "memory", "max_tokens", "persona"]

    def arguments(self) -> dict[str, Any]:
        """Those of the job."""
        given = self.cleaned_data
        own = {name: given[name] for name in setup.Setup.model_fields if name in given}
        return {name: given[name] for name in ("provider", "budget", "afresh")} | {"setup": own}
