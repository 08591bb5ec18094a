"""Render a participant's page, in the study's language and with the headers that it needs."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation.trans_real import DjangoTranslation
from django.views.i18n import JavaScriptCatalog

from experiments.studyfile.design import Design
from participants.protocol import PRIVATE_HEADERS

# Images may come from elsewhere, since a researcher's Markdown can name one.
CONTENT_POLICY = "default-src 'self'; img-src 'self' blob: data: https:; base-uri 'none'"


def page(name: str, design: Design | None, *, status: int = 200, **context: Any) -> HttpResponse:
    """Rendered without the request, so that nothing here can read the admin's session."""
    language = design.language if design else "en"
    with translation.override(language):
        context |= {"design": design, "language": language}
        html = render_to_string(f"participants/{name}.html", context)
    headers = PRIVATE_HEADERS | {"Content-Security-Policy": CONTENT_POLICY}
    return HttpResponse(html, status=status, headers=headers)


def browser_strings(language: str) -> dict[str, Any]:
    """Translations of the fixed strings in the browser's code."""
    catalog = JavaScriptCatalog()
    # With no folders named, Django would add the admin's own strings.
    folders = [str(folder) for folder in settings.LOCALE_PATHS]
    catalog.translation = DjangoTranslation(language, domain="djangojs", localedirs=folders)
    return dict(catalog.get_catalog())
