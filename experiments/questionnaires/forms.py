import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django import forms
from unfold import widgets

from core.access import Visitor
from experiments.models import LONGEST_NAME, Study
from experiments.questionnaires.copying import rated_questions, save_from_study
from experiments.questionnaires.library import Stored, import_questionnaire
from relylab.errors import UserError
from relylab.tables import TABLE_ENDINGS
from stimuli.forms import BankUploadForm

OVERRIDES = ("mapping", "sheet", "header_row", "encoding", "separator")


def _lines(rows: int, help_text: str, **options: Any) -> forms.CharField:
    widget = widgets.UnfoldAdminTextareaWidget({"rows": rows})
    return forms.CharField(required=False, widget=widget, help_text=help_text, **options)


def _tick(label: str, **options: Any) -> forms.BooleanField:
    return forms.BooleanField(
        label=label, required=False, widget=widgets.UnfoldBooleanWidget, **options
    )


class CreditForm(forms.Form):
    source = _lines(2, "Who wrote it, and where it was published.")
    licence = _lines(2, "The terms on which you may use it. That is yours to find out.")


class StoreForm(CreditForm):
    name = forms.CharField(
        max_length=LONGEST_NAME,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="What the library calls it. Participants don't see this.",
    )
    replace = _tick("Replace the questionnaire of this name, if there is one")

    def __init__(self, *args: Any, by: Visitor) -> None:
        super().__init__(*args)
        self.by = by

    def attempt(self, store: Callable[[], Stored]) -> Stored | None:
        """None, with the problems among the form's errors, if it is refused."""
        try:
            return store()
        except UserError as error:
            self.add_error(None, forms.ValidationError(str(error).splitlines()))
            return None


class ImportForm(StoreForm):
    field_order = ["file", "name", "text", "labels", "score", "parts_only", "shuffle"]

    file = forms.FileField(
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ",".join(TABLE_ENDINGS)}),
        help_text="An Excel, CSV or JSON file, with a row for each statement.",
    )
    text = _lines(
        2, "Shown above the statements. Leave it empty if the file has them.", label="Instructions"
    )
    labels = _lines(5, "One on each line, lowest first. Leave it empty if the file has them.")
    score = forms.ChoiceField(
        choices=[("mean", "The mean"), ("sum", "The sum"), ("", "No score")],
        required=False,
        initial="mean",
        widget=widgets.UnfoldAdminSelectWidget,
    )
    parts_only = _tick("Score only the subscales, and not the whole")
    shuffle = _tick("Shuffle the statements for each participant")

    def __init__(self, *args: Any, by: Visitor) -> None:
        super().__init__(*args, by=by)
        for_banks = BankUploadForm(by=by).fields
        self.fields |= {name: for_banks[name] for name in OVERRIDES}
        self.fields["mapping"].help_text = "One ROLE=COLUMN on each line, such as text=Wording."

    clean_mapping = BankUploadForm.clean_mapping

    def clean_labels(self) -> list[str]:
        from experiments.questionnaires.cells import labels_in  # which brings pandas

        return labels_in(self.cleaned_data["labels"])

    def clean_score(self) -> str | None:
        return self.cleaned_data["score"] or None

    def basics(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in OVERRIDES]

    def overrides(self) -> list[forms.BoundField]:
        return [self[name] for name in OVERRIDES]

    needs_overrides = BankUploadForm.needs_overrides

    def save(self) -> Stored | None:
        how = dict(self.cleaned_data)
        upload, how["total"] = how.pop("file"), not how.pop("parts_only")
        with tempfile.TemporaryDirectory(prefix="relylab-") as folder:
            path = Path(folder, upload.name[-60:])
            with path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
            return self.attempt(lambda: import_questionnaire(path, by=self.by, **how))


class FromStudyForm(StoreForm):
    field_order = ["question", "name"]

    question = forms.ChoiceField(widget=widgets.UnfoldAdminSelectWidget)

    def __init__(self, data: Any, study: Study, *, by: Visitor) -> None:
        super().__init__(data, by=by)
        self.study = study
        self.rated = rated_questions(study)
        self.fields["question"].choices = [  # type: ignore[attr-defined]
            (name, f"{name}: {question.text[:60]}") for name, question in self.rated.items()
        ]

    def save(self) -> Stored | None:
        return self.attempt(lambda: save_from_study(self.study, by=self.by, **self.cleaned_data))
