"""Every form that checks a password or a code. Each does so inside `throttle.guess`."""

from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables
from unfold import forms as unfold
from unfold import widgets

from core.signin import limits, throttle, totp, two_factor


class PasswordForm(unfold.AuthenticationForm):  # type: ignore[misc]
    @sensitive_variables()
    def clean(self) -> dict[str, Any]:
        if not self.errors:
            name = self.cleaned_data["username"]
            with throttle.guess(name, limits.on_signing_in(self.request, name)):
                super().clean()
        return cast(dict[str, Any], self.cleaned_data)


class NewPasswordForm(unfold.AdminOwnPasswordChangeForm):  # type: ignore[misc]
    def clean_old_password(self) -> str:
        with throttle.guess(self.user.username, limits.on_own_pages(self.user)):
            return str(super().clean_old_password())


def _code_field(label: str, **attributes: Any) -> forms.CharField:
    attributes |= {"autocomplete": "one-time-code", "spellcheck": "false"}
    return forms.CharField(label=label, widget=widgets.UnfoldAdminTextInputWidget(attributes))


def _password_field(label: str) -> forms.CharField:
    widget = widgets.UnfoldAdminPasswordWidget({"autocomplete": "current-password"})
    return forms.CharField(label=label, strip=False, widget=widget)


class AccountForm(forms.Form):
    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user


class CodeForm(AccountForm):
    code = _code_field("Code", autofocus=True, autocapitalize="characters")

    def clean_code(self) -> None:
        with throttle.guess(self.user.username, limits.on_codes(self.user)):
            if not two_factor.spend(self.user, self.cleaned_data["code"]):
                raise forms.ValidationError("That code is wrong, or has been used already.")


class ProofForm(AccountForm):
    """Shows that it is the owner at the keyboard, and not someone who found them signed in."""

    proof = _password_field("Your password, or a code")

    @sensitive_variables()
    def clean_proof(self) -> None:
        proof = self.cleaned_data["proof"]
        with throttle.guess(self.user.username, limits.on_codes(self.user)):
            if not (two_factor.spend(self.user, proof) or self.user.check_password(proof)):
                raise forms.ValidationError("That is neither your password nor an unused code.")


class AppForm(AccountForm):
    """Shows that an app has the new key. Once valid, it has the code's `step`."""

    code = _code_field("The 6-digit code that the app shows", inputmode="numeric")

    def __init__(self, user: User, data: Any, key: bytes) -> None:
        super().__init__(user, data)
        self.key = key

    def clean(self) -> None:
        if not self.errors:
            with throttle.guess(self.user.username, limits.on_own_pages(self.user)):
                self.check()

    def check(self) -> None:
        step = totp.step_of(two_factor.plain(self.cleaned_data["code"]), self.key, timezone.now())
        if step is None:
            advice = "Type the newest one, and check that your phone sets its clock automatically."
            raise forms.ValidationError({"code": f"That isn't the code. {advice}"})
        self.step = step


class AppAndPasswordForm(AppForm):
    password = _password_field("Your password")
    field_order = ["password", "code"]  # a code doesn't last

    def check(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError({"password": "That isn't your password."})
        super().check()
