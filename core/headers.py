"""What a browser may do with each response, and the move from http to https.

A view needs nothing from here unless its page isn't one of the admin's. docs/security.md explains
the policies.
"""

from collections.abc import Callable, Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse

from core.addresses import absolute

Policy = Mapping[str, str]
Handler = Callable[[HttpRequest], HttpResponseBase]

POLICY = "Content-Security-Policy"

NOTHING: Policy = {"default-src": "'none'", "base-uri": "'none'", "form-action": "'none'"}
PAGE: Policy = {
    "default-src": "'self'",
    "img-src": "'self' blob: data: https:",  # a researcher's Markdown can name any image
    "media-src": "'self' blob:",  # a clip is fetched whole, and played from that copy
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
}
# For what is stored, and then opened in a tab. A report has its styles and figures inside it,
# and a browser styles its own page around an image.
STORED: Policy = {**NOTHING, "img-src": "'self' data:", "style-src": "'unsafe-inline'"}

ANCESTORS = {"DENY": "'none'", "SAMEORIGIN": "'self'"}
# A lab's own paradigm may want the camera or the microphone, so those are left alone.
UNUSED_FEATURES = "geolocation=(), payment=(), display-capture=()"


def written(policy: Policy) -> str:
    return "; ".join(f"{name} {sources}".strip() for name, sources in policy.items())


INERT_HEADERS = {
    POLICY: written({**NOTHING, "frame-ancestors": "'none'"}),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
"""For a response that is no page, and is sent ahead of Django's middleware."""


def content_policy(get_response: Handler) -> Handler:
    """Give every response a policy, which says of framing what X-Frame-Options does."""
    for_pages, for_the_rest = written(PAGE), written(NOTHING)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_page = response.get("Content-Type", "").startswith("text/html")
        if settings.DEBUG and response.status_code in (404, 500):
            return response  # Django's tracebacks have inline scripts
        policy = response.get(POLICY) or (for_pages if is_page else for_the_rest)
        ancestors = ANCESTORS.get(response.get("X-Frame-Options", ""))
        if ancestors and "frame-ancestors" not in policy:
            policy += f"; frame-ancestors {ancestors}"
        response[POLICY] = policy
        if is_page:
            response["Permissions-Policy"] = UNUSED_FEATURES
        return response

    return middleware


def to_https(get_response: Handler) -> Handler:
    """Django's own redirect would loop behind any proxy that doesn't say that it added TLS."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if settings.SECURE_SSL_REDIRECT and _should_move(request):
            # Not for good, or a browser would remember a proxy's mistake after it was mended.
            return HttpResponseRedirect(absolute(request, request.get_full_path()))
        return get_response(request)

    return middleware


def _should_move(request: HttpRequest) -> bool:
    return (
        request.headers.get("X-Forwarded-Proto") == "http"
        # A second proxy, behind the one with TLS, says http too. Browsers send this only over TLS.
        and "Sec-Fetch-Mode" not in request.headers
        and request.method in ("GET", "HEAD")
        and request.path != reverse("health")
    )
