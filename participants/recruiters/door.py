"""The study's link: the landing page, the Start button, and being turned away."""

import re
import secrets
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template import TemplateDoesNotExist
from django.template.loader import get_template
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from core.addresses import absolute
from experiments.models import Study
from experiments.studies import study_file
from experiments.studyfile.design import Design
from experiments.versions import design_of
from participants.arrivals import read_arrival, recruiter_of
from participants.entry import check_door, find_run, start_newcomer
from participants.hints import hint
from participants.languages import browser_language
from participants.pages import page
from participants.protocol import PRIVATE_HEADERS
from participants.recruiters import departures
from participants.recruiters.base import Refused, Visit, is_placeholder
from participants.recruiters.known import RECRUITERS
from relylab.errors import UserError

BROWSER_MEMORY = timedelta(days=365)
BROWSER_MARK = re.compile(r"[0-9a-f]{32}")


def land(request: HttpRequest, study: Study) -> HttpResponse:
    visit = _visit(request, study)
    recruiter = recruiter_of(visit)
    try:
        arrival = read_arrival(visit)
        if run := find_run(study, arrival):
            recruiter.check_return(visit, run)
        elif (query := recruiter.check_newcomer(visit)) != visit.query:
            return _see_other(f"{request.path}?{urlencode(query)}")  # so that a reload works
        else:
            check_door(study, arrival)
    except Refused as refusal:
        return _refuse(request, visit, refusal.reason)
    return page(
        "landing",
        _live_design(study) or study_file(study).design,
        arrival=arrival,
        run=run,
        start_path=f"{reverse('start', args=[study.slug])}?{request.GET.urlencode()}",
        browser=recruiter.knows_browsers and visit.browser,
    )


def start(request: HttpRequest, study: Study) -> HttpResponse:
    visit = _visit(request, study)
    try:
        return _let_in(request, visit)
    except Refused as refusal:
        status = 400 if refusal.reason in ("no_id", "bad_id") else 403
        return _refuse(request, visit, refusal.reason, status=status)
    except UserError as error:  # only a preview of a draft can be at fault
        return _refuse(request, visit, "faulty", status=403, error=error)


def _visit(request: HttpRequest, study: Study) -> Visit:
    """The Start form holds the browser's mark too, so a double click needs no cookie."""
    marks = (request.COOKIES.get("browser", ""), request.POST.get("browser", ""))
    mark = next(filter(BROWSER_MARK.fullmatch, marks), secrets.token_hex(16))
    return Visit(study, request.GET.dict(), absolute(request, ""), mark)


def _let_in(request: HttpRequest, visit: Visit) -> HttpResponse:
    study, recruiter = visit.study, recruiter_of(visit)
    device = request.POST.dict() | {"user_agent": request.headers.get("User-Agent", "")}
    arrival = replace(read_arrival(visit), device=device)
    if (run := find_run(study, arrival)) is None or arrival.step is not None:
        recruiter.check_newcomer(visit)
        run = start_newcomer(study, arrival)
    recruiter.check_return(visit, run)  # a newcomer too, since another may have got in first
    hint(study.pk, run.source)

    cookies = {"browser": visit.browser} if recruiter.knows_browsers else {}
    if design_of(run.version_id).resume == "same_browser" and not recruiter.has_secret_links:
        name = f"run-{run.pseudonym}"
        # Until its first response a run holds nothing to protect, and a double click must work.
        if run.seq and not constant_time_compare(request.COOKIES.get(name, ""), run.token):
            raise Refused("other_browser")
        cookies[name] = run.token
    recruiter.welcome_back(visit, run)

    response = _see_other(run.get_absolute_url())
    for name, value in cookies.items():
        response.set_cookie(
            name,
            value,
            max_age=BROWSER_MEMORY,
            path=reverse("landing", args=[study.slug]),
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
    return response


def _refuse(request: HttpRequest, visit: Visit, reason: str, **context: Any) -> HttpResponse:
    study, design, recruiter = visit.study, _live_design(visit.study), recruiter_of(visit)
    with suppress(TemplateDoesNotExist):
        context["own_words"] = get_template(f"participants/refused/{reason}.html")
    if design and reason == "wrong_device":
        context["way_back"] = departures.wrong_device(study, design, recruiter)
    ids = (visit.query.get(each.id_param, "") for each in RECRUITERS.values())
    return page(
        "refused",
        design,
        language=browser_language(request),
        reason=reason,
        slug=study.slug,
        recruiter=recruiter,
        placeholder=next(filter(is_placeholder, ids), ""),
        **context,
    )


def _live_design(study: Study) -> Design | None:
    return design_of(study.version_id) if study.version_id else None


def _see_other(address: str) -> HttpResponse:
    return HttpResponseRedirect(address, status=303, headers=PRIVATE_HEADERS)
