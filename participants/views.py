from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import etag, require_POST, require_safe

from experiments import registry
from experiments.models import Study
from participants import log, protocol
from participants.languages import browser_language
from participants.models import Source
from participants.pages import browser_strings, page
from participants.recruiters import door


def open_to_recruiters(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """People arrive from other sites, perhaps in a frame, perhaps with cookies blocked."""
    return csrf_exempt(xframe_options_exempt(view))


@open_to_recruiters
@require_safe
def landing(request: HttpRequest, slug: str) -> HttpResponse:
    """Creates nothing, since link previewers fetch it."""
    if (study := Study.objects.filter(slug=slug).first()) is None:
        return _not_found(request)
    return door.land(request, study)


@open_to_recruiters
@require_POST
def start(request: HttpRequest, slug: str) -> HttpResponse:
    if (study := Study.objects.filter(slug=slug).first()) is None:
        return _not_found(request)
    return door.start(request, study)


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


def _json(reply: protocol.Reply) -> HttpResponse:
    return HttpResponse(reply.body, status=reply.status, headers=reply.headers)
