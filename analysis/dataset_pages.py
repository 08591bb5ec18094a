"""A study's shareable data set in the admin: ask for it, watch it being made, download it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from analysis.basis import changes_since
from analysis.jobs import make_dataset
from analysis.report_pages import NEEDS, watch
from core.audit import record_export
from core.jobs.pages import file_response
from core.models import Job
from experiments.models import Study
from experiments.study_pages import study_view
from participants.models import Source


@study_view("dataset", needs=NEEDS)
@require_POST
def ask(request: HttpRequest, study: Study) -> HttpResponse:
    if (source := request.POST.get("source")) not in Source.values:
        raise Http404
    job = make_dataset.enqueue(study, slug=study.slug, source=source)
    return redirect("admin:study_dataset_progress", study.pk, job.pk)


@study_view("dataset_progress", needs=NEEDS, route="dataset/<int:number>")
def progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(make_dataset.jobs(study), pk=number)
    if job.status == Job.Status.DONE and "download" in request.GET:
        record_shared(request, study, job.arguments["source"])
        return file_response(job, download=True)
    [changes] = changes_since(study, [job])
    template = "admin/analysis/dataset_progress.html"
    return watch(request, job, template, study, title="Shareable data set", changes=changes)


def record_shared(request: HttpRequest, study: Study, source: str) -> None:
    record_export(request.user, study, f"the {source} runs as a shareable data set")
