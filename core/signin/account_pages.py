"""An account's own pages, for its password and its second factor, and an administrator's reset."""

from typing import Any, cast

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse, reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters

from core import audit
from core.signin import browsers, setting_up, two_factor
from core.signin.forms import AppAndPasswordForm, NewPasswordForm, ProofForm
from core.signin.models import Authenticator
from relylab.errors import UserError


class NewPasswordPage(PasswordChangeView):
    form_class = NewPasswordForm
    success_url = reverse_lazy("admin:password_change_done")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | admin.site.each_context(self.request)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        audit.record(form.user, audit.SIGN_IN, form.user, "Changed their password.")
        return browsers.remember(response, form.user)


@sensitive_post_parameters()
def overview(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    authenticator = Authenticator.objects.filter(user=user).first()
    if authenticator is None:
        return _page(request, "overview", "Two-factor sign-in")
    doing = request.POST.get("do")
    allowed = ["renew"] if settings.REQUIRE_TWO_FACTOR else ["renew", "turn_off"]
    form = ProofForm(user, request.POST if doing in allowed else None)
    if form.is_valid():
        return _renew(request, user) if doing == "renew" else _turn_off(request, user)
    return _page(
        request,
        "overview",
        "Two-factor sign-in",
        authenticator=authenticator,
        form=form,
        left=two_factor.recovery_codes_left(user),
        key_lost=two_factor.key_of(user) is None,
    )


@sensitive_post_parameters()
def set_up(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = AppAndPasswordForm(user, request.POST or None, setting_up.proposed_key(request, user))
    if form.is_valid():
        codes = setting_up.finish(request, form)
        messages.success(request, "Two-factor sign-in is on. Your other browsers are signed out.")
        return _codes_page(request, codes)
    context = setting_up.page_context(request, form)
    return _page(request, "app", "Set up an app", replacing=two_factor.is_on(user), **context)


@permission_required("auth.change_user", raise_exception=True)
def reset(request: HttpRequest, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    if account == request.user:  # their own page asks for proof
        return redirect("admin:two_factor")
    if request.method == "POST":
        two_factor.reset(account, by=request.user)
        messages.success(request, f"{account} can now sign in with their password.")
        return redirect("admin:auth_user_change", pk)
    return _page(request, "reset", "Reset two-factor sign-in", account=account)


def _renew(request: HttpRequest, user: User) -> HttpResponse:
    try:
        return _codes_page(request, two_factor.renew_recovery_codes(user))
    except UserError as error:
        messages.error(request, str(error))
        return redirect("admin:two_factor")


def _turn_off(request: HttpRequest, user: User) -> HttpResponse:
    two_factor.turn_off(user, by=user, session=request.session.session_key)
    messages.success(request, "Two-factor sign-in is off. You can remove relylab from your app.")
    return redirect("admin:two_factor")


def _codes_page(request: HttpRequest, codes: list[str]) -> HttpResponse:
    then = reverse("admin:two_factor")
    return _page(request, "codes", "Save your recovery codes", codes=codes, then=then)


def _page(request: HttpRequest, name: str, title: str, **context: Any) -> HttpResponse:
    context |= {"title": title, "required": settings.REQUIRE_TWO_FACTOR}
    context = admin.site.each_context(request) | context
    return TemplateResponse(request, f"admin/signin/{name}.html", context)
