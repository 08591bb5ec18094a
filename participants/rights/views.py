"""A participant's copy of their consent, and their pages for withdrawing.

The token or the receipt is the only credential, so these need no CSRF token.
"""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from core.addresses import absolute
from experiments.versions import design_of
from participants.languages import browser_language
from participants.models import Run, Status
from participants.pages import page
from participants.rights.guesses import Guesses
from participants.rights.receipts import in_groups, read_receipt
from participants.rights.telling import agreements, copies_last_days
from participants.rights.withdrawing import THEMSELVES, other_sessions, withdraw

guesses = Guesses()
read_or_post = require_http_methods(["GET", "HEAD", "POST"])


@xframe_options_exempt
@require_safe
def consent_copy(request: HttpRequest, token: str) -> HttpResponse:
    if (run := Run.objects.filter(token=token).first()) is None:
        return _not_found(request)
    if run.ending == Status.WITHDRAWN:
        return _about(run, "withdrawn")
    saving = "save" in request.GET
    response = _about(
        run,
        "consent_file" if saving else "consent_copy",
        agreements=agreements(run),
        address=absolute(request, reverse("withdraw")),
    )
    if saving:
        response["Content-Disposition"] = str(content_disposition_header(True, "consent.html"))
    return response


@csrf_exempt
@xframe_options_exempt
@read_or_post
def withdraw_by_link(request: HttpRequest, token: str) -> HttpResponse:
    if (run := Run.objects.filter(token=token).first()) is None:
        return _not_found(request)
    return _confirm(request, run)


@csrf_exempt
@read_or_post
def withdraw_by_receipt(request: HttpRequest) -> HttpResponse:
    typed = request.POST.get("receipt", "")

    def ask(status: int, problem: str = "") -> HttpResponse:
        language = browser_language(request)
        return page("receipt", None, status=status, language=language, typed=typed, problem=problem)

    if request.method != "POST":
        return ask(200)
    if (receipt := read_receipt(typed)) is None:
        return ask(400, "unknown")
    if guesses.too_many_like(receipt):
        response = ask(429, "too_many")
        response["Retry-After"] = "60"
        return response
    if (run := Run.objects.filter(receipt=receipt).first()) is None:
        guesses.note_wrong(receipt)
        return ask(400, "unknown")
    return _confirm(request, run)


def _confirm(request: HttpRequest, run: Run) -> HttpResponse:
    if "confirm" in request.POST:
        also = list(other_sessions(run)) if "everywhere" in request.POST else []
        with transaction.atomic():
            for each in sorted([run, *also], key=lambda each: each.study_id):  # the locks' order
                withdraw(each, by=THEMSELVES)
        run.refresh_from_db()
    others = ", ".join(design_of(each.version_id).title for each in other_sessions(run))
    return _about(run, "withdrawn" if run.ending == Status.WITHDRAWN else "withdraw", others=others)


def _about(run: Run, name: str, **context: Any) -> HttpResponse:
    days = copies_last_days(run.study_id)
    context |= {
        "receipt": in_groups(run.receipt),
        "copy_days": str(days or ""),
        "ending": run.ending,
    }
    return page(name, design_of(run.version_id), **context)


def _not_found(request: HttpRequest) -> HttpResponse:
    return page("no_run", None, status=404, language=browser_language(request))
