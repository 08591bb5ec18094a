import shutil
import tempfile
from pathlib import Path
from typing import Any

from django import forms
from unfold import widgets

from relylab.errors import UserError
from relylab.tables import TABLE_ENDINGS
from stimuli.answers import AnswerStyle
from stimuli.banks import Imported, import_bank
from stimuli.models import LONGEST_NAME, Bank


class BankUploadForm(forms.Form):
    file = forms.FileField(
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ",".join([*TABLE_ENDINGS, ".zip"])}),
        help_text="An Excel, CSV or JSON file. With images, a zip of the table and the images.",
    )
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
    answers_as = forms.TypedChoiceField(
        label="Answers are given as",
        required=False,
        choices=[("", "Work it out from the file")]
        + [(style.value, style.meaning.capitalize()) for style in AnswerStyle],
        coerce=AnswerStyle,
        empty_value=None,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    replace = forms.BooleanField(
        label="Replace the bank of this name, if there is one",
        required=False,
        widget=widgets.UnfoldBooleanWidget,
    )

    def __init__(self, *args: Any, may_replace: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not may_replace:
            del self.fields["replace"]

    def clean(self) -> None:
        name = self.cleaned_data.get("name")
        if not self.cleaned_data.get("replace") and Bank.objects.filter(name=name).exists():
            remedy = ", or tick the box to replace it" if "replace" in self.fields else ""
            self.add_error("name", f"There is already a bank of this name. Choose another{remedy}.")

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
                    answers_as=self.cleaned_data["answers_as"],
                )
            except UserError as error:
                self.add_error(None, forms.ValidationError(str(error).splitlines()))
                return None
