"""What the pages about pay share."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.access import MANAGE_TEAM, SEE_IDS, may, require
from experiments.models import Study
from experiments.study_pages import render

READ = "participants.view_run"
SPEND = MANAGE_TEAM


def show(request: HttpRequest, name: str, study: Study, title: str, **context: Any) -> HttpResponse:
    context |= {"may_spend": may(request.user, SPEND, study)}
    context |= {"sees_ids": may(request.user, SEE_IDS, study)}
    return render(request, f"admin/participants/pay/{name}.html", study, title=title, **context)


def doing(request: HttpRequest, study: Study) -> str:
    """The button that was pressed, on a page where only an owner may press any."""
    if request.method != "POST":
        return ""
    require(request.user, SPEND, study)
    return request.POST.get("do", "")


def to_the_tab(request: HttpRequest, study: Study, message: str = "") -> HttpResponse:
    if message:
        messages.success(request, message)
    return redirect("admin:study_pay", study.pk)


def numbers(texts: Iterable[str]) -> list[int]:
    return [int(text) for text in texts if text.isdecimal() and len(text) < 18]


def number(request: HttpRequest, name: str) -> int:
    return next(iter(numbers((request.GET or request.POST).getlist(name))), 0)
