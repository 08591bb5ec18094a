"""The launch checklist in the admin."""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from core.addresses import absolute
from experiments.models import Study
from experiments.study_pages import render, render_job, study_panel, study_view
from participants.arrivals import entry_path
from participants.jobs import TRIES, add_missing_bots
from participants.launch_evidence import gather
from participants.launch_list import advice, checklist
from participants.panel.links import has_panel
from stimuli.banks import bank_names


@study_panel("admin/participants/launch_panel.html", needs="experiments.view_study")
def panel(request: HttpRequest, study: Study) -> dict[str, Any]:
    return {}


@study_view("launch", needs="experiments.view_study", tab=(30, "Launch"))
def launch(request: HttpRequest, study: Study) -> HttpResponse:
    known = gather(study, bank_names(request.user))
    checks, *others = checklist(*known)
    lines = [checks, *advice(*known), *others]
    states = Counter(line.state for line in lines)
    is_open = study.status == Study.Status.OPEN
    return render(
        request,
        "admin/participants/launch.html",
        study,
        title="Launch checklist",
        lines=lines,
        blocked=states["blocks"],
        warnings=states["warns"],
        link=absolute(request, entry_path(study)) if is_open else None,
        has_panel=has_panel(study),
        bots_job=add_missing_bots.jobs(study).unfinished().first(),
    )


@study_view("launch_bots", needs="experiments.change_study", route="launch/bots")
@require_POST
def run_missing_bots(request: HttpRequest, study: Study) -> HttpResponse:
    job = add_missing_bots.enqueue(study, slug=study.slug)
    return redirect("admin:study_launch_progress", study.pk, job.pk)


@study_view("launch_progress", needs="experiments.change_study", route="launch/bots/<int:number>")
def progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(add_missing_bots.jobs(study), pk=number)
    if job.status == "done" and not job.result["unfinished"] and "json" not in request.GET:
        return redirect("admin:study_launch", study.pk)
    template = "admin/participants/launch_progress.html"
    return render_job(request, job, template, study, title="Bots", tries=TRIES)
