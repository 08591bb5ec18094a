"""What to fit a population to, and which of a table's columns are which."""

from pathlib import Path
from typing import Any, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Exists, OuterRef
from unfold import widgets

from core.access import Visitor, permitted
from experiments.models import Study
from participants.models import Run, Source
from relylab.errors import UserError
from relylab.notes import without_options
from relylab.tables import TABLE_ENDINGS, Table, match_roles, read_table
from relylab.tables.limits import MEGABYTE

SEE_RUNS = "participants.view_run"
LARGEST_TABLE = 50 * MEGABYTE  # its columns are checked while the researcher waits

USUAL_ROLES = {
    "participant": "Participant",
    "condition": "Condition",
    "item": "Item",
    "truth": "Right answer",
    "initial": "Answer before advice",
    "initial_confidence": "Confidence in that answer",
    "advice": "The AI's answer",
    "advice_confidence": "The AI's confidence",
    "final": "Answer after advice",
}
FURTHER_ROLES = {
    "trial": "Trial number",
    "advice_shown": "Whether the advice was shown",
    "judged_right": "Whether the AI was judged right",
    "rt_ms": "Response time, in milliseconds",
    "status": "Whether the run was completed",
    "practice": "Marks practice trials",
    "attention": "Marks attention checks",
}
ROLES = USUAL_ROLES | FURTHER_ROLES


class PilotForm(forms.Form):
    pilot = forms.ChoiceField(label="Study", widget=widgets.UnfoldAdminSelectWidget)

    def __init__(self, data: Any, *, study: Study, by: Visitor) -> None:
        super().__init__(data, initial={"pilot": study.slug})
        live = Run.objects.filter(study=OuterRef("pk"), source=Source.LIVE)
        pilots = permitted(by, SEE_RUNS, Study.objects.filter(Exists(live)).order_by("-pk"))
        self.pilots = {
            slug: f"{title} ({'this study' if slug == study.slug else slug})"
            for slug, title in pilots.values_list("slug", "title")
        }
        _offer(self.fields["pilot"], self.pilots)


class TableForm(forms.Form):
    file = forms.FileField(
        label="Table",
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ",".join([*TABLE_ENDINGS, ".zip"])}),
        help_text=f"An Excel, CSV, JSON or Parquet file of up to {LARGEST_TABLE // MEGABYTE} MB.",
    )

    def clean_file(self) -> "UploadedFile[bytes]":
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > LARGEST_TABLE:
            raise forms.ValidationError(
                f"It is over {LARGEST_TABLE // MEGABYTE} MB. Keep some of its participants, or fit "
                "it with the command “relylab fit population”."
            )
        return file


class ColumnsForm(forms.Form):
    """It raises `UserError` if the file holds no table."""

    answers = forms.ChoiceField(
        label="The answers are",
        choices={"": "Choices or labels", "estimates": "Numeric estimates"},
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    confidence = forms.ChoiceField(
        label="People's confidence is",
        choices={"": "A probability or a percentage", "ordinal": "A rating, such as 1 to 7"},
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    missing = forms.CharField(
        label="What stands for no value",
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget({"placeholder": "such as -99"}),
    )

    def __init__(self, data: Any, *, path: Path) -> None:
        self.path, table = path, read_table(path)
        super().__init__(data, initial=_likely(table))
        self.rows, first = len(table.frame), table.frame.iloc[0]
        columns = {"": "None"} | {
            name: f"{name} ({str(first[name])[:20] or 'empty'}, …)" for name in table.columns
        }
        for role, label in ROLES.items():
            self.fields[role] = forms.ChoiceField(
                label=label, choices=columns, required=False, widget=widgets.UnfoldAdminSelectWidget
            )

    @property
    def usual(self) -> list[forms.BoundField]:
        return [self[name] for name in (*USUAL_ROLES, "answers", "confidence")]

    @property
    def further(self) -> list[forms.BoundField]:
        return [self[name] for name in (*FURTHER_ROLES, "missing")]

    @property
    def options(self) -> dict[str, Any]:
        """Those of `read_trials`."""
        given = self.cleaned_data
        return {
            "map": {role: given[role] for role in ROLES},
            "estimates": given["answers"] == "estimates" or None,
            "confidence_scale": given["confidence"] or None,
            "missing": given["missing"] or None,
        }

    def clean(self) -> None:
        from relylab.fits.population.rows import Rows
        from relylab.trials import ReadOptions
        from relylab.trials.needs import as_ranked_trials

        if self.errors:
            return
        if not self.cleaned_data["participant"]:
            self.add_error("participant", "Choose the column that says whose trial each row is.")
            return
        try:
            Rows.of(as_ranked_trials(self.path, cast(ReadOptions, self.options)))
        except UserError as error:
            problems = [each for each in error.problems[:5] if not each.startswith("--")]
            raise forms.ValidationError([without_options(error.message), *problems]) from None


def _likely(table: Table) -> dict[str, str]:
    from relylab.trials import likely
    from relylab.trials.roles import ALIASES
    from relylab.trials.roles import ROLES as EVERY_ROLE

    try:
        named = match_roles(table.columns, {role: ALIASES.get(role, []) for role in EVERY_ROLE})
    except UserError:  # two columns are alike, and the researcher can pick between them
        named = {}
    lacking = [role for role in USUAL_ROLES if role not in named]
    return named | likely.guesses(table.frame, lacking, named.values())


def _offer(field: forms.Field, choices: dict[str, str]) -> None:
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices
