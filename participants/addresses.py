"""Links for a researcher to pass on."""

from django.conf import settings
from django.http import HttpRequest


def absolute(request: HttpRequest, path: str) -> str:
    """Not through `build_absolute_uri`, which would escape a recruiter's placeholders."""
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + path
