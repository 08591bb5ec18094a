"""The "Power" panel, and the pages of a power analysis."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from analysis.power.forms import PowerForm
from analysis.power.jobs import work_out_power
from analysis.power.question import NO_POWER_FOR_A_PANEL
from analysis.power.results import Quote, basis_of, quotes_from
from core.access import Refused, may
from core.jobs.pages import file_response
from core.models import Job
from experiments.checking import Snapshot
from experiments.models import Study
from experiments.studies import study_file
from experiments.study_pages import render, render_job, study_panel, study_view
from experiments.studyfile.panels import is_only_a_panel
from relylab.errors import UserError

TEMPLATES = "admin/analysis/power"
ROUTE = "rehearse/power"
VIEW, EDIT = "experiments.view_study", "experiments.change_study"


@study_panel(f"{TEMPLATES}/panel.html", needs=VIEW, on="rehearse", place=2)
def panel(request: HttpRequest, study: Study) -> dict[str, Any]:
    latest = work_out_power.jobs(study).exclude(status=Job.Status.CANCELLED).first()
    form = _form(study)
    return {
        "form": form,
        "moot": NO_POWER_FOR_A_PANEL if form and is_only_a_panel(form.design) else "",
        "may_edit": may(request.user, EDIT, study),
        "latest": latest,
        "is_outdated": latest and latest.status == Job.Status.DONE and not _quote(study, latest),
    }


@study_view("power", needs=EDIT, route=ROUTE)
def ask(request: HttpRequest, study: Study) -> HttpResponse:
    form = _form(study, request.POST if request.method == "POST" else None)
    if form and form.is_valid():
        job = work_out_power.enqueue(study, slug=study.slug, question=form.question)
        return redirect("admin:study_power_progress", study.pk, job.pk)
    return render(request, f"{TEMPLATES}/ask.html", study, title="Power", form=form, may_edit=True)


@study_view("power_progress", needs=VIEW, route=f"{ROUTE}/<int:number>/progress")
def progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(work_out_power.jobs(study), pk=number)
    only_watches = not may(request.user, EDIT, study)
    if request.method == "POST" and only_watches:
        raise Refused(EDIT, study)
    if job.status == Job.Status.DONE and "json" not in request.GET:
        return redirect("admin:study_power_result", study.pk, job.pk)
    template = f"{TEMPLATES}/progress.html"
    return render_job(request, job, template, study, title="Power", only_watches=only_watches)


@study_view("power_result", needs=VIEW, route=f"{ROUTE}/<int:number>")
def result(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(work_out_power.jobs(study), pk=number)
    if job.status != Job.Status.DONE:
        return redirect("admin:study_power_progress", study.pk, job.pk)
    if "download" in request.GET:
        return file_response(job, download=True)
    context = job.result | {"quote": _quote(study, job), "may_edit": may(request.user, EDIT, study)}
    return render(request, f"{TEMPLATES}/result.html", study, title="Power", **context)


def _form(study: Study, data: Any = None) -> PowerForm | None:
    try:
        return PowerForm(study_file(study).design, data)
    except UserError:  # the study's own page says what is wrong with its file
        return None


def _quote(study: Study, job: Job) -> Quote | None:
    """None once the study, the test or the simulated people have changed."""
    try:
        file = study_file(study)
    except UserError:
        return None
    quotes = quotes_from(job, file.design, basis_of(file.design, Snapshot.of(file).banks))
    return next((each for each in quotes if each.was_played_by(file.population)), None)
