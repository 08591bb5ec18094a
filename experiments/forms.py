from typing import Any

from django import forms
from unfold import widgets

from experiments.models import Study
from experiments.presets import presets
from experiments.studies import TYPED_IN_ADMIN, Loaded, load_study, new_study
from experiments.studyfile.reader import read_study
from relylab.errors import UserError
from stimuli.banks import STARTER_BANKS, bank_names


class StudyForm(forms.Form):
    def save(self) -> Loaded | None:
        """The study, or None with its problems added to the form's errors."""
        try:
            return self.load()
        except UserError as error:
            self.add_error(None, forms.ValidationError(str(error).splitlines()))
            return None

    def load(self) -> Loaded:
        raise NotImplementedError


def _banks() -> list[tuple[str, str]]:
    names = dict.fromkeys([*bank_names(), *STARTER_BANKS])
    return [("", "The preset's own, model-written or generated"), *zip(names, names, strict=True)]


class NewStudyForm(StudyForm):
    preset = forms.ChoiceField(
        label="Start from",
        choices=lambda: [(each.name, f"{each.name}: {each.description}") for each in presets()],
        initial="judge-advisor",
        widget=widgets.UnfoldAdminRadioSelectWidget,
    )
    slug = forms.CharField(
        label="Short name",
        max_length=50,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="It goes in the link that participants see. Use a-z, 0-9 and -.",
    )
    bank = forms.ChoiceField(
        label="Questions", choices=_banks, required=False, widget=widgets.UnfoldAdminSelectWidget
    )

    def load(self) -> Loaded:
        chosen = self.cleaned_data
        return new_study(chosen["preset"], slug=chosen["slug"], bank=chosen["bank"] or None)


class EditStudyForm(StudyForm):
    text = forms.CharField(
        label="Study file",
        strip=False,
        widget=widgets.UnfoldAdminTextareaWidget(
            {"rows": 32, "spellcheck": "false", "wrap": "off"}
        ),
    )

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, initial={"text": study.text})
        self.study = study

    def load(self) -> Loaded:
        text, slug = self.cleaned_data["text"].replace("\r\n", "\n"), self.study.slug
        if read_study(text, TYPED_IN_ADMIN).design.slug != slug:
            raise UserError(f"The slug is in the study's link, so it must stay '{slug}'.")
        return load_study(text, TYPED_IN_ADMIN)
