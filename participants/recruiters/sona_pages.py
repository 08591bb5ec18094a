"""Sona in the admin: its completion URL, and the credit that is still to be granted."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from core.access import SEE_IDS, may
from experiments.models import Study
from experiments.study_pages import render, study_panel, study_view
from participants.recruiters import credits, sona
from participants.recruiters.forms import SonaForm
from participants.recruiters.jobs import grant_due_credits
from participants.recruiters.models import Setup

TO_EDIT = "experiments.change_study"


@study_panel("admin/recruiters/failed_credits.html", needs=TO_EDIT)
def failed_credits(request: HttpRequest, study: Study) -> dict[str, Any]:
    return {"failed": credits.credits_of(study).filter(state=credits.FAILED).count()}


@study_view("sona", needs=TO_EDIT, route="recruit/sona")
def sona_page(request: HttpRequest, study: Study) -> HttpResponse:
    form = SonaForm(request.POST if "address" in request.POST else None)
    if form.is_valid():
        sona.connect(study, form.cleaned_data["address"], by=request.user)
        messages.success(request, "The completion URL is stored.")
    if form.is_valid() or "retry" in request.POST:
        if credits.try_again(study, by=request.user):
            grant_due_credits()
            messages.success(request, "Sona is being asked for the credit that is waiting.")
        return redirect(request.path)
    if (number := request.POST.get("settled")) is not None:
        if not (number.isdecimal() and len(number) < 19):
            raise Http404
        credit = get_object_or_404(credits.credits_of(study), pk=number)
        credits.settle_by_hand(credit, by=request.user)
        return redirect(request.get_full_path())

    waiting = credits.credits_of(study).exclude(state=credits.GRANTED).select_related("run")
    return render(
        request,
        "admin/recruiters/sona.html",
        study,
        title="Credit on Sona",
        form=form,
        address=Setup.of(study.pk).sona_address,
        credits=credits.counts(study),
        page=Paginator(waiting.order_by("-state", "pk"), 50).get_page(request.GET.get("page")),
        sees_ids=may(request.user, SEE_IDS, study),
    )
