"""A bank's tabs, and the two that it has in common with a study."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse

from core import audit, history_pages
from core.access import require
from core.team_pages import team_page
from stimuli.models import Bank

TABS = {"Items": "change", "Team": "team", "History": "history"}


def team(request: HttpRequest, pk: int) -> HttpResponse:
    return team_page(request, _find(request, pk), _render)


def history(request: HttpRequest, pk: int) -> HttpResponse:
    bank = _find(request, pk)
    context = history_pages.history_context(request, audit.history(bank))
    return _render(request, history_pages.TEMPLATE, bank, **context)


def tabs(request: HttpRequest, bank: Bank) -> list[dict[str, Any]]:
    addresses = {
        title: reverse(f"admin:stimuli_bank_{name}", args=[bank.pk]) for title, name in TABS.items()
    }
    return [
        {"title": title, "address": address, "current": request.path == address}
        for title, address in addresses.items()
    ]


def _find(request: HttpRequest, pk: int) -> Bank:
    bank = get_object_or_404(Bank, pk=pk)
    require(request.user, "stimuli.view_bank", bank)
    return bank


def _render(request: HttpRequest, template: str, bank: Bank, **context: Any) -> HttpResponse:
    about = {"opts": Bank._meta, "original": bank, "bank_tabs": tabs(request, bank)}
    return TemplateResponse(request, template, admin.site.each_context(request) | about | context)
