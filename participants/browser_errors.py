"""What went wrong in participants' browsers, as their pages report it."""

import re

from django.db.models import QuerySet
from django.utils import timezone

from core.redaction import PRIVATE
from participants.hints import hint
from participants.log import NoSuchRun
from participants.models import BrowserError, Run, Status

MOST_IN_A_RUN = 20
LONGEST_TEXT = 300

ORIGIN = re.compile(r"https?://[^/\s]+(?=/)")
QUERY = re.compile(r"\?[^\s.]\S*")  # but not the `?.` of quoted code
# Each of these also claims to be some of those after it.
BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser/": "Samsung Internet",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "Chrome/": "Chrome",
    "CriOS/": "Chrome",
    "Safari/": "Safari",
}


def record(token: str, message: str, place: str, user_agent: str) -> None:
    """Keep the error, unless the run has it already, has its fill of them, or refused consent."""
    run = Run.objects.filter(token=token).only("study_id", "source", "step", "ending").first()
    if run is None:
        raise NoSuchRun
    if run.ending == Status.DECLINED:
        return
    error = {"message": _scrubbed(message, token), "place": _scrubbed(place, token)}
    browser = next((name for mark, name in BROWSERS.items() if mark in user_agent), "Other")
    about = {"step": run.step, "browser": browser, "received_at": timezone.now()}
    # Errors often come at once. Only one gets each number, so the limit holds with no lock.
    for _ in range(MOST_IN_A_RUN):
        known = list(run.browser_errors.values("message", "place"))
        if error in known or len(known) >= MOST_IN_A_RUN:
            return
        if run.browser_errors.get_or_create(number=len(known), defaults=error | about)[1]:
            hint(run.study_id, run.source)
            return


def errors_of(run: Run) -> QuerySet[BrowserError]:
    """In the order in which they came."""
    return run.browser_errors.order_by("number")


def _scrubbed(text: str, token: str) -> str:
    """One short line, with nothing that opens a run or names a person."""
    text = PRIVATE.sub("…", QUERY.sub("", ORIGIN.sub("", text))).replace(token, "…")
    return " ".join(text.replace("\0", " ").split())[:LONGEST_TEXT]
