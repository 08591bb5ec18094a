"""Trying a study in the admin: the Preview tab, and the panel on the study's own page."""

from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse

from core.access import may
from core.addresses import absolute
from experiments.models import Study
from experiments.study_pages import back_to, render, study_panel, study_view
from participants import jobs
from participants.arrivals import entry_path, rehearsal_query, scratch_query
from participants.bots.pages import bots_at_a_click
from participants.models import Source
from participants.panel.links import has_panel
from participants.preview_places import find_place, step_called
from participants.preview_runs import clear_rehearsals, previewed_design, rehearsals
from relylab.errors import UserError

TO_EDIT = "experiments.change_study"
TEMPLATES = "admin/participants/preview"


@study_panel("admin/participants/recruiting.html", needs="experiments.view_study")
def recruiting(request: HttpRequest, study: Study) -> dict[str, Any]:
    return {
        "link": absolute(request, entry_path(study)),
        "may_edit": may(request.user, TO_EDIT, study),
        "bots": bots_at_a_click(study),
        "has_panel": has_panel(study),
        "bots_job": jobs.add_bots.jobs(study).unfinished().first(),
        "rehearsed": rehearsals(study).exists(),
    }


@study_view("try", needs="experiments.view_study", tab=(20, "Preview"))
def try_it(request: HttpRequest, study: Study) -> HttpResponse:
    """It stores nothing: the page posts its signed key to the participants' own door."""
    context = {"title": "Preview", "may_edit": may(request.user, TO_EDIT, study)}
    try:
        design = previewed_design(study)
    except UserError as error:
        problems = error.problems or [error.message]
        return render(request, f"{TEMPLATES}/problems.html", study, problems=problems, **context)

    place = find_place(design, request.GET.get("condition", ""), request.GET.get("step", ""))
    query = scratch_query(study, place.condition.name, place.step.name)
    return render(
        request,
        f"{TEMPLATES}/play.html",
        study,
        place=place,
        conditions=[
            (each.name, step_called(place.step.name, each))
            for each in design.conditions
            if each.steps
        ],
        start=f"{reverse('start', args=[study.slug])}?{query}",
        link=absolute(request, f"{reverse('landing', args=[study.slug])}?{query}"),
        **context,
    )


@study_view("preview", needs="experiments.view_study")
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    """A whole run, which is kept, and which the launch checklist times."""
    query = rehearsal_query(study, Source.PREVIEW, condition=request.GET.get("condition"))
    return redirect(f"{reverse('landing', args=[study.slug])}?{query}")


@study_view("clear_rehearsals", needs=TO_EDIT, route="try/clear")
def clear(request: HttpRequest, study: Study) -> HttpResponse:
    busy = any(
        kind.jobs(study).unfinished().exists() for kind in (jobs.add_bots, jobs.add_missing_bots)
    )
    if request.method == "POST" and "confirm" in request.POST and not busy:
        count = clear_rehearsals(study, by=request.user)
        messages.success(request, f"Cleared {count:,} preview and simulated run{pluralize(count)}.")
        return back_to(study)
    counts = dict(rehearsals(study).values_list("source").annotate(Count("pk")))
    title = "Clear previews and bots"
    return render(request, f"{TEMPLATES}/clear.html", study, title=title, counts=counts, busy=busy)
