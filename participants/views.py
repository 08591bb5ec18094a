from collections.abc import Callable
from functools import lru_cache
from hashlib import sha256

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import etag, require_POST, require_safe

from core.addresses import absolute
from core.headers import PAGE, Policy
from experiments.models import Study
from experiments.versions import banks_of, design_of
from participants import assets, effects, log, protocol
from participants.effects import streaming
from participants.languages import browser_language
from participants.models import Source
from participants.pages import browser_strings, page
from participants.recruiters import door
from participants.recruiters.mturk import MTurk
from participants.rooms import presence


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
        return page("no_run", None, status=404, language=browser_language(request))
    design, edition = opened.design, assets.current()
    types = {step.type for step in design.condition(opened.condition).steps}
    parts = _parts(opened.version_id, opened.condition)
    setup = {
        "scripts": edition.scripts(types),
        "parts": edition.parts(parts),
        "strings": browser_strings(design.language, design.strings),
        "contact": design.contact,
    }
    response = page(
        "run",
        design,
        policy={**_run_policy(opened.recruiter), "connect-src": _own_sockets_too(request)},
        setup=setup,
        styles=edition.styles(types, parts),
        modules=[*edition.modules(parts), *edition.scripts(types).values()],
        rehearsal=opened.source != Source.LIVE,
    )
    # It holds no secret, and is the same for everyone in a condition.
    response.content, encoding = assets.encoded(response.content, _encodings(request))
    for name, value in encoding.items():
        response[name] = value
    return response


@lru_cache(maxsize=1024)
def _parts(version: str, condition: str) -> list[str]:
    banks, steps = banks_of(version), design_of(version).condition(condition).steps
    return sorted({part for step in steps for each in step.paradigms for part in each.parts(banks)})


def _own_sockets_too(request: HttpRequest) -> str:
    """Older Safari doesn't take `'self'` to cover a WebSocket."""
    return f"'self' ws{absolute(request, '').removeprefix('http')}"


def _run_policy(recruiter: str) -> Policy:
    """Only MTurk is returned to by a form. The policy binds wherever MTurk then redirects, too."""
    if recruiter != MTurk.name:
        return PAGE
    return {**PAGE, "form-action": " ".join(["'self'", "https:", *settings.MTURK_ORIGINS])}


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
@require_safe
def stream(request: HttpRequest, token: str) -> HttpResponse:
    """`relylab serve` streams this. Any other server waits here, and the text then comes whole."""
    if (reply := protocol.state(token)).status != 200:
        return _json(reply)
    effects.settle(token, timezone.now())
    return HttpResponse(headers=streaming.HEADERS)


@open_to_recruiters
@require_POST
def here(request: HttpRequest, token: str) -> HttpResponse:
    try:
        presence.note_present(log.read_run(token).id, timezone.now())
    except log.NoSuchRun:
        return _json(protocol.state(token))
    return HttpResponse(status=204, headers=protocol.PRIVATE_HEADERS)


@open_to_recruiters
@require_POST
def report_error(request: HttpRequest, token: str) -> HttpResponse:
    body, browser = request.read(protocol.LARGEST_ERROR + 1), request.headers.get("User-Agent", "")
    return _json(protocol.report_error(token, request.content_type or "", body, browser))


@require_safe
def asset(request: HttpRequest, edition: str, name: str) -> HttpResponse:
    """`relylab serve` answers this in `participants.assets_first`, if there is such a file."""
    if reply := assets.current().reply(edition, name, _encodings(request)):
        return HttpResponse(reply.body, headers=reply.headers)
    # Another web process may have that edition, so no cache may remember this.
    return HttpResponse(status=404, content_type="text/plain", headers=protocol.PRIVATE_HEADERS)


def _paradigm_file(name: str, ending: str) -> bytes:
    if (content := assets.current().files.get(f"paradigms/{name}.{ending}")) is None:
        raise Http404
    return content


@require_safe
@cache_control(no_cache=True)
@etag(lambda request, name, ending: sha256(_paradigm_file(name, ending)).hexdigest())
def paradigm_file(request: HttpRequest, name: str, ending: str) -> HttpResponse:
    """The address that stays the same through upgrades. Our own pages use `asset`."""
    content_type = assets.CONTENT_TYPES[f".{ending}"]
    return HttpResponse(_paradigm_file(name, ending), content_type=content_type)


def _encodings(request: HttpRequest) -> str:
    return request.headers.get("Accept-Encoding", "")


def _not_found(request: HttpRequest) -> HttpResponse:
    return page("not_found", None, status=404, language=browser_language(request))


def _json(reply: protocol.Reply) -> HttpResponse:
    return HttpResponse(reply.body, status=reply.status, headers=reply.headers)
