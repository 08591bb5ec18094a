"""The fixed strings of a page: the study's own, then the lab's catalogue, then those that ship."""

import gettext
import re
from functools import cache
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import to_locale
from django.utils.translation.trans_real import parse_accept_lang_header

from experiments.languages import Strings, shipped_as, translations

# A lab's catalogue has a file for the templates and one for the browser's code.
Domain = Literal["django", "djangojs"]


def strings_for(language: str, own: Strings, domain: Domain) -> dict[str, str]:
    strings = dict(translations(language))
    files = [
        file
        for folder in settings.LOCALE_PATHS
        for file in gettext.find(domain, folder, [to_locale(language)], all=True)
    ]
    for file in reversed(files):  # de_AT is found before de, and wins
        strings |= _catalogue(file)
    return {**strings, **own}


def browser_language(request: HttpRequest) -> str:
    """For a page that has no study to take its language from."""
    return accepted_language(request.headers.get("Accept-Language", ""))


def accepted_language(header: str) -> str:
    asked = parse_accept_lang_header(header)
    return next(filter(None, (shipped_as(code) for code, _ in asked)), "en")


@cache
def _catalogue(file: str) -> Strings:
    with Path(file).open("rb") as stream:
        entries = vars(gettext.GNUTranslations(stream))["_catalog"]  # there is no public listing
    return {
        _in_braces(english): _in_braces(text)
        for english, text in entries.items()
        if isinstance(english, str) and english and text
    }


def _in_braces(text: str) -> str:
    """Catalogues made from Django's templates write {contact} as %(contact)s."""
    return re.sub(r"%\((\w+)\)s", r"{\1}", text)
