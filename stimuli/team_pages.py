"""The two tabs that a bank has in common with a study."""

from django.http import HttpRequest, HttpResponse

from core import audit, history_pages
from core.team_pages import team_page
from stimuli.bank_pages import bank_view, render
from stimuli.models import Bank


@bank_view("team", needs="stimuli.view_bank", tab=(80, "Team"))
def team(request: HttpRequest, bank: Bank) -> HttpResponse:
    return team_page(request, bank, render)


@bank_view("trail", needs="stimuli.view_bank", route="history", tab=(90, "History"))
def history(request: HttpRequest, bank: Bank) -> HttpResponse:
    context = history_pages.history_context(request, audit.history(bank))
    return render(request, history_pages.TEMPLATE, bank, **context)
