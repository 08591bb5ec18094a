"""The Results tab. A small study is analysed on the spot, and a large one in the background."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from analysis.basis import basis_of, changes
from analysis.jobs import shown, work_out_results
from analysis.labels import study_labels
from analysis.report_pages import NEEDS, ReportForm, report_card, watch
from analysis.results import attrition, study_results
from core.access import may
from core.models import Job
from experiments.models import Study
from experiments.study_pages import render, study_view
from participants.models import Source, Trial
from relylab.errors import UserError
from relylab.notes import without_options

MOST_TRIALS_AT_ONCE = 5000
MOST_RUNS_AT_ONCE = 300


@study_view("results", needs=NEEDS, tab=(50, "Results"))
def results(request: HttpRequest, study: Study) -> HttpResponse:
    source, by = request.GET.get("source", Source.LIVE), request.GET.get("by") or "condition"
    context: dict[str, Any] = {"title": "Results", "source": source}
    form = ReportForm(study, source=source, by=by)
    if source in form.splits and (labels := study_labels(study, source)):
        context |= {"labels": labels, "attrition": attrition(study, source)}
        return render(request, "admin/analysis/labels.html", study, **context)
    if source in form.splits:
        context |= {"by": by, "splits": form.splits[source], "reports": report_card(study, form)}
        context["may_edit"] = may(request.user, "experiments.change_study", study)
        context["attrition"] = attrition(study, source)
        split = [] if by == "condition" else [by]
        if _is_large(study, source):
            context |= _stored(study, source, split)
        else:
            context |= _fresh(study, source, split, form.splits[source])
    return render(request, "admin/analysis/results.html", study, **context)


@study_view("results_update", needs=NEEDS, route="results/update")
@require_POST
def update(request: HttpRequest, study: Study) -> HttpResponse:
    form = ReportForm(study, request.POST)
    if not form.is_valid():
        return redirect("admin:study_results", study.pk)
    source = form.cleaned_data["source"]
    job = work_out_results.enqueue(study, slug=study.slug, source=source, by=form.split)
    return redirect("admin:study_results_progress", study.pk, job.pk)


@study_view("results_progress", needs=NEEDS, route="results/<int:number>")
def progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(work_out_results.jobs(study), pk=number)
    query = urlencode({name: job.arguments[name] for name in ("source", "by")}, doseq=True)
    page = f"{reverse('admin:study_results', args=[study.pk])}?{query}"
    if job.status == Job.Status.DONE and "json" not in request.GET:
        return redirect(page)
    template = "admin/analysis/results_progress.html"
    return watch(request, job, template, study, title="Results", page=page)


def _is_large(study: Study, source: str) -> bool:
    """It stops counting at each limit."""
    runs = study.runs.filter(source=source)
    trials = Trial.objects.filter(run__in=runs)
    return runs[MOST_RUNS_AT_ONCE:].exists() or trials[MOST_TRIALS_AT_ONCE:].exists()


def _fresh(study: Study, source: str, by: list[str], splits: list[str]) -> dict[str, Any]:
    try:
        return {"results": shown(study_results(study, source, by=by), splits)}
    except UserError as error:
        return {"error": without_options(str(error))}


def _stored(study: Study, source: str, by: list[str]) -> dict[str, Any]:
    arguments = {"slug": study.slug, "source": source, "by": by}
    jobs = work_out_results.jobs(study).filter(arguments=arguments)
    context: dict[str, Any] = {"large": True, "under_way": jobs.unfinished().first()}
    if job := jobs.filter(status=Job.Status.DONE).first():
        then, now = job.result, basis_of(study, source)
        runs, responses = (
            new - old for new, old in zip(now["extent"], then["extent"], strict=True)
        )
        context |= {"results": then["shown"], "made": job, "changes": changes(then, now)}
        context |= {"new_runs": runs, "new_responses": responses}
    return context
