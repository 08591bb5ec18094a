from django import forms
from unfold import widgets

from participants.recruiters import sona
from participants.recruiters.lab import MOST_TICKETS
from relylab.errors import UserError

VERBATIM = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}


class SignedLinksForm(forms.Form):
    workspace = forms.RegexField(
        r"\A[\w-]{1,100}\Z",
        label="Prolific workspace ID",
        help_text="Leave it empty to let in links that aren't signed.",
        required=False,
        strip=True,
        widget=widgets.UnfoldAdminTextInputWidget(VERBATIM),
        error_messages={"invalid": "Give the ID alone, which is a row of letters and digits."},
    )


class SonaForm(forms.Form):
    address = forms.CharField(
        label="Server-side completion URL",
        help_text="It holds a token, so it is stored encrypted and never shown again.",
        max_length=1000,
        widget=widgets.UnfoldAdminPasswordWidget(VERBATIM),
    )

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        try:
            sona.split_completion_url(address)
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return address


class TicketsForm(forms.Form):
    count = forms.IntegerField(
        label="How many links",
        initial=20,
        min_value=1,
        max_value=MOST_TICKETS,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )
