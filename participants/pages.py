"""Render a participant's page, in the study's language and with the headers that it needs."""

from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string

from core.headers import PAGE, POLICY, Policy, written
from experiments.languages import Strings, is_right_to_left
from experiments.studyfile.design import Design
from participants.languages import strings_for
from participants.protocol import PRIVATE_HEADERS


def page(
    name: str,
    design: Design | None,
    *,
    status: int = 200,
    language: str = "en",
    policy: Policy = PAGE,
    **context: Any,
) -> HttpResponse:
    """Rendered without the request, so that nothing here can read the admin's session.

    `language` is for a page with no design.
    """
    language, own = (design.language, design.strings) if design else (language, {})
    context |= {
        "design": design,
        "language": language,
        "right_to_left": is_right_to_left(language),
        "strings": strings_for(language, own, "django"),
    }
    html = render_to_string(f"participants/{name}.html", context)
    return HttpResponse(html, status=status, headers=PRIVATE_HEADERS | {POLICY: written(policy)})


def browser_strings(language: str, own: Strings | None = None) -> dict[str, str]:
    """The fixed strings for the browser's code. `own` is the study's `strings`."""
    return strings_for(language, own or {}, "djangojs")
