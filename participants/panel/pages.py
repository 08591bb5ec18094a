"""The Panel tab, which only a study with a panel of experts has."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from core.access import SEE_IDS, may, require
from core.addresses import absolute
from experiments.models import Study
from experiments.study_pages import render, study_view
from participants.models import Source
from participants.panel import links
from participants.panel.models import Case, Panel
from participants.panel.overview import Overview, lines_of
from relylab.errors import UserError

TO_EDIT = "experiments.change_study"
ITEMS_ON_A_PAGE = 25


@study_view("panel", needs="participants.view_run", tab=(42, "Panel"), only_if=links.has_panel)
def panel(request: HttpRequest, study: Study) -> HttpResponse:
    template = "admin/participants/panel/tab.html"
    try:
        invitations = links.invitations_of(study, absolute(request, ""))
    except UserError as error:
        return render(request, template, study, title="Panel", problem=error.message)

    # Whoever holds a link can label as that expert.
    sees_links = may(request.user, TO_EDIT, study) and may(request.user, SEE_IDS, study)
    live, simulated = (Panel.objects.latest_of(study, s) for s in (Source.LIVE, Source.SIMULATED))
    shown = (simulated or live) if request.GET.get("source") == "simulated" else (live or simulated)
    return render(
        request,
        template,
        study,
        title="Panel",
        invitations=[each if sees_links else each._replace(link=None) for each in invitations],
        sees_links=sees_links,
        has_both=live and simulated,
        is_live=live and shown is live,
        **(_standing(request, shown) if shown else {}),
    )


@study_view("panel_change", needs=TO_EDIT, route="panel/change")
@require_POST
def change(request: HttpRequest, study: Study) -> HttpResponse:
    deed, name = request.POST.get("do"), request.POST.get("expert", "")
    try:
        if deed == "replace":
            require(request.user, SEE_IDS, study)
            links.replace_link(study, name, by=request.user)
            messages.success(request, f"The old link no longer works. Send {name} the new one.")
        elif deed in ("away", "back"):
            links.set_away(study, name, away=deed == "away", by=request.user)
            messages.success(request, f"{name} is marked as {deed}.")
        elif deed == "fit":
            links.fit_again(study)
            messages.success(request, "The model is being fitted. Reload in a minute.")
    except UserError as error:
        messages.error(request, error.message)
    return redirect("admin:study_panel", study.pk)


def _standing(request: HttpRequest, panel: Panel) -> dict[str, Any]:
    now = timezone.now()
    overview = Overview(panel, now)
    state = wanted if (wanted := request.GET.get("state")) in Case.State.values else None
    cases = overview.cases.filter(state=state) if state else overview.cases
    page = Paginator(cases.order_by("place"), ITEMS_ON_A_PAGE).get_page(request.GET.get("page"))
    return {
        "panel": panel,
        "overview": overview,
        "settings": overview.brief.settings,
        "fit_is_late": panel.lacks_a_fit and not overview.is_fitting,
        "bars": overview.bars(),
        "shares": overview.shares(),
        "state": state,
        "page": page,
        "lines": lines_of(list(page), overview.members, overview.brief),
    }
