"""Bots in the admin: at a click, or with planted effects."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from experiments.effects import Effect
from experiments.models import Study
from experiments.study_pages import render, render_job, study_view
from participants import jobs
from participants.bots import simulated_runs
from participants.bots.forms import CountForm, EffectForms
from participants.panel.links import has_panel, settings_of
from participants.preview_runs import previewed_design
from relylab.errors import UserError

BOTS_AT_A_CLICK = 20


def bots_at_a_click(study: Study) -> int:
    return len(settings_of(study).experts) if has_panel(study) else BOTS_AT_A_CLICK


@study_view("bots", needs="experiments.change_study")
@require_POST
def add_bots(request: HttpRequest, study: Study) -> HttpResponse:
    job = jobs.add_bots.enqueue(study, slug=study.slug, count=bots_at_a_click(study))
    return redirect("admin:study_bots_progress", study.pk, job.pk)


@study_view("bots_effects", needs="experiments.change_study", route="bots/effects")
def plant_effects(request: HttpRequest, study: Study) -> HttpResponse:
    template, title = "admin/participants/bots_effects.html", "Bots with planted effects"
    try:
        design = previewed_design(study)
    except UserError as error:
        problems = error.problems or [error.message]
        return render(request, template, study, title=title, problems=problems)

    data = request.POST if request.method == "POST" else None
    form, effects = CountForm(data), EffectForms(data, form_kwargs={"design": design})
    if form.is_valid() and effects.is_valid():
        planted = [asdict(each.effect) for each in effects if each.effect]
        count = form.cleaned_data["count"]
        job = jobs.add_bots.enqueue(study, slug=study.slug, count=count, effects=planted)
        return redirect("admin:study_bots_progress", study.pk, job.pk)
    context = {"form": form, "effects": effects, "earlier": simulated_runs(study)}
    return render(request, template, study, title=title, **context)


@study_view("bots_progress", needs="experiments.change_study", route="bots/<int:number>")
def bots_progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(jobs.add_bots.jobs(study), pk=number)
    planted = [Effect(**each) for each in job.arguments.get("effects", [])]
    template = "admin/participants/bots_progress.html"
    return render_job(
        request, job, template, study, title="Bots", planted=planted, has_panel=has_panel(study)
    )
