"""The admin's form for measuring certainty distortion."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from unfold import widgets

from core.access import Visitor
from relylab.errors import UserError
from relylab.notes import without_options
from relylab.tables import TABLE_ENDINGS
from stimuli.banks import bank_items, bank_names
from stimuli.llm.distortion.plan import MOST_ROUNDS, TASKS, Plan
from stimuli.llm.distortion.texts import Texts, bank_texts, plain_texts, read_texts, shipped_texts
from stimuli.llm.forms import ModelChoiceForm
from stimuli.llm.providers import provider_names
from stimuli.models import LONGEST_NAME

TASK_LABELS = {task: task.capitalize() for task in TASKS} | {"news": "Write up as news"}


class DistortionForm(ModelChoiceForm):
    typed = forms.CharField(
        label="Paste them",
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 5}),
        help_text="One on each line, or longer ones with an empty line between them.",
    )
    file = forms.FileField(
        label="Or upload a file",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ",".join([*TABLE_ENDINGS, ".txt"])}),
        help_text="A table with a column called text, or a .txt file.",
    )
    bank = forms.ChoiceField(
        label="Or take a bank", required=False, widget=widgets.UnfoldAdminSelectWidget
    )
    column = forms.CharField(
        label="The bank's column",
        required=False,
        initial="question",
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Such as question or explanation.",
    )
    tasks = forms.MultipleChoiceField(
        label="How to rewrite",
        choices=TASK_LABELS.items(),
        initial=Plan().tasks,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )
    rounds = forms.IntegerField(
        min_value=1,
        max_value=MOST_ROUNDS,
        initial=1,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="Each round rewrites the last one's text.",
    )
    protection = forms.ChoiceField(
        label="Protective prompt",
        choices=[("without", "Without it"), ("with", "With it"), ("both", "Both, to compare")],
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="It tells the model to keep each text's certainty.",
    )
    judge = forms.ChoiceField(
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="Best from another family of models. It gets a budget of the same size.",
    )

    def __init__(self, *args: Any, by: Visitor, like: dict[str, Any] | None = None) -> None:
        """`like` is an earlier job's arguments, whose settings and texts it starts from."""
        initial = like and like["plan"] | {
            key: like[key] for key in ("provider", "judge", "budget")
        }
        super().__init__(*args, initial=initial)
        self.earlier = like["texts"] if like else None
        for name, nothing, names in [
            ("bank", "None", bank_names(by)),
            ("judge", "The same model", provider_names()),
        ]:
            self.fields[name].choices = {"": nothing} | {each: each for each in names}  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.texts = self._texts()
        except UserError as error:
            raise forms.ValidationError(without_options(str(error))) from None

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of the job, but for who asks."""
        given = self.cleaned_data
        return {name: given[name] for name in ("provider", "budget", "afresh")} | {
            "judge": given["judge"] or given["provider"],
            "plan": {name: given[name] for name in ("tasks", "rounds", "protection")},
            "texts": asdict(self.texts),
        }

    def _texts(self) -> Texts:
        typed, file, bank = (self.cleaned_data[name] for name in ("typed", "file", "bank"))
        if sum(map(bool, (typed, file, bank))) > 1:
            raise UserError("Give the texts in one way: pasted, as a file, or as a bank.")
        if bank:
            return bank_texts(bank, bank_items(bank), self.cleaned_data["column"] or "question")
        if file:
            return _read_upload(file)
        if typed:
            return plain_texts("the pasted texts", typed)
        return Texts(**self.earlier) if self.earlier else shipped_texts()


class SaveForm(forms.Form):
    name = forms.CharField(
        label="Name of the new bank",
        max_length=LONGEST_NAME,
        widget=widgets.UnfoldAdminTextInputWidget,
    )


def _read_upload(file: "UploadedFile[bytes]") -> Texts:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, str(file.name)[-60:])
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        return read_texts(path)
