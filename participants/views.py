from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template import TemplateDoesNotExist
from django.template.loader import get_template
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import etag, require_POST, require_safe

from experiments import registry
from experiments.models import Study
from experiments.studies import study_file
from experiments.studyfile.design import Design
from experiments.versions import design_of
from participants import log, protocol
from participants.arrivals import Arrival, Refused, read_arrival
from participants.entry import check_door, find_run, start_run
from participants.hints import hint
from participants.languages import browser_language
from participants.models import Run, Source
from participants.pages import browser_strings, page
from relylab.errors import UserError

BROWSER_MEMORY = timedelta(days=365)


def open_to_recruiters(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """People arrive from other sites, perhaps in a frame, perhaps with cookies blocked."""
    return csrf_exempt(xframe_options_exempt(view))


@open_to_recruiters
@require_safe
def landing(request: HttpRequest, slug: str) -> HttpResponse:
    """Creates nothing, since link previewers fetch it."""
    if (study := Study.objects.filter(slug=slug).first()) is None:
        return _not_found(request)
    design = _live_design(study)
    try:
        arrival = _arrival(request, study, design)
        if (run := find_run(study, arrival)) is None:
            check_door(study, arrival)
    except Refused as refusal:
        return _refuse(request, design, reason=refusal.reason, slug=slug)
    start_path = f"{reverse('start', args=[slug])}?{request.GET.urlencode()}"
    design = design or study_file(study).design
    return page("landing", design, arrival=arrival, run=run, start_path=start_path)


@open_to_recruiters
@require_POST
def start(request: HttpRequest, slug: str) -> HttpResponse:
    if (study := Study.objects.filter(slug=slug).first()) is None:
        return _not_found(request)
    design = _live_design(study)
    try:
        device = request.POST.dict() | {"user_agent": request.headers.get("User-Agent", "")}
        run = start_run(study, replace(_arrival(request, study, design), device=device))
        hint(study.pk, run.source)
        return _send_to_run(request, run, study)
    except Refused as refusal:
        status = 400 if refusal.reason in ("no_id", "bad_id") else 403
        return _refuse(request, design, status=status, reason=refusal.reason, slug=slug)
    except UserError as error:  # only a preview of a draft can be at fault
        return _refuse(request, design, status=403, reason="faulty", error=error)


@open_to_recruiters
@require_safe
def run(request: HttpRequest, token: str) -> HttpResponse:
    try:
        opened = log.read_run(token)
    except log.NoSuchRun:
        return _not_found(request)
    design = opened.design
    types = {step.type for step in design.condition(opened.condition).steps}
    scripts = {name: reverse("paradigm-file", args=[name, "js"]) for name in sorted(types)}
    styles = [
        reverse("paradigm-file", args=[name, "css"])
        for name in scripts
        if _beside_script(name, "css").is_file()
    ]
    setup = {
        "scripts": scripts,
        "strings": browser_strings(design.language, design.strings),
        "contact": design.contact,
    }
    return page("run", design, setup=setup, styles=styles, rehearsal=opened.source != Source.LIVE)


@open_to_recruiters
@require_safe
def state(request: HttpRequest, token: str) -> HttpResponse:
    return _json(protocol.state(token))


@open_to_recruiters
@require_POST
def act(request: HttpRequest, token: str) -> HttpResponse:
    """`relylab serve` answers this route in `participants.asgi`. Any other server comes here."""
    body = request.read(protocol.LARGEST_BODY + 1)
    if len(body) > protocol.LARGEST_BODY:
        return _json(protocol.TOO_LARGE)
    return _json(protocol.act(token, request.content_type or "", body))


@open_to_recruiters
@require_POST
def report_error(request: HttpRequest, token: str) -> HttpResponse:
    body, browser = request.read(protocol.LARGEST_ERROR + 1), request.headers.get("User-Agent", "")
    return _json(protocol.report_error(token, request.content_type or "", body, browser))


def _paradigm_file(name: str, ending: str) -> bytes:
    if name not in registry.paradigms() or not (file := _beside_script(name, ending)).is_file():
        raise Http404
    return file.read_bytes()


def _beside_script(name: str, ending: str) -> Path:
    return registry.paradigms()[name].script().with_suffix(f".{ending}")


@require_safe
@cache_control(no_cache=True)
@etag(lambda request, name, ending: sha256(_paradigm_file(name, ending)).hexdigest())
def paradigm_file(request: HttpRequest, name: str, ending: str) -> HttpResponse:
    content_type = f"text/{'css' if ending == 'css' else 'javascript'}; charset=utf-8"
    return HttpResponse(_paradigm_file(name, ending), content_type=content_type)


def _not_found(request: HttpRequest) -> HttpResponse:
    return page("not_found", None, status=404, language=browser_language(request))


def _refuse(request: HttpRequest, design: Design | None, **context: Any) -> HttpResponse:
    with suppress(TemplateDoesNotExist):
        context["own_words"] = get_template(f"participants/refused/{context['reason']}.html")
    return page("refused", design, language=browser_language(request), **context)


def _live_design(study: Study) -> Design | None:
    return design_of(study.version_id) if study.version_id else None


def _arrival(request: HttpRequest, study: Study, design: Design | None) -> Arrival:
    if design is None and "key" not in request.GET:
        raise Refused("not_open")
    return read_arrival(study, request.GET.dict(), only=design.recruiter if design else None)


def _send_to_run(request: HttpRequest, run: Run, study: Study) -> HttpResponse:
    response = HttpResponseRedirect(
        run.get_absolute_url(), status=303, headers=protocol.PRIVATE_HEADERS
    )
    if design_of(run.version_id).resume == "same_browser":
        cookie = f"run-{run.pseudonym}"
        # Until its first response a run holds nothing to protect, and a double click must work.
        if run.seq and not constant_time_compare(request.COOKIES.get(cookie, ""), run.token):
            raise Refused("other_browser")
        response.set_cookie(
            cookie,
            run.token,
            max_age=BROWSER_MEMORY,
            path=reverse("landing", args=[study.slug]),
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
    return response


def _json(reply: protocol.Reply) -> HttpResponse:
    return HttpResponse(reply.body, status=reply.status, headers=reply.headers)
