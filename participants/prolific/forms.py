import re
from decimal import Decimal
from typing import Any

from django import forms
from unfold import widgets

from participants.prolific.drafts import Terms

AN_ID = r"^[-\w]{1,100}\Z"
AMOUNTS = ("reward", "screen_out_reward")


def _text(label: str, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, widget=widgets.UnfoldAdminTextInputWidget, **options)


def _secret(label: str, **options: Any) -> forms.CharField:
    widget = widgets.UnfoldAdminPasswordWidget({"autocomplete": "off"})
    return forms.CharField(label=label, max_length=500, widget=widget, **options)


def _count(label: str, most: int, **options: Any) -> forms.IntegerField:
    widget = widgets.UnfoldAdminIntegerFieldWidget
    return forms.IntegerField(label=label, min_value=1, max_value=most, widget=widget, **options)


def _amount(label: str, **options: Any) -> forms.DecimalField:
    return forms.DecimalField(
        label=label,
        min_value=Decimal("0.01"),
        max_value=1000,
        decimal_places=2,
        widget=widgets.UnfoldAdminDecimalFieldWidget,
        **options,
    )


def _currency() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[("", "Choose one"), ("GBP", "Pounds (£)"), ("USD", "US dollars ($)")],
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="That of your workspace on Prolific.",
    )


def _id_in(typed: str) -> str:
    """An ID, or the last one in an address that was copied from the browser."""
    if found := re.findall(r"\b[0-9a-f]{24}\b", typed):
        return str(found[-1])
    if typed and not re.match(AN_ID, typed, re.ASCII):
        raise forms.ValidationError("Paste the address of its page on Prolific, or its ID.")
    return typed


class TokenForm(forms.Form):
    token = _secret("API token", help_text="Make one on Prolific, under API tokens.")


class AttachForm(forms.Form):
    address = _text("The study on Prolific", help_text="The address of its page there, or its ID.")
    currency = _currency()

    def clean_address(self) -> str:
        return _id_in(self.cleaned_data["address"])


class DraftForm(forms.Form):
    name = _text("Title", max_length=200)
    description = forms.CharField(
        max_length=10_000,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 4}),
        help_text="What people read before they choose to take part.",
    )
    places = _count("Places", 100_000, help_text="How many people Prolific sends.")
    minutes = _count("Minutes", 600, help_text="The Launch tab has an estimate.")
    currency = _currency()
    reward = _amount("Reward", help_text="For each person, such as 1.50.")
    project = _text(
        "Project",
        required=False,
        help_text="The address of its page on Prolific, or its ID. Without it, Prolific chooses.",
    )
    screen_out_reward = _amount(
        "Pay for those screened out",
        required=False,
        help_text="Only some workspaces can. Without it, they are asked to return the study.",
    )
    screen_out_slots = _count(
        "For at most this many people",
        100_000,
        required=False,
        help_text="Prolific pauses the study when these run out.",
    )
    anyway = forms.BooleanField(
        label="Create the draft all the same", required=False, widget=widgets.UnfoldBooleanWidget
    )

    @staticmethod
    def initial_from(terms: dict[str, Any]) -> dict[str, Any]:
        return terms | {name: Decimal(terms[name]).scaleb(-2) for name in AMOUNTS if terms[name]}

    def clean_project(self) -> str:
        return _id_in(self.cleaned_data["project"])

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        paid, slots = given["screen_out_reward"], given["screen_out_slots"]
        if paid and paid >= given["reward"]:
            self.add_error("screen_out_reward", "This must be less than the reward.")
        elif paid and not slots:
            self.add_error("screen_out_slots", "Say how many people may be paid this.")
        elif slots and not paid:
            self.add_error("screen_out_reward", "Say what each of them is paid.")

    def terms(self) -> Terms:
        given = self.cleaned_data
        return Terms(**given | {name: int(given[name] * 100) for name in AMOUNTS if given[name]})


class WebhookForm(forms.Form):
    workspace = _text("Workspace", help_text="The address of its page on Prolific, or its ID.")
    secret = _secret(
        "The workspace's webhook secret",
        required=False,
        help_text="Leave this empty unless you are asked for it.",
    )

    def clean_workspace(self) -> str:
        return _id_in(self.cleaned_data["workspace"])
