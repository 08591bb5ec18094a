"""The pages on the way in: the password, and then a code or setting up an app."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from core.signin import browsers, setting_up, steps, two_factor
from core.signin.forms import AppForm, CodeForm, PasswordForm

FEW_RECOVERY_CODES = 3


class PasswordPage(LoginView):
    form_class = PasswordForm
    template_name = "admin/login.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if admin.site.has_permission(request):
            return redirect("admin:index")
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        own = {
            "title": "Log in",
            "app_path": self.request.get_full_path(),
            "username": self.request.user.get_username(),
        }
        return super().get_context_data(**kwargs) | admin.site.each_context(self.request) | own

    def form_valid(self, form: Any) -> HttpResponse:
        return steps.after_password(self.request, form.get_user(), self.get_success_url())


@never_cache
@sensitive_post_parameters()
def code(request: HttpRequest) -> HttpResponse:
    user, then = steps.halfway_user(request), steps.destination(request)
    if user is None:
        return _start_again(request)
    if not two_factor.is_on(user):
        return steps.go_to("admin:login_set_up", then)
    form = CodeForm(user, request.POST or None)
    key_lost = two_factor.key_of(user) is None
    if not form.is_valid():
        return _page(request, "code", "Enter your code", form=form, key_lost=key_lost)

    menu = "under Two-factor sign-in, in your account's menu"
    if key_lost:
        messages.warning(request, f"Your authenticator app needs setting up again, {menu}.")
    elif (left := two_factor.recovery_codes_left(user)) <= FEW_RECOVERY_CODES:
        few = f"{left} recovery code{pluralize(left)}"
        messages.warning(request, f"You have {few} left. Make new ones {menu}.")
    return browsers.remember(HttpResponseRedirect(then), steps.let_in(request, user))


@never_cache
@sensitive_post_parameters()
def set_up(request: HttpRequest) -> HttpResponse:
    """For someone without an app, on a site that requires one."""
    user, then = steps.halfway_user(request), steps.destination(request)
    if user is None or not settings.REQUIRE_TWO_FACTOR:
        return _start_again(request)
    form = AppForm(user, request.POST or None, setting_up.proposed_key(request, user))
    confirmed = not two_factor.is_on(user) and form.is_valid()
    with two_factor.held(user) as on:
        if on:  # the password alone must never replace an app
            return steps.go_to("admin:login_code", then)
        codes = setting_up.finish(request, form) if confirmed else None
    if codes is None:
        context = setting_up.page_context(request, form)
        return _page(request, "first_app", "Set up two-factor sign-in", **context)
    page = _page(request, "first_codes", "Save your recovery codes", codes=codes, then=then)
    return browsers.remember(page, steps.let_in(request, user))


def _start_again(request: HttpRequest) -> HttpResponse:
    if steps.HALFWAY in request.session:
        del request.session[steps.HALFWAY]
        messages.info(request, "That sign-in has lapsed. Please give your password again.")
    return steps.go_to("admin:login", steps.destination(request))


def _page(request: HttpRequest, name: str, title: str, **context: Any) -> HttpResponse:
    context = admin.site.each_context(request) | context | {"title": title}
    return TemplateResponse(request, f"admin/signin/{name}.html", context)
