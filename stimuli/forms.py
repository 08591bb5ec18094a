import shutil
import tempfile
from pathlib import Path
from typing import Any

from django import forms
from unfold import widgets

from core.access import Visitor, permitted
from relylab.errors import UserError
from relylab.tables import TABLE_ENDINGS
from stimuli.answers import AnswerStyle
from stimuli.banks import Imported, import_bank
from stimuli.common_form import CommonForm
from stimuli.models import LONGEST_NAME, Bank
from stimuli.reading import parse_scale

# Each label ends in the option by which the import's messages call it.
OVERRIDES = [
    "question",
    "options",
    "mapping",
    "answers_as",
    "confidence_scale",
    "no_answers",
    "sheet",
    "header_row",
    "encoding",
    "separator",
]


class ScaleField(forms.CharField):
    def clean(self, value: Any) -> tuple[int, int] | None:
        text = super().clean(value)
        try:
            return parse_scale(text) if text else None
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


class FileForm(forms.Form):
    file = forms.FileField(
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ",".join([*TABLE_ENDINGS, ".zip"])}),
        help_text="An Excel, CSV or JSON file. With images, audio or video, a zip of the table and "
        "those files.",
    )


class NameForm(forms.Form):
    name = forms.CharField(
        max_length=LONGEST_NAME,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="What your studies will call this bank.",
    )
    description = forms.CharField(
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 2}),
        help_text="Where the questions and the AI's advice come from.",
    )
    replace = forms.BooleanField(
        label="Replace the bank of this name, if there is one",
        required=False,
        widget=widgets.UnfoldBooleanWidget,
    )

    def __init__(self, *args: Any, by: Visitor, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.by, self.replaceable = by, permitted(by, "stimuli.change_bank", Bank.objects.all())
        if not (by.has_perm("stimuli.change_bank") or self.replaceable.exists()):
            del self.fields["replace"]

    def clean(self) -> None:
        name = self.cleaned_data.get("name")
        may_replace = self.replaceable.filter(name=name).exists()
        replacing = may_replace and self.cleaned_data.get("replace")
        if not replacing and Bank.objects.filter(name=name).exists():
            remedy = ", or tick the box to replace it" if may_replace else ""
            self.add_error("name", f"There is already a bank of this name. Choose another{remedy}.")


class BankUploadForm(CommonForm, NameForm, FileForm):
    """An import in one step, for whatever posts a file straight to the add route."""

    mapping = forms.CharField(
        label="Columns (--map)",
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 2}),
        help_text="One ROLE=COLUMN on each line, such as answer=Correct or ai_answer=AI says.",
    )
    answers_as = forms.TypedChoiceField(
        label="Answers are given as (--answers-as)",
        required=False,
        choices=[("", "Work it out from the file")]
        + [(style.value, f"{style.meaning.capitalize()} ({style})") for style in AnswerStyle],
        coerce=AnswerStyle,
        empty_value=None,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    confidence_scale = ScaleField(
        label="Confidence scale (--confidence-scale)",
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="The confidences that stand for 0% and 100%, such as 1-7.",
    )
    no_answers = forms.BooleanField(
        label="No right answers (--no-answers)",
        required=False,
        widget=widgets.UnfoldBooleanWidget,
        help_text="For items that an expert panel will label.",
    )
    sheet = forms.CharField(
        label="Sheet (--sheet)",
        required=False,
        empty_value=None,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="The name of the workbook's sheet to read.",
    )
    header_row = forms.IntegerField(
        label="Header row (--header-row)",
        required=False,
        min_value=1,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="The number of the row with the column names.",
    )
    encoding = forms.CharField(
        label="Encoding (--encoding)",
        required=False,
        empty_value=None,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Such as cp1252 or mac_roman.",
    )
    separator = forms.CharField(
        label="Separator (--separator)",
        required=False,
        empty_value=None,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="What separates the cells, such as ; or the word tab.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["question"].label = "Question for every item (--question)"
        self.fields["options"].label = "Options for every item (--option)"

    def basics(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in OVERRIDES]

    def overrides(self) -> list[forms.BoundField]:
        return [self[name] for name in OVERRIDES]

    def needs_overrides(self) -> bool:
        """Whether to unfold them: one is in use, or an error recommends one."""
        in_use = any(field.data for field in self.overrides())
        return in_use or any(" --" in str(line) for line in self.non_field_errors())

    def clean_mapping(self) -> dict[str, str]:
        mapping = {}
        for line in filter(str.strip, self.cleaned_data["mapping"].splitlines()):
            # People paste the whole of a message's --map "answer=Correct".
            pair = line.strip().removeprefix("--map").strip(' "')
            role, equals, column = pair.partition("=")
            if not (role and equals):
                raise forms.ValidationError(
                    f"'{line}' should be ROLE=COLUMN, such as answer=Correct."
                )
            mapping[role.strip()] = column.strip()
        return mapping

    def save(self) -> Imported | None:
        """The imported bank, or None with the file's problems added to the form's errors."""
        upload = self.cleaned_data["file"]
        # Alone in a folder, the table can't name any of the server's files as an image.
        with tempfile.TemporaryDirectory(prefix="relylab-") as folder:
            path = Path(folder, upload.name[-60:])
            with path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
            try:
                return import_bank(
                    path,
                    name=self.cleaned_data["name"],
                    description=self.cleaned_data["description"],
                    by=self.by,
                    **{name: self.cleaned_data[name] for name in OVERRIDES},
                )
            except UserError as error:
                self.add_error(None, forms.ValidationError(str(error).splitlines()))
                return None
