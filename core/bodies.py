"""What a request may carry, checked before Django reads any of it."""

import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

MEGABYTE = 1_000_000
LARGEST_UPLOAD = 1_001 * MEGABYTE
"""The largest table, and room for the rest of its form."""
MULTIPART, URLENCODED = "multipart/form-data", "application/x-www-form-urlencoded"
BOUNDARY = re.compile(r";\s*boundary=[^;]*", re.IGNORECASE)

View = Callable[[HttpRequest], HttpResponse]
WSGI = TypeVar("WSGI", bound=Callable[..., Any])


def always_utf8(application: WSGI) -> WSGI:
    """Drop every parameter of a request's content type but its boundary.

    Django decodes the query and the form with any codec that the sender names, and crashes on
    one such as `hex`, some of it before any middleware runs. Our pages send only UTF-8.
    """

    def call(environ: dict[str, Any], *rest: Any) -> Any:
        if ";" in (given := environ.get("CONTENT_TYPE", "")):
            environ["CONTENT_TYPE"] = given.partition(";")[0] + "".join(BOUNDARY.findall(given))
        return application(environ, *rest)

    return cast(WSGI, call)


def limit_forms(get_response: View) -> View:
    """Django spools a form's files to disk, whatever their size and whoever sent them.

    Other bodies are read only by views that have limits of their own.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        size = _declared_size(request) if request.content_type in (MULTIPART, URLENCODED) else 0
        if size <= (most := settings.DATA_UPLOAD_MAX_MEMORY_SIZE):
            return get_response(request)
        if request.content_type == URLENCODED:
            return _too_large(f"A form may hold at most {most:,} bytes. Go back and shorten it.")
        if not _is_from_a_researcher(request):
            return _too_large(f"A form may hold at most {most:,} bytes. To upload more, sign in.")
        if size > LARGEST_UPLOAD:
            return _too_large(
                f"An upload may hold at most {LARGEST_UPLOAD // MEGABYTE:,} MB. "
                "Go back and choose a smaller file."
            )
        return get_response(request)

    return middleware


def _declared_size(request: HttpRequest) -> int:
    """Django reads no further than this, whatever is sent."""
    try:
        return int(request.META.get("CONTENT_LENGTH") or 0)
    except ValueError:
        return 0


def _is_from_a_researcher(request: HttpRequest) -> bool:
    # The path comes first, since participants' routes never read a session.
    return request.path.startswith(reverse("admin:index")) and admin.site.has_permission(request)


def _too_large(message: str) -> HttpResponse:
    return HttpResponse(message, status=413, content_type="text/plain; charset=utf-8")
