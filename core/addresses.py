"""This site's own addresses. Under a sub-path, every path from `reverse` starts with it."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import set_script_prefix

SERVED_BY_DEFAULT = "http://127.0.0.1:8000"


def absolute(request: HttpRequest | None, path: str) -> str:
    """A link to pass on. `build_absolute_uri` would escape a recruiter's placeholders."""
    site = settings.PUBLIC_URL or (
        request.build_absolute_uri("/") if request else SERVED_BY_DEFAULT
    )
    parts = urlsplit(site)
    return f"{parts.scheme}://{parts.netloc}{path}"


def use_sub_path() -> None:
    """Call it first in a new thread: Django tells `reverse` only in requests and at start-up."""
    set_script_prefix(settings.FORCE_SCRIPT_NAME or "/")
