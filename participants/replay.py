"""Draw a stored screen with the participant's own code and styles, for a frame in the admin."""

from collections.abc import Sequence

from django.http import HttpResponse

from core.headers import PAGE
from experiments.paradigms.base import Json
from experiments.studyfile.design import Design
from participants import assets
from participants.pages import browser_strings, page

# The sandbox leaves the page with no origin: no storage, no cookies, no way into the admin's page.
INERT = {**PAGE, "sandbox": "allow-scripts", "connect-src": "'none'", "form-action": "'none'"}


def frame(design: Design, screens: Sequence[Json]) -> HttpResponse:
    """Shows the first screen, and the next one only if the first goes on by itself."""
    edition, types = assets.current(), {screen["type"] for screen in screens} - {"end"}
    setup = {
        "screens": list(screens),
        "strings": browser_strings(design.language, design.strings),
        "scripts": edition.scripts(types),
    }
    template = "../admin/participants/run/frame"
    response = page(
        template, design, policy=INERT, setup=setup, styles=edition.styles(types, assets.PARTS)
    )
    response["X-Frame-Options"] = "SAMEORIGIN"
    return response
