"""A bank's tab "Model advice": ask for it, watch it come, then read and edit it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from core.access import may, require
from relylab.errors import UserError
from relylab.metacognition.evidence import METHODS
from stimuli.bank_pages import bank_view, render, render_job
from stimuli.browsing import ITEMS_PER_PAGE
from stimuli.llm.advice.forms import METHOD_NAMES, AdviceForm, CommissionForm
from stimuli.llm.advice.generating import show_method
from stimuli.llm.advice.jobs import generate_advice
from stimuli.llm.advice.models import ModelAdviser, model_advisers
from stimuli.llm.advice.reviewing import FILTERS, Entry, edit_advice, review_of
from stimuli.llm.forms import job_to_repeat
from stimuli.llm.models import Call
from stimuli.llm.providers import provider_names
from stimuli.llm.records import calls_response
from stimuli.models import Bank
from stimuli.pages import FROZEN

VIEW, CHANGE = "stimuli.view_bank", "stimuli.change_bank"


@bank_view("advice", needs=VIEW, tab=(10, "Model advice"))
def review(request: HttpRequest, bank: Bank) -> HttpResponse:
    adviser = _chosen(request, bank)
    if request.method == "POST":
        require(request.user, CHANGE, bank)
        _show(request, adviser, request.POST.get("show"))
        return redirect(request.get_full_path())
    latest = generate_advice.jobs(bank).first()
    context: dict[str, Any] = {
        "job": latest if latest and latest.status != "done" else None,
        "advisers": model_advisers(bank),
        "can_edit": may(request.user, CHANGE, bank),
    }
    if adviser:
        found, done = review_of(adviser), generate_advice.jobs(bank).filter(status="done")
        kinds = {kind: found.only(kind) for kind in FILTERS}
        only = asked if (asked := request.GET.get("only", "")) in kinds else "all"
        context |= {
            "adviser": adviser,
            "made_by": next((job for job in done if job.result["adviser"] == str(adviser)), None),
            "review": found,
            "methods": [(m, METHOD_NAMES[m], count) for m, count in found.coverage().items()],
            "counts": {kind: len(entries) for kind, entries in kinds.items()},
            "only": only,
            "page": Paginator(kinds[only], ITEMS_PER_PAGE).get_page(request.GET.get("page")),
        }
        codes = [entry.item.id for entry in context["page"]]
        keys = dict(bank.items.filter(code__in=codes).values_list("code", "pk"))
        context["listed"] = [(keys[e.item.id], e) for e in context["page"] if e.item.id in keys]
    return render(request, "admin/model_advice/review.html", bank, title="Model advice", **context)


@bank_view("advice_new", needs=CHANGE, route="advice/new")
def commission(request: HttpRequest, bank: Bank) -> HttpResponse:
    like = job_to_repeat(request, generate_advice.jobs(bank))
    form = CommissionForm(bank, request.POST if request.method == "POST" else None, like)
    if form.is_valid():
        job = generate_advice.enqueue(
            bank,
            bank_id=bank.pk,
            user_id=request.user.pk,
            wanted=form.wanted.model_dump(),
            **{name: form.cleaned_data[name] for name in ("provider", "budget", "afresh")},
        )
        return redirect("admin:stimuli_bank_advice_progress", bank.pk, job.pk)
    context = {"title": "Ask a model for advice", "form": form, "providers": provider_names()}
    return render(request, "admin/model_advice/new.html", bank, **context)


@bank_view("advice_progress", needs=CHANGE, route="advice/jobs/<int:number>")
def progress(request: HttpRequest, bank: Bank, number: int) -> HttpResponse:
    job = get_object_or_404(generate_advice.jobs(bank), pk=number)
    return render_job(request, job, "admin/model_advice/progress.html", bank, title="Model advice")


@bank_view("advice_item", needs=VIEW, route="advice/items/<int:item_pk>")
def item_advice(request: HttpRequest, bank: Bank, item_pk: int) -> HttpResponseBase:
    listing = reverse("admin:stimuli_bank_advice", args=[bank.pk])
    adviser, row = _chosen(request, bank), bank.items.filter(pk=item_pk).first()
    if not (adviser and row and (original := adviser.originals.filter(code=row.code).first())):
        messages.error(request, "That advice is gone: the bank has been imported again since.")
        return redirect(listing)
    back = f"{listing}?{urlencode(request.GET.dict() | {'adviser': str(adviser)})}#item-{item_pk}"
    entry = Entry(row.to_item(), adviser, original)
    form = AdviceForm(entry)
    if request.method == "POST":
        require(request.user, CHANGE, bank)
        form = AdviceForm(entry, request.POST)
    if form.is_valid():
        cells = entry.said.cells() if "restore" in request.POST else form.cells()
        if not edit_advice(row, entry, cells, by=request.user):
            return item_advice(request, bank, item_pk)  # which finds what came between
        messages.success(request, f"Saved the advice on '{row}'. {FROZEN}")
        return redirect(back)
    calls = Call.objects.in_bulk(entry.said.calls)
    context = {
        "title": f"The advice on {row}",
        "entry": entry,
        "form": form,
        "confidences": [(METHOD_NAMES[m], value) for m, value in entry.said.confidences.items()],
        "calls": [(why, calls[key]) for key, why in entry.said.calls.items() if key in calls],
        "can_edit": may(request.user, CHANGE, bank),
        "back": back,
    }
    return render(request, "admin/model_advice/item.html", bank, **context)


@bank_view("advice_calls", needs=VIEW, route="advice/calls")
def download_calls(request: HttpRequest, bank: Bank) -> HttpResponseBase:
    if not ((adviser := _chosen(request, bank)) and adviser.inquiry):
        raise Http404
    return calls_response([adviser.inquiry], by=request.user, subject=bank)


def _chosen(request: HttpRequest, bank: Bank) -> ModelAdviser | None:
    """The one that the address names, or else the newest."""
    advisers = list(model_advisers(bank))
    if name := request.GET.get("adviser"):
        advisers = [each for each in advisers if str(each) == name]
    return advisers[0] if advisers else None


def _show(request: HttpRequest, adviser: ModelAdviser | None, method: str | None) -> None:
    if not adviser or method not in METHODS:
        raise Http404
    try:
        stored = show_method(adviser, method, by=request.user)
    except UserError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"{stored} {FROZEN}")
