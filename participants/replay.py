"""Draw a stored screen with the participant's own code and styles, for a frame in the admin."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from django.http import HttpResponse
from django.urls import reverse

from experiments import registry
from experiments.paradigms.base import Json
from experiments.studyfile.design import Design
from participants.pages import browser_strings, page

# The sandbox leaves the page with no origin: no storage, no cookies, no way into the admin's page.
# Such a page may not fetch a paradigm's script either, so that comes inside it, as `data:`.
INERT = "sandbox allow-scripts; script-src 'self' data:; connect-src 'none'; form-action 'none'"


def frame(design: Design, screens: Sequence[Json]) -> HttpResponse:
    """Shows the first screen, and the next one only if the first goes on by itself."""
    types = {screen["type"] for screen in screens} - {"end"}
    scripts = {name: registry.paradigms()[name].script() for name in sorted(types)}
    styles = [
        reverse("paradigm-file", args=[name, "css"])
        for name, script in scripts.items()
        if script.with_suffix(".css").is_file()
    ]
    setup = {
        "screens": list(screens),
        "strings": browser_strings(design.language, design.strings),
        "scripts": {name: _inlined(script) for name, script in scripts.items()},
    }
    response = page("../admin/participants/run/frame", design, setup=setup, styles=styles)
    response["Content-Security-Policy"] += f"; {INERT}"
    response["X-Frame-Options"] = "SAMEORIGIN"
    return response


def _inlined(script: Path) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{b64encode(script.read_bytes()).decode()}"
