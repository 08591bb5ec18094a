import math

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from core.signin.throttle import Throttled


class AskToWait(MiddlewareMixin):
    """Answers for any page whose form meets a limit on guessing."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Throttled):
            return None
        context = {"title": "Too many tries", "wait": _in_words(error.seconds)}
        context = admin.site.each_context(request) | context
        response = render(request, "admin/signin/wait.html", context, status=429)
        response["Retry-After"] = error.seconds
        add_never_cache_headers(response)
        return response


def _in_words(seconds: int) -> str:
    minutes = math.ceil(seconds / 60)
    number, unit = (minutes, "minute") if minutes <= 90 else (math.ceil(minutes / 60), "hour")
    return f"{number} {unit}{pluralize(number)}"
