"""What a researcher sees in place of a page that isn't theirs."""

from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views import defaults

from core.access import MANAGE_TEAM, SEE_IDS, Refused
from core.teams import owners

NEEDED = {
    "experiments.change_study": "to be an editor of",
    "stimuli.change_bank": "to be an editor of",
    "experiments.change_questionnaire": "to be an editor of",
    "experiments.delete_questionnaire": "to be an owner of",
    "experiments.delete_study": "to be an owner of",
    "stimuli.delete_bank": "to be an owner of",
    MANAGE_TEAM: "to be an owner of",
    SEE_IDS: "the right to see recruiters' IDs in",
}


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not _in_workbench(request):
        return defaults.permission_denied(request, exception)
    context: dict[str, Any] = {"title": "You can't do that yet"}
    if isinstance(exception, Refused):
        subject = exception.subject
        context |= {
            "subject": subject,
            "noun": subject._meta.verbose_name,
            "needed": NEEDED.get(exception.permission, "to be in the team of"),
            "owners": owners(subject),
        }
    return _page(request, 403, context)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not _in_workbench(request):
        return defaults.page_not_found(request, exception)
    return _page(request, 404, {"title": "Page not found"})


def nothing_here(request: HttpRequest, rest: str) -> HttpResponse:
    raise Http404


def _in_workbench(request: HttpRequest) -> bool:
    # The path comes first, since participants' routes never read a session.
    return request.path.startswith(reverse("admin:index")) and admin.site.has_permission(request)


def _page(request: HttpRequest, status: int, context: dict[str, Any]) -> HttpResponse:
    context = admin.site.each_context(request) | context
    return render(request, f"admin/teams/{status}.html", context, status=status)
