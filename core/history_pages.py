"""The audit trail in the admin: a study's, a bank's, and all of it."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from core.models import Deed

TEMPLATE = "admin/teams/history.html"
DEEDS_ON_A_PAGE = 50


def history_context(
    request: HttpRequest, deeds: QuerySet[Deed], *, whole: bool = False
) -> dict[str, Any]:
    kind = request.GET.get("kind", "")
    if kind not in Deed.Kind.values:
        kind = ""
    chosen = deeds.filter(kind=kind) if kind else deeds
    # Signing in belongs to no study or bank.
    kinds = [each for each in Deed.Kind.choices if whole or each[0] != Deed.Kind.SIGN_IN]
    return {
        "title": "History",
        "whole": whole,
        "page": Paginator(chosen, DEEDS_ON_A_PAGE).get_page(request.GET.get("page")),
        "kinds": [("", "Everything"), *kinds],
        "kind": kind,
    }


@permission_required("core.view_deed", raise_exception=True)
def whole_history(request: HttpRequest) -> HttpResponse:
    deeds = Deed.objects.order_by("-pk")
    if search := request.GET.get("q", "").replace("\0", "").strip():
        deeds = deeds.filter(Q(name__icontains=search) | Q(who__icontains=search))
    context = history_context(request, deeds, whole=True) | {"search": search}
    return TemplateResponse(request, TEMPLATE, admin.site.each_context(request) | context)
