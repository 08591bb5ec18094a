import secrets
from decimal import Decimal
from typing import Any

from django import forms
from unfold import widgets

from experiments.money import major
from participants.pay import comparing
from participants.pay.amounts import read_amount
from participants.pay.models import Account, Payout
from participants.pay.review import Way
from relylab.errors import UserError

CURRENCY = r"^[A-Za-z]{3}\Z"


class Form(forms.Form):
    def amount(self, name: str, currency: str | None, *, signed: bool = False) -> int | None:
        """A field in minor units, for `clean`. None if it is empty or wrong."""
        if not currency or not (text := self.cleaned_data.get(name)):
            return None
        try:
            amount = read_amount(text, currency)
        except UserError as error:
            self.add_error(name, error.message)
            return None
        if amount < 0 and not signed:
            self.add_error(name, "It can't be less than nothing.")
        return amount


class CurrencyField(forms.RegexField):
    def __init__(self, **options: Any) -> None:
        invalid = {"invalid": "Give a code such as USD, GBP or EUR."}
        widget = widgets.UnfoldAdminTextInputWidget
        super().__init__(CURRENCY, strip=True, error_messages=invalid, widget=widget, **options)

    def clean(self, value: Any) -> str:
        return str(super().clean(value)).upper()


def _text(label: str, help_text: str = "", **options: Any) -> forms.CharField:
    widget = widgets.UnfoldAdminTextInputWidget
    return forms.CharField(label=label, help_text=help_text, widget=widget, **options)


def _reason(label: str = "Reason") -> forms.CharField:
    return _text(label, "It is kept in the record, where only owners see it.", max_length=500)


class CapsForm(Form):
    def __init__(self, account: Account, currencies: list[str], data: Any = None) -> None:
        super().__init__(data)
        for currency in currencies:
            cap = account.caps.get(currency)
            shown = None if cap is None else str(major(cap, currency))
            self.fields[currency] = _text(f"Cap in {currency}", required=False, initial=shown)

    def clean(self) -> dict[str, Any]:
        return {currency: self.amount(currency, currency) for currency in self.fields}


class BasePayForm(Form):
    base_pay = _text("For each who finishes")
    currency = CurrencyField()

    def clean(self) -> dict[str, Any]:
        currency = self.cleaned_data.get("currency")
        return {"amount": self.amount("base_pay", currency), "currency": currency}


class AdjustmentForm(Form):
    size = _text("Amount", "With a minus sign, it comes out of what is still owed.")
    currency = CurrencyField()
    reason = _reason()
    key = forms.RegexField(
        r"^\w{32}\Z", widget=forms.HiddenInput, initial=lambda: secrets.token_hex(16)
    )

    def clean(self) -> dict[str, Any]:
        amount = self.amount("size", self.cleaned_data.get("currency"), signed=True)
        self.cleaned_data.pop("size", None)
        return self.cleaned_data | {"amount": amount}


class WriteOffForm(Form):
    reason = _reason()


class RateForm(Form):
    rate = forms.DecimalField(
        min_value=Decimal("0.000001"),
        max_digits=12,
        decimal_places=6,
        widget=widgets.UnfoldAdminTextInputWidget,
    )


class VerdictForm(Form):
    reason = _reason("How do you know?")
    understood = forms.BooleanField(
        required=False,
        label="I understand that if I am wrong about “not paid”, they may be paid twice",
        widget=widgets.UnfoldBooleanWidget,
    )


class WayForm(Form):
    route = forms.ChoiceField(choices=Payout.Route)
    recruiter = forms.SlugField(max_length=20)
    currency = CurrencyField()
    on_approval = forms.BooleanField(required=False)

    def way(self) -> Way | None:
        return Way(**self.cleaned_data) if self.is_valid() else None


class ListForm(Form):
    ids = forms.CharField(
        label="Their IDs, one to a line",
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 5}),
    )
    file = forms.FileField(label="Or a file from the recruiter", required=False)

    def clean(self) -> dict[str, Any]:
        file = self.cleaned_data.get("file")
        try:
            if file and file.size > comparing.LARGEST_LIST:
                raise UserError("That is more than 5 MB. Paste just the column of IDs.")
            if file:
                return {"ids": comparing.ids_in_file(file.name, file.read())}
            return {"ids": comparing.read_ids(self.cleaned_data.get("ids", ""))}
        except UserError as error:
            raise forms.ValidationError({"file" if file else "ids": error.message}) from None
