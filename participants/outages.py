"""What a page says while the server can't serve it: come back in a moment."""

import logging

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from core.outages import DATABASE_OUTAGE
from participants.languages import browser_language
from participants.pages import page

RETRY_AFTER_SECONDS = 5
FOR_RESEARCHERS = (
    "The database is down, or its disk is full. Reload this page in a minute. "
    "If that doesn't help, run `relylab doctor` on the server.\n"
)

logger = logging.getLogger(__name__)


def outage_page(language: str) -> HttpResponse:
    """It needs no database, so it can't know the study's own language or wording."""
    response = page("outage", None, status=503, language=language)
    # The view that failed would have allowed a recruiter's frame.
    response.xframe_options_exempt = True
    return _for_now(response)


class OutagePages(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, DATABASE_OUTAGE):
            return None
        logger.error("The database failed a page, which can be reloaded.", exc_info=error)
        if request.path.startswith(reverse("admin:index")):
            return _for_now(HttpResponse(FOR_RESEARCHERS, "text/plain", status=503))
        return outage_page(browser_language(request))


def _for_now(response: HttpResponse) -> HttpResponse:
    response["Retry-After"] = RETRY_AFTER_SECONDS
    return response
