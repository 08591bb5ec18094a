"""The Team page of a study, a bank or a questionnaire. Its caller checks who may view it."""

from collections.abc import Callable
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from unfold import widgets

from core import invitations, teams
from core.access import MANAGE_TEAM, may, memberships, require
from core.addresses import absolute
from core.models import Role, Shared, subject_name
from relylab.errors import UserError

Render = Callable[..., HttpResponse]
"""Takes the request, a template, the subject and the template's context."""

MEANINGS = {
    "study": {
        Role.VIEWER: "Previews the study, and reads and exports its results.",
        Role.EDITOR: "Also edits, opens and closes it, and excludes runs.",
        Role.OWNER: "Also decides who is in the team, and can delete an unused draft.",
    },
    "bank": {
        Role.VIEWER: "Reads the items, and uses the bank in studies.",
        Role.EDITOR: "Also edits items and replaces the bank.",
        Role.OWNER: "Also decides who is in the team, and can delete the bank.",
    },
    "questionnaire": {
        Role.VIEWER: "Reads it, and copies it into studies.",
        Role.EDITOR: "Also replaces it, and edits its source and licence.",
        Role.OWNER: "Also decides who is in the team, and can delete it.",
    },
}


class PlaceForm(forms.Form):
    role = forms.ChoiceField(choices=Role, widget=widgets.UnfoldAdminSelectWidget)
    sees_ids = forms.BooleanField(required=False, widget=widgets.UnfoldBooleanWidget)

    def __init__(self, subject: Shared, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        if subject._meta.model_name != "study":
            del self.fields["sees_ids"]


class InviteForm(PlaceForm):
    note = forms.CharField(
        label="Who is it for?",
        required=False,
        max_length=100,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Optional. It helps you tell your links apart, and the team's history shows it.",
    )


class AddForm(PlaceForm):
    """Only for administrators, since it lists every account."""

    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True, is_staff=True).order_by("username"),
        label="Researcher",
        empty_label="Choose one",
        widget=widgets.UnfoldAdminSelectWidget,
    )


def team_page(request: HttpRequest, subject: Shared, render: Render) -> HttpResponse:
    user, doing = cast(User, request.user), request.POST.get("do")
    is_administrator, may_manage = user.has_perm(MANAGE_TEAM), may(user, MANAGE_TEAM, subject)
    if request.method == "POST" and doing != "leave":
        require(user, MANAGE_TEAM, subject)

    def form(kind: type[PlaceForm], name: str) -> PlaceForm:
        return kind(subject, request.POST if doing == name else None, auto_id=f"{name}_%s")

    inviting, link = form(InviteForm, "invite"), None
    adding = form(AddForm, "add") if is_administrator else None
    try:
        if inviting.is_valid():
            link = _link(request, invitations.invite(subject, **inviting.cleaned_data, by=user))
            inviting = InviteForm(subject, auto_id="invite_%s")
        elif adding and adding.is_valid():
            teams.set_member(subject, **adding.cleaned_data, by=user)
            return _done(request, subject, f"{adding.cleaned_data['user']} is in the team.")
        elif doing in ("save", "remove", "leave", "revoke"):
            return _done(request, subject, _change(request, subject, doing))
    except UserError as error:
        messages.error(request, error.message)
        return redirect(request.path)

    members = [
        (each, PlaceForm(subject, initial=vars(each), auto_id=f"member{each.pk}_%s"))
        for each in teams.members(subject)
    ]
    noun = str(subject._meta.verbose_name)
    return render(
        request,
        "admin/teams/team.html",
        subject,
        title="Team",
        noun=noun,
        is_public=subject.is_public,
        meanings=MEANINGS[noun].items(),
        members=members,
        has_owner=any(each.role == Role.OWNER for each, _ in members),
        may_manage=may_manage,
        inviting=inviting,
        adding=adding,
        link=link,
        days=invitations.LASTS.days,
        pending=invitations.pending(subject) if may_manage else [],
    )


def _change(request: HttpRequest, subject: Shared, doing: str) -> str:
    """Make the change, and say what it was."""
    user = cast(User, request.user)
    if doing == "leave":
        teams.remove_member(subject, user, by=user)
        return "You have left the team."
    if doing == "revoke":
        invitations.revoke(_posted(request, invitations.pending(subject)), by=user)
        return "That link no longer works."
    member = _posted(request, teams.members(subject)).user
    member = user if member == user else member  # so that this request sees its own change
    if doing == "remove":
        teams.remove_member(subject, member, by=user)
        return f"{member} is no longer in the team."
    if not (form := PlaceForm(subject, request.POST)).is_valid():
        raise UserError("Choose a role.")
    teams.set_member(subject, member, **form.cleaned_data, by=user)
    return f"Saved the place of {member} in the team."


def _posted(request: HttpRequest, rows: QuerySet[Any]) -> Any:
    for row in rows:
        if str(row.pk) == request.POST.get("which"):
            return row
    raise UserError("That has changed since you opened this page. Here is the team as it is now.")


def _done(request: HttpRequest, subject: Shared, message: str) -> HttpResponse:
    messages.success(request, message)
    user = request.user
    stays = subject_name(subject) in memberships(user) or user.has_perm(MANAGE_TEAM)
    return redirect(request.path if stays else "admin:index")


def _link(request: HttpRequest, key: str) -> str:
    return absolute(request, reverse("join", args=[key]))
