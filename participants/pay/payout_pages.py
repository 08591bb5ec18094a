"""Review a list, follow its payout, and settle what is unknown."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header

from core.access import SEE_IDS, require
from experiments.models import Study
from experiments.study_pages import study_view
from participants.pay import book, checking, files, forms, review, summary
from participants.pay.jobs import approve_and_send
from participants.pay.models import Payout, State, Transfer
from participants.pay.viewing import READ, SPEND, doing, number, numbers, show, to_the_tab
from participants.quality import flags_of
from relylab.errors import UserError


@study_view("pay_review", route="pay/review", needs=SPEND)
def review_list(request: HttpRequest, study: Study) -> HttpResponse:
    if not (way := forms.WayForm(request.GET or request.POST).way()):
        return to_the_tab(request, study)
    if way.route == Payout.Route.FILE:
        require(request.user, SEE_IDS, study)
    ticked, problem = numbers(request.POST.getlist("run")), ""
    if doing(request, study) == "confirm":
        reviewed = request.POST.get("reviewed", "").replace("\0", "")
        try:
            return redirect(approve_and_send(study, way, ticked, reviewed, by=request.user))
        except UserError as error:
            problem = error.message
    try:
        lines = review.lines(study, way, after=number(request, "after"))
    except UserError as error:
        messages.error(request, error.message)
        return to_the_tab(request, study)

    if request.method != "POST":
        ticked = [line.run.pk for line in lines if line.usual]
    chosen = [line for line in lines if line.run.pk in ticked and not line.obstacle]
    runs = [line.run for line in lines]
    flags = flags_of(runs)
    doubted = Transfer.objects.filter(run__in=runs, outcome=Transfer.Outcome.DECLARED_UNPAID)
    cap = book.account_of(study).caps.get(way.currency)
    return show(
        request,
        "review",
        study,
        summary.title(way.recruiter, way.on_approval),
        way=way,
        lines=[(line, flags.get(line.run.pk, [])) for line in lines],
        chosen={line.run.pk for line in chosen},
        doubted=set(doubted.values_list("run", flat=True)),
        total=sum(line.amount for line in chosen),
        reviewed=review.digest(way, chosen),
        left=None if cap is None else cap - book.spent(study, way.currency),
        next_after=runs[-1].pk if len(runs) == review.MOST_PEOPLE else None,
        problem=problem,
    )


@study_view("pay_payout", route="pay/payout", needs=READ)
def one_payout(request: HttpRequest, study: Study) -> HttpResponse:
    if not (key := number(request, "number")):
        return to_the_tab(request, study)
    payout = get_object_or_404(study.payouts, pk=key)
    try:
        if pressed := doing(request, study):
            if pressed == "paid":
                files.confirm_paid(payout, by=request.user)
            elif pressed == "take_back":
                review.take_back(payout, by=request.user)
            return redirect(payout)
        if layout := request.GET.get("layout"):
            return _file(request, payout, layout)
    except UserError as error:
        messages.error(request, error.message)
        return redirect(payout)

    entries = list(payout.entries.select_related("run").order_by("run", "pk"))
    reserved = any(entry.state == State.APPROVED for entry in entries)
    by_file = payout.route == Payout.Route.FILE
    return show(
        request,
        "payout",
        study,
        f"Payout {payout.pk}: {summary.title(payout.recruiter, payout.on_approval)}",
        payout=payout,
        standing=summary.standing([payout])[payout.pk],
        entries=entries,
        reserved=reserved,
        working=not by_file and (reserved or checking.calling().filter(payout=payout).exists()),
        unknown=checking.unknown(study).filter(batch__payout=payout).count(),
        layouts=files.layouts_for(payout),
    )


def _file(request: HttpRequest, payout: Payout, layout: str) -> HttpResponse:
    require(request.user, SEE_IDS, payout.study)
    text = files.download(payout, layout, by=request.user)
    name = f"{payout.study.slug}-payout-{payout.pk}-{layout}-{payout.currency}.csv"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, "text/csv; charset=utf-8", headers=headers)


@study_view("pay_unknown", route="pay/unknown", needs=READ)
def unknown(request: HttpRequest, study: Study) -> HttpResponse:
    verdict, ticked = doing(request, study), numbers(request.POST.getlist("transfer"))
    form = forms.VerdictForm(request.POST if verdict in ("paid", "unpaid") else None)
    if form.is_valid():
        declare = checking.declare_paid if verdict == "paid" else checking.declare_unpaid
        try:
            if not ticked:
                raise UserError("Tick the payments that you mean.")
            if verdict == "unpaid" and not form.cleaned_data["understood"]:
                raise UserError("Tick the box to say that you understand the risk.")
            declare(study, ticked, form.cleaned_data["reason"], by=request.user)
            return to_the_tab(request, study, f"Recorded as {verdict}. Nothing has been sent.")
        except UserError as error:
            form.add_error(None, error.message)
    rows = checking.unknown(study).select_related("run", "batch__payout").order_by("pk")
    transfers = [(each, checking.had_time(each)) for each in rows[: review.MOST_PEOPLE]]
    context = {"transfers": transfers, "form": form, "ticked": ticked}
    return show(request, "unknown", study, "Payments that may or may not have gone", **context)
