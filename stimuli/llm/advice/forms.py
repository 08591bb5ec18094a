"""The forms for asking a model's advice, and for editing it."""

from hashlib import sha256
from typing import Any

import pandas as pd
from django import forms
from unfold import widgets

from core.fields import to_json
from core.models import Job
from relylab.errors import UserError
from relylab.metacognition.evidence import METHODS, Method
from relylab.tables import parse_probabilities
from stimuli.editions import edition_of, items_of
from stimuli.item_fields import TextField, problems_beside
from stimuli.llm.advice.advice import Cells, as_cell
from stimuli.llm.advice.columns import LONGEST_NAME
from stimuli.llm.advice.generating import CALLS_PER_ITEM, Commission
from stimuli.llm.advice.reviewing import Entry, Explanation
from stimuli.llm.advice.storing import settle_name
from stimuli.llm.advice.styles import LONG_WORDS, MOST_WORDS, SHORT_WORDS, STYLES
from stimuli.llm.answering import MOST_REPLY_TOKENS
from stimuli.llm.forms import ModelChoiceForm
from stimuli.llm.providers import find_provider
from stimuli.llm.questions import in_words
from stimuli.models import Bank

METHOD_NAMES: dict[Method, str] = {
    "option-probabilities": "Option probabilities",
    "p-true": "P(True)",
    "stated-number": "A stated number",
    "stated-label": "A stated label",
    "agreement": "Agreement between samples",
}
METHOD_HINTS: dict[Method, str] = {
    "option-probabilities": "The probability of its answer's letter. Needs log-probabilities.",
    "p-true": "How likely it is to call its own answer true. Needs log-probabilities.",
    "stated-number": "It is asked for a number from 0 to 100.",
    "stated-label": "It picks one of five labels, from very unlikely to very likely.",
    "agreement": "How often it gives the same answer when it is asked ten more times.",
}


def _words_field(label: str, initial: int) -> forms.IntegerField:
    widget = widgets.UnfoldAdminIntegerFieldWidget
    return forms.IntegerField(
        label=label, initial=initial, min_value=5, max_value=MOST_WORDS, widget=widget
    )


def _settings_of(job: Job) -> dict[str, Any]:
    """Asking afresh once more would pay for its replies twice, and replacing would lose edits."""
    settings = job.arguments | job.arguments["wanted"] | {"afresh": False}
    return dict(settings, replace=settings["replace"] and job.status != Job.Status.DONE)


class CommissionForm(ModelChoiceForm):
    methods = forms.MultipleChoiceField(
        choices=METHOD_NAMES, initial=METHODS, error_messages={"required": "Tick at least one."}
    )
    show = forms.ChoiceField(
        label="The confidence that studies use",
        required=False,
        choices=[("", "The first of those that works"), *METHOD_NAMES.items()],
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="The others are kept, so you can change your mind at no cost.",
    )
    explain = forms.BooleanField(required=False, initial=True)
    short_words = _words_field("Words in a short one", SHORT_WORDS)
    long_words = _words_field("Words in a long one", LONG_WORDS)
    reply_tokens = forms.IntegerField(
        label="Room to reason",
        required=False,
        min_value=1,
        max_value=MOST_REPLY_TOKENS,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="Tokens for each reply, such as 2000. Only for a model that reasons first.",
    )
    name = forms.CharField(
        label="The adviser's name in the bank",
        required=False,
        max_length=LONGEST_NAME,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="If you leave it empty, it is “main” or, where the bank has other advice, the "
        "model's name. Participants never see it.",
    )
    replace = forms.BooleanField(
        label="Replace whatever that adviser holds",
        required=False,
        widget=widgets.UnfoldBooleanWidget,
        help_text="Imported advice, another model's advice and any edits would be lost.",
    )

    def __init__(self, bank: Bank, sent: Any = None, like: Job | None = None) -> None:
        super().__init__(sent, initial=_settings_of(like) if like else None)
        self.bank, self.items = bank, items_of(edition_of(bank))
        self.askable = sum(map(in_words, self.items))
        self.explanation_calls = len(STYLES) * self.askable

    def method_choices(self) -> list[dict[str, Any]]:
        ticked = self["methods"].value() or []
        return [
            {"value": method, "name": name, "hint": METHOD_HINTS[method]}
            | {"ticked": method in ticked, "calls": CALLS_PER_ITEM[method] * self.askable}
            for method, name in METHOD_NAMES.items()
        ]

    def most_calls(self) -> int:
        further = sum(each["calls"] for each in self.method_choices() if each["ticked"])
        return int(self.askable + further + self.explanation_calls * bool(self["explain"].value()))

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("show") and data["show"] not in data.get("methods", METHODS):
            self.add_error("show", "Tick this method above, or choose another.")
        if self.errors:
            return
        self.wanted = Commission(**data | {key: data[key] or None for key in ("show", "name")})
        with problems_beside(self, "name"):
            model = find_provider(data["provider"]).model
            settle_name(
                self.bank, self.items, model=model, name=self.wanted.name, replace=data["replace"]
            )


class AdviceForm(forms.Form):
    """One item's advice."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    """Stands for what the editor began from."""
    ai_answer: forms.Field = TextField("Answer", help_text="Leave it empty to give no advice.")
    ai_confidence = forms.CharField(
        label="Confidence",
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Such as 85% or 0.85.",
    )

    def __init__(self, entry: Entry, sent: Any = None) -> None:
        self.entry, sure = entry, entry.confidence
        seen = sha256(to_json([entry.cells, entry.item.options]).encode()).hexdigest()
        self.overtaken = sent is not None and sent.get("seen") != seen
        if self.overtaken:  # they are told, and saving once more is their decision
            sent = sent.dict() | {"seen": seen}
        percent = "" if sure is None else f"{sure * 100:.6g}%"
        super().__init__(sent, initial=entry.cells | {"seen": seen, "ai_confidence": percent})
        if options := entry.item.options:
            self.fields["ai_answer"] = forms.ChoiceField(
                label="Answer",
                required=False,
                choices={"": "No advice", **{key: f"Option {key}" for key in options}},
                widget=widgets.UnfoldAdminSelectWidget,
            )
        for each in entry.explanations:
            self.fields[each.style.column] = TextField(str(each.style).capitalize())

    def explanation_fields(self) -> list[tuple[Explanation, forms.BoundField]]:
        return [(each, self[each.style.column]) for each in self.entry.explanations]

    def clean_ai_confidence(self) -> str:
        text = self.cleaned_data["ai_confidence"]
        if text and text == self.initial["ai_confidence"]:
            return self.entry.cells["ai_confidence"]  # with the digits that the field left out
        try:
            [value] = parse_probabilities(pd.Series([text], dtype="str"))
        except UserError:
            raise forms.ValidationError(
                "Give a percentage from 0% to 100%, with its sign, or a number from 0 to 1."
            ) from None
        return "" if pd.isna(value) else as_cell(value)

    def clean(self) -> None:
        if self.overtaken:
            self.add_error(
                None,
                "This advice changed while you were editing it. Check the present version, below. "
                "Saving again replaces it with what is in the form.",
            )
        if self.cleaned_data.get("ai_answer") and self.cleaned_data.get("ai_confidence") == "":
            self.add_error("ai_confidence", "Advice needs a confidence.")

    def cells(self) -> Cells:
        return {role: text for role, text in self.cleaned_data.items() if role != "seen"}
