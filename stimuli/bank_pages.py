"""A bank's pages in the admin. Later apps add theirs here, as they do for a study."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from core.access import require
from core.jobs.pages import progress_page
from core.models import Job
from stimuli.models import Bank

BankView = Callable[..., HttpResponseBase]
"""Takes the request, the bank and its route's own parameters."""

TABS = [(0, "Items", "change")]
ROUTES: list[URLPattern] = []


def bank_view(
    name: str, *, needs: str, route: str = "", tab: tuple[int, str] | None = None
) -> Callable[[BankView], BankView]:
    """Serve the function under every bank as `admin:stimuli_bank_<name>`, at `route` or its name.

    `tab` is its place and title among the bank's tabs, which all who may view the bank see.
    """
    if tab:
        TABS.append((*tab, name))

    def register(view: BankView) -> BankView:
        def guarded(request: HttpRequest, pk: int, **parameters: Any) -> Any:
            bank = get_object_or_404(Bank, pk=pk)
            require(request.user, needs, bank)
            return view(request, bank, **parameters)

        served = admin.site.admin_view(guarded)
        ROUTES.append(path(f"<int:pk>/{route or name}/", served, name=f"stimuli_bank_{name}"))
        return view

    return register


def render(request: HttpRequest, template: str, bank: Bank, **context: Any) -> HttpResponse:
    shared = admin.site.each_context(request) | _about(request, bank)
    return TemplateResponse(request, template, shared | context)


def render_job(
    request: HttpRequest, job: Job, template: str, bank: Bank, **context: Any
) -> HttpResponse:
    """The progress page of one of the bank's jobs."""
    return progress_page(request, job, template, **_about(request, bank), **context)


def tabs(request: HttpRequest, bank: Bank) -> list[dict[str, Any]]:
    addresses = {
        title: reverse(f"admin:stimuli_bank_{name}", args=[bank.pk])
        for _, title, name in sorted(TABS)
    }
    return [
        {"title": title, "address": address, "current": request.path.startswith(address)}
        for title, address in addresses.items()
    ]


def _about(request: HttpRequest, bank: Bank) -> dict[str, Any]:
    return {"opts": Bank._meta, "original": bank, "bank_tabs": tabs(request, bank)}
