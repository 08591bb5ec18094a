"""A study's tabs that are made of other apps' panels."""

from django.http import HttpRequest, HttpResponse

from experiments.models import Study
from experiments.study_pages import panels_on, render, study_view

TEMPLATE = "admin/experiments/study/panels.html"


@study_view("recruit", needs="experiments.view_study", tab=(35, "Recruit"))
def recruit(request: HttpRequest, study: Study) -> HttpResponse:
    panels = panels_on("recruit", request, study)
    return render(request, TEMPLATE, study, title="Recruit", panels=panels)


@study_view("participants", needs="participants.view_run", tab=(45, "Participants"))
def participants(request: HttpRequest, study: Study) -> HttpResponse:
    panels = panels_on("participants", request, study)
    return render(request, TEMPLATE, study, title="Participants", panels=panels)
