"""A bank's Metacognition tab: evaluate a model, read the result, and make an adviser of it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header

from analysis.llm import jobs
from analysis.llm.evaluating import adviser_cautions, save_adviser
from analysis.llm.forms import AdviserForm, ComparisonForm, EvaluationForm
from analysis.llm.models import Evaluation
from analysis.llm.people import SEE_RUNS, record_comparison
from core.access import may, permitted, require
from core.fields import to_json
from core.jobs.pages import file_response
from core.jobs.worker import KEPT_FOR
from core.models import Job
from experiments.models import Study
from relylab.errors import UserError
from relylab.metacognition.evidence import METHOD_NAMES
from stimuli.bank_pages import bank_view, render, render_job
from stimuli.llm.forms import job_to_repeat
from stimuli.llm.providers import provider_names
from stimuli.llm.records import calls_response
from stimuli.models import Bank

VIEW, CHANGE = "stimuli.view_bank", "stimuli.change_bank"
ONE = "metacognition/<int:evaluation>"
LARGE = ["evidence", "marks", "table"]


@bank_view("metacognition", needs=VIEW, tab=(30, "Metacognition"))
def overview(request: HttpRequest, bank: Bank) -> HttpResponse:
    if request.method == "POST":
        require(request.user, CHANGE, bank)
    like = job_to_repeat(request, jobs.evaluate.jobs(bank))
    form = EvaluationForm(bank, request.POST or None, like)
    if form.is_valid():
        model = {name: form.cleaned_data[name] for name in ("provider", "budget", "afresh")}
        job = jobs.ask_for_evaluation(bank, form.plan(), by=request.user, **model)
        return redirect("admin:stimuli_bank_evaluation_progress", bank.pk, job.pk)
    newest = jobs.evaluate.jobs(bank).first()
    stopped = [newest] if newest and newest.status == Job.Status.FAILED else []
    return render(
        request,
        "admin/metacognition/overview.html",
        bank,
        title="Metacognition",
        form=form if provider_names() else None,
        may_change=may(request.user, CHANGE, bank),
        jobs=[*jobs.evaluate.jobs(bank).unfinished(), *stopped],
        evaluations=bank.evaluations.defer(*LARGE, "recalibrated"),
    )


@bank_view("evaluation_progress", needs=VIEW, route="metacognition/progress/<int:evaluating>")
def progress(request: HttpRequest, bank: Bank, evaluating: int) -> HttpResponse:
    job = get_object_or_404(jobs.evaluate.jobs(bank), pk=evaluating)
    if request.method == "POST":
        require(request.user, CHANGE, bank)
    elif job.status == Job.Status.DONE and "json" not in request.GET:
        return redirect("admin:stimuli_bank_evaluation", bank.pk, job.result["evaluation"])
    return render_job(
        request,
        job,
        "admin/metacognition/progress.html",
        bank,
        title="Evaluation",
        only_watches=not may(request.user, CHANGE, bank),
    )


@bank_view("evaluation", needs=VIEW, route=ONE)
def result(request: HttpRequest, bank: Bank, evaluation: int) -> HttpResponse:
    found = _find(bank, evaluation)
    form = ComparisonForm(found, request.user, request.POST or None)
    if form.is_valid():
        job = jobs.ask_for_report(found, *form.chosen())
        return redirect("admin:stimuli_bank_comparison_progress", bank.pk, found.pk, job.pk)
    return _result_page(request, found, comparison=form)


@bank_view("evaluation_adviser", needs=CHANGE, route=f"{ONE}/adviser")
def adviser(request: HttpRequest, bank: Bank, evaluation: int) -> HttpResponse:
    found = _find(bank, evaluation)
    form = AdviserForm(found, request.POST or None)
    if form.is_valid():
        try:
            stored = save_adviser(found, **form.cleaned_data, by=request.user)
        except UserError as error:
            form.add_error("name", str(error))
        else:
            messages.success(request, str(stored))
            for caution in adviser_cautions(found, form.cleaned_data["method"], stored):
                messages.warning(request, caution)
            return redirect("admin:stimuli_bank_change", bank.pk)
    return _result_page(request, found, adviser=form)


@bank_view("comparison_progress", needs=VIEW, route=f"{ONE}/reports/<int:reporting>/progress")
def report_progress(
    request: HttpRequest, bank: Bank, evaluation: int, reporting: int
) -> HttpResponse:
    found = _find(bank, evaluation)
    job, studies = _report(request, found, reporting)
    if request.method == "POST":
        require(request.user, CHANGE, bank)
    return render_job(
        request,
        job,
        "admin/metacognition/report_progress.html",
        bank,
        title="Report",
        evaluation=found,
        studies=studies,
        only_watches=not may(request.user, CHANGE, bank),
    )


@bank_view("comparison", needs=VIEW, route=f"{ONE}/reports/<int:report>")
def report(request: HttpRequest, bank: Bank, evaluation: int, report: int) -> HttpResponse:
    found = _find(bank, evaluation)
    job, studies = _report(request, found, report)
    if job.status != Job.Status.DONE:
        return redirect("admin:stimuli_bank_comparison_progress", bank.pk, found.pk, job.pk)
    record_comparison(studies, job.arguments["source"], found.model, by=request.user)
    return file_response(job, download="download" in request.GET)


@bank_view("evaluation_table", needs=VIEW, route=f"{ONE}/table")
def table(request: HttpRequest, bank: Bank, evaluation: int) -> HttpResponse:
    found = _find(bank, evaluation)
    return _download(bytes(found.table), f"{jobs.file_stem(found)}-items.csv", "text/csv")


@bank_view("evaluation_evidence", needs=VIEW, route=f"{ONE}/evidence")
def evidence(request: HttpRequest, bank: Bank, evaluation: int) -> HttpResponse:
    found = _find(bank, evaluation)
    name = f"{jobs.file_stem(found)}-evidence.json"
    return _download(to_json(found.evidence).encode(), name, "application/json")


@bank_view("evaluation_calls", needs=VIEW, route=f"{ONE}/calls")
def calls(request: HttpRequest, bank: Bank, evaluation: int) -> HttpResponseBase:
    if not (inquiry := _find(bank, evaluation).inquiry):
        raise Http404
    return calls_response([inquiry], by=request.user, subject=bank)


def _find(bank: Bank, number: int) -> Evaluation:
    return get_object_or_404(bank.evaluations.defer(*LARGE), pk=number)


def _download(content: bytes, name: str, kind: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=kind, headers=headers)


def _reports(request: HttpRequest, evaluation: Evaluation) -> list[tuple[Job, list[Study]]]:
    """A bank's team may not be a study's, so each sees only reports on runs that are theirs."""
    visible = permitted(request.user, SEE_RUNS, Study.objects.only("slug")).in_bulk()
    return [
        (job, [visible[key] for key in job.arguments["studies"]])
        for job in jobs.make_report.jobs(evaluation)
        if visible.keys() >= set(job.arguments["studies"])
    ]


def _report(request: HttpRequest, evaluation: Evaluation, number: int) -> tuple[Job, list[Study]]:
    for job, studies in _reports(request, evaluation):
        if job.pk == number:
            return job, studies
    raise Http404


def _result_page(request: HttpRequest, evaluation: Evaluation, **forms: Any) -> HttpResponse:
    bank = evaluation.bank
    if "comparison" not in forms:
        forms["comparison"] = ComparisonForm(evaluation, request.user)
    reports = _reports(request, evaluation)
    return render(
        request,
        "admin/metacognition/evaluation.html",
        bank,
        title=f"The metacognition of {evaluation.model}",
        evaluation=evaluation,
        methods=[(METHOD_NAMES[each["name"]], each) for each in evaluation.summary["methods"]],
        reports=[(job, studies) for job, studies in reports if job.status != Job.Status.CANCELLED],
        days_kept=KEPT_FOR.days,
        may_change=may(request.user, CHANGE, bank),
        **{"adviser": AdviserForm(evaluation)} | forms,
    )
