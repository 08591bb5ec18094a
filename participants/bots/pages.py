"""Bots at a click, in the admin."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from experiments.models import Study
from experiments.study_pages import render_job, study_view
from participants import jobs

BOTS_AT_A_CLICK = 20


@study_view("bots", needs="experiments.change_study")
@require_POST
def add_bots(request: HttpRequest, study: Study) -> HttpResponse:
    job = jobs.add_bots.enqueue(study, slug=study.slug, count=BOTS_AT_A_CLICK)
    return redirect("admin:study_bots_progress", study.pk, job.pk)


@study_view("bots_progress", needs="experiments.change_study", route="bots/<int:number>")
def bots_progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(jobs.add_bots.jobs(study), pk=number)
    return render_job(request, job, "admin/participants/bots_progress.html", study, title="Bots")
