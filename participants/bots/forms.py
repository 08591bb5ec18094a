"""How many bots to run, and what to plant in them."""

from typing import Any

from django import forms
from django.utils.text import capfirst
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminSelectWidget

from experiments.effects import (
    OF_THE_JUDGE,
    SCALE,
    Effect,
    check_effect,
    factors_of,
    in_words,
    scales_of,
)
from experiments.studyfile.design import Design
from relylab.errors import UserError

MOST_BOTS = 2_000
MOST_EFFECTS = 3
WHEN = "when_"


class CountForm(forms.Form):
    count = forms.IntegerField(
        label="How many bots",
        initial=100,
        min_value=1,
        max_value=MOST_BOTS,
        widget=UnfoldAdminIntegerFieldWidget,
    )


class EffectForm(forms.Form):
    """`effect` is None unless the form has been filled in, and rightly."""

    def __init__(self, *args: Any, design: Design, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.design = design
        self.effect: Effect | None = None
        scales = [SCALE + name for name in scales_of(design)]
        targets = {name: capfirst(in_words(name)) for name in [*OF_THE_JUDGE, *scales]}
        self.fields["target"] = _menu("What shifts", {"": "Nothing"} | targets)
        self.fields["size"] = forms.FloatField(
            label="By how much", required=False, widget=UnfoldAdminIntegerFieldWidget
        )
        if scales:
            traits = {name: targets[name] for name in scales}
            self.fields["per"] = _menu("In proportion to", {"": "Nothing"} | traits)
        factors = factors_of(design)
        if all(len(each.levels) == len(design.factors) > 0 for each in design.conditions):
            del factors["condition"]  # the factors can pick any of them
        for factor, levels in factors.items():
            if len(levels) > 1:
                choices = {"": "Any"} | {level: level for level in levels}
                self.fields[WHEN + factor] = _menu(f"When {factor} is", choices)

    def clean(self) -> None:
        given = self.cleaned_data
        if self.errors:
            return
        if not given["target"]:
            self.add_error("target", "Choose what shifts, or empty this effect's other boxes.")
        elif given["size"] is None:
            self.add_error("size", "Give a size, such as 0.5 or -1.")
        else:
            when = {
                name.removeprefix(WHEN): level
                for name, level in given.items()
                if name.startswith(WHEN) and level
            }
            effect = Effect(given["target"], given["size"], when, given.get("per") or None)
            try:
                check_effect(effect, self.design)
            except UserError as error:
                raise forms.ValidationError(str(error)) from error
            self.effect = effect


EffectForms = forms.formset_factory(
    EffectForm, extra=MOST_EFFECTS, max_num=MOST_EFFECTS, absolute_max=MOST_EFFECTS
)


def _menu(label: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, choices=choices, required=False, widget=UnfoldAdminSelectWidget
    )
