"""A study's Team and History tabs."""

from django.http import HttpRequest, HttpResponse

from core import audit, history_pages
from core.team_pages import team_page
from experiments.models import Study
from experiments.study_pages import render, study_view


@study_view("team", needs="experiments.view_study", tab=(60, "Team"))
def team(request: HttpRequest, study: Study) -> HttpResponse:
    return team_page(request, study, render)


@study_view("history", needs="experiments.view_study", tab=(70, "History"))
def history(request: HttpRequest, study: Study) -> HttpResponse:
    context = history_pages.history_context(request, audit.history(study))
    return render(request, history_pages.TEMPLATE, study, **context)
