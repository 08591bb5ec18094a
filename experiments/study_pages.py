"""A study's pages in the admin. Later apps add theirs here, so this app need not know them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from core.access import may, require
from core.jobs.pages import progress_page
from core.models import Job
from experiments.models import Study

StudyView = Callable[..., HttpResponseBase]
"""Takes the request, the study and its route's own parameters."""
PanelContext = Callable[[HttpRequest, Study], dict[str, Any]]


class Panel(NamedTuple):
    template: str
    context: PanelContext
    permission: str
    page: str
    place: int
    only_if: Callable[[Study], bool] | None = None


class Tab(NamedTuple):
    place: int
    title: str
    url_name: str
    permission: str
    only_if: Callable[[Study], bool] | None = None


PANELS: list[Panel] = []
TABS: list[Tab] = []
ROUTES: list[URLPattern] = []


def study_panel(
    template: str,
    *,
    needs: str,
    on: str = "overview",
    place: int = 0,
    only_if: Callable[[Study], bool] | None = None,
) -> Callable[[PanelContext], PanelContext]:
    """Show this template, with the function's context, on one of every study's tabs.

    Panels with the same `place` come in the order in which they were registered.
    `only_if` says which studies have it.
    """

    def register(context: PanelContext) -> PanelContext:
        PANELS.append(Panel(template, context, needs, on, place, only_if))
        return context

    return register


def study_view(
    name: str,
    *,
    needs: str,
    route: str = "",
    tab: tuple[int, str] | None = None,
    only_if: Callable[[Study], bool] | None = None,
) -> Callable[[StudyView], StudyView]:
    """Serve the function under every study as `admin:study_<name>`, at `route` or its name.

    `tab` is its place and title among the study's tabs, and `only_if` says which studies have it.
    """
    if tab:
        TABS.append(Tab(*tab, f"admin:study_{name}", needs, only_if))

    def register(view: StudyView) -> StudyView:
        def guarded(request: HttpRequest, pk: int, **parameters: Any) -> Any:
            study = get_object_or_404(Study, pk=pk)
            require(request.user, needs, study)
            return view(request, study, **parameters)

        ROUTES.append(
            path(f"<int:pk>/{route or name}/", admin.site.admin_view(guarded), name=f"study_{name}")
        )
        return view

    return register


def tab_of_panels(name: str, *, needs: str, tab: tuple[int, str]) -> None:
    """Serve a tab that holds only the panels that are registered on it."""

    @study_view(name, needs=needs, tab=tab)
    def show(request: HttpRequest, study: Study) -> HttpResponse:
        template, panels = "admin/experiments/study/panels.html", panels_on(name, request, study)
        return render(request, template, study, title=tab[1], panels=panels)


def panels_on(page: str, request: HttpRequest, study: Study) -> list[str]:
    return [
        render_to_string(panel.template, {"study": study} | panel.context(request, study), request)
        for panel in sorted(PANELS, key=lambda panel: panel.place)
        if panel.page == page and may(request.user, panel.permission, study)
        if not panel.only_if or panel.only_if(study)
    ]


def render(
    request: HttpRequest, template: str, study: Study | None, **context: Any
) -> HttpResponse:
    shared = admin.site.each_context(request) | _about(request, study)
    return TemplateResponse(request, template, shared | context)


def render_job(
    request: HttpRequest, job: Job, template: str, study: Study, **context: Any
) -> HttpResponse:
    """The progress page of one of the study's jobs."""
    return progress_page(request, job, template, **_about(request, study), **context)


def back_to(study: Study) -> HttpResponse:
    return redirect("admin:experiments_study_change", study.pk)


def _about(request: HttpRequest, study: Study | None) -> dict[str, Any]:
    about = {"opts": Study._meta, "study": study, "original": study}
    if study is None:
        return about
    return about | {
        "study_tabs": _tabs(request, study),
        "can_edit": may(request.user, "experiments.change_study", study),
        "can_see_runs": may(request.user, "participants.view_run", study),
    }


def _tabs(request: HttpRequest, study: Study) -> list[dict[str, Any]]:
    overview = Tab(0, "Overview", "admin:experiments_study_change", "experiments.view_study")
    addresses = {
        tab.title: reverse(tab.url_name, args=[study.pk])
        for tab in [overview, *sorted(TABS)]
        if may(request.user, tab.permission, study) and (not tab.only_if or tab.only_if(study))
    }
    return [
        {"title": title, "address": address, "current": request.path.startswith(address)}
        for title, address in addresses.items()
    ]
