"""A study's pages in the admin. Later apps add theirs here, so this app need not know them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from experiments.models import Study

StudyView = Callable[[HttpRequest, Study], HttpResponseBase]
PanelContext = Callable[[HttpRequest, Study], dict[str, Any]]


class Panel(NamedTuple):
    template: str
    context: PanelContext
    permission: str


PANELS: list[Panel] = []
ROUTES: list[URLPattern] = []


def study_panel(template: str, *, needs: str) -> Callable[[PanelContext], PanelContext]:
    """Show this template, with the function's context, on every study's own page."""

    def register(context: PanelContext) -> PanelContext:
        PANELS.append(Panel(template, context, needs))
        return context

    return register


def study_view(name: str, *, needs: str) -> Callable[[StudyView], StudyView]:
    """Serve the function under every study, as the route `admin:study_<name>`."""

    def register(view: StudyView) -> StudyView:
        def guarded(request: HttpRequest, pk: int) -> Any:
            if not request.user.has_perm(needs):
                raise PermissionDenied
            return view(request, get_object_or_404(Study, pk=pk))

        ROUTES.append(
            path(f"<int:pk>/{name}/", admin.site.admin_view(guarded), name=f"study_{name}")
        )
        return view

    return register


def render(
    request: HttpRequest, template: str, study: Study | None, **context: Any
) -> HttpResponse:
    shared = {"opts": Study._meta, "study": study, "original": study}
    return TemplateResponse(request, template, admin.site.each_context(request) | shared | context)


def back_to(study: Study) -> HttpResponse:
    return redirect("admin:experiments_study_change", study.pk)
