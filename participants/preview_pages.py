"""Trying a study in the admin, by hand or with bots."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiments.models import Study
from experiments.studies import study_file
from experiments.study_pages import render_job, study_panel, study_view
from participants import jobs
from participants.addresses import absolute
from participants.arrivals import entry_path, rehearsal_query
from participants.models import Source
from relylab.errors import UserError

BOTS_AT_A_CLICK = 20


@study_panel("admin/participants/recruiting.html", needs="experiments.view_study")
def recruiting(request: HttpRequest, study: Study) -> dict[str, Any]:
    try:
        conditions = study_file(study).design.conditions
    except UserError:  # the study's own page lists the problems
        conditions = []
    preview = reverse("admin:study_preview", args=[study.pk])
    return {
        "link": absolute(request, entry_path(study)),
        "previews": [
            (each.name, f"{preview}?{urlencode({'condition': each.name})}") for each in conditions
        ],
        "bots": BOTS_AT_A_CLICK,
        "bots_job": jobs.add_bots.jobs(study).unfinished().first(),
    }


@study_view("preview", needs="experiments.view_study")
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    query = rehearsal_query(study, Source.PREVIEW, condition=request.GET.get("condition"))
    return redirect(f"{reverse('landing', args=[study.slug])}?{query}")


@study_view("bots", needs="experiments.change_study")
@require_POST
def add_bots(request: HttpRequest, study: Study) -> HttpResponse:
    job = jobs.add_bots.enqueue(study, slug=study.slug, count=BOTS_AT_A_CLICK)
    return redirect("admin:study_bots_progress", study.pk, job.pk)


@study_view("bots_progress", needs="experiments.change_study", route="bots/<int:number>")
def bots_progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(jobs.add_bots.jobs(study), pk=number)
    return render_job(request, job, "admin/participants/bots_progress.html", study, title="Bots")
