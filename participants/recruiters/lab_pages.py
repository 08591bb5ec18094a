"""Single-use links in the admin: make them, hand them out, and see which are used."""

import csv

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from core import audit
from core.access import SEE_IDS, require
from core.addresses import absolute
from experiments.models import Study
from experiments.study_pages import render, study_view
from experiments.versions import design_of
from participants.recruiters import lab
from participants.recruiters.forms import TicketsForm
from relylab.errors import UserError

TO_EDIT = "experiments.change_study"


@study_view("tickets", needs=SEE_IDS, route="recruit/lab")
def tickets(request: HttpRequest, study: Study) -> HttpResponse:
    require(request.user, TO_EDIT, study)  # whoever holds a link can take part
    form = TicketsForm(request.POST or None)
    if form.is_valid():
        try:
            lab.make_tickets(study, form.cleaned_data["count"], by=request.user)
        except UserError as error:
            form.add_error("count", str(error))
        else:
            messages.success(request, "The links are ready to print or download.")
            return redirect(request.path)

    start = f"{lab.Lab().link(study, absolute(request, ''))}?{lab.Lab.id_param}="
    tickets = lab.tickets_of(study)
    named = design_of(study.version_id).recruiter if study.version_id else None
    if "download" in request.GET:
        return _download(request, study, start)
    if "print" in request.GET:
        unused = tickets.filter(lab.UNUSED)
        slips = {"study": study, "start": start, "named": named, "tickets": unused}
        return TemplateResponse(request, "admin/recruiters/slips.html", slips)
    return render(
        request,
        "admin/recruiters/tickets.html",
        study,
        title="Single-use links",
        form=form,
        start=start,
        named=named,
        unused=tickets.filter(lab.UNUSED).count(),
        page=Paginator(tickets, 100).get_page(request.GET.get("page")),
    )


def _download(request: HttpRequest, study: Study, start: str) -> HttpResponse:
    audit.record_export(request.user, study, "the single-use links", with_ids=True)
    headers = {"Content-Disposition": f'attachment; filename="{study.slug}-links.csv"'}
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=headers)
    rows = lab.tickets_of(study).values_list("number", "code", "participant")
    writer = csv.writer(response)
    writer.writerow(["number", "link", "used"])
    writer.writerows(
        [number, code and start + code, "yes" if participant or not code else "no"]
        for number, code, participant in rows
    )
    return response
