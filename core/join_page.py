"""Where an invitation's link leads: sign in or make an account, and join the team."""

from typing import Any, cast

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from unfold import widgets

from core.accounts import make_researcher
from core.invitations import Lapsed, accept, find_invitation
from core.models import Invitation
from core.signin import steps, two_factor
from core.signin.forms import PasswordForm
from core.teams import describe


class SignUpForm(UserCreationForm[User]):
    def __init__(self, data: Any) -> None:
        super().__init__(data, auto_id="new_%s")
        hints = {
            "username": ("Choose a username", "Letters, digits and @ . + - _, with no spaces."),
            "password1": ("Choose a password", "At least 8 characters, and not a common one."),
            "password2": ("Type the password again", ""),
        }
        for name, field in self.fields.items():
            field.label, field.help_text = hints[name]
            field.widget.attrs["class"] = " ".join(widgets.INPUT_CLASSES)


@never_cache
@sensitive_post_parameters()
def join(request: HttpRequest, key: str) -> HttpResponse:
    try:
        return _join(request, find_invitation(key))
    except Lapsed as error:
        return _page(request, status=404, title="This link doesn't work", error=error)


def _join(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    doing, signed_in = request.POST.get("do"), admin.site.has_permission(request)
    signing_up = SignUpForm(request.POST if doing == "sign_up" else None)
    signing_in = PasswordForm(request, request.POST if doing == "sign_in" else None)
    for form in (signing_up, signing_in):
        form.fields["username"].widget.attrs.pop("autofocus", None)

    if signing_up.is_valid():
        with transaction.atomic():  # no account comes of a link that has just been used
            user = signing_up.save()
            make_researcher(user)
            gained = accept(invitation, user)
    elif signing_in.is_valid():
        user = signing_in.get_user()
        if settings.REQUIRE_TWO_FACTOR or two_factor.is_on(user):
            return steps.after_password(request, user, request.path)  # they join once they are in
        gained = accept(invitation, user)
    elif doing == "join" and signed_in:
        user = cast(User, request.user)
        gained = accept(invitation, user)
    else:
        subject = invitation.find_subject()
        return _page(
            request,
            title="You are invited",
            inviter=invitation.inviter,
            place=describe(invitation),
            noun=subject._meta.verbose_name,
            subject=subject,
            signed_in=signed_in,
            signing_up=signing_up,
            signing_in=signing_in,
        )

    kept = "You are in this team already, so the link still works for someone else."
    messages.success(request, "You have joined the team." if gained else kept)
    subject = invitation.find_subject()
    then = reverse(admin_urlname(subject._meta, "change"), args=[subject.pk])  # type: ignore[arg-type]
    return redirect(then) if doing == "join" else steps.after_password(request, user, then)


def _page(request: HttpRequest, status: int = 200, **context: Any) -> HttpResponse:
    context = admin.site.each_context(request) | context
    return TemplateResponse(request, "admin/teams/join.html", context, status=status)
