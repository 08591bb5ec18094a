"""What a recruiter is. A plain link needs no more than this, and the others build on it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import ClassVar, Literal
from urllib.parse import quote, unquote

from django.urls import reverse
from django.utils.crypto import constant_time_compare

from experiments.models import Study
from experiments.paradigms.base import Json
from participants.models import LONGEST_ID, Run
from participants.recruiters.exits import Departure, Exit

# A link's template that nothing filled in, such as {{%PROLIFIC_PID%}} or ${workerId}.
PLACEHOLDER = re.compile(r"[{$%\[]+[\w:/ .-]+[%}\]]+")

Reason = Literal[
    "no_id", "bad_id", "wrong_recruiter", "unfilled", "bad_key", "unsigned", "cannot_verify",
    "not_accepted", "foreign_host", "bad_ticket", "other_browser",
    "not_open", "paused", "closed", "full", "took_part_before", "not_invited", "wrong_device",
    "took_part_here", "not_on_panel",
]  # fmt: skip


class Refused(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def is_placeholder(text: str) -> bool:
    """Some sites encode a link's placeholders, and so never fill them in."""
    return any(PLACEHOLDER.fullmatch(each.strip()) for each in (text, unquote(text)))


@dataclass(frozen=True)
class Visit:
    """Someone opening a study's link."""

    study: Study
    query: Mapping[str, str]
    site_url: str
    browser: str
    """A random secret that tells this browser from others."""

    def filled(self, param: str) -> str:
        """The parameter's value, or nothing if it still holds a placeholder."""
        text = self.query.get(param, "").strip()
        return "" if is_placeholder(text) else text

    def fingerprint(self, purpose: str = "") -> str:
        return sha256(f"{self.browser}:{purpose}".encode()).hexdigest()[:20]


class Recruiter:
    name: ClassVar[str] = "link"
    label: ClassVar[str] = "A plain link"
    id_param: ClassVar[str] = "participant"
    other_params: ClassVar[tuple[str, ...]] = ()
    link_query: ClassVar[str] = ""
    """What the researcher's link needs for the recruiter to fill in."""
    knows_browsers: ClassVar[bool] = False
    """Whether it needs `Visit.browser` to last, which takes a cookie."""
    has_secret_links: ClassVar[bool] = False
    """Whether its links can't be guessed, so that one reopens its run in any browser."""

    @property
    def advice(self) -> str:
        """The template that tells someone who is refused what to do next."""
        return f"participants/recruiters/{self.name}.html"

    def link(self, study: Study, site_url: str = "") -> str:
        """The link to paste, placeholders and all."""
        query = f"?{self.link_query}" if self.link_query else ""
        return f"{site_url.rstrip('/')}{reverse('landing', args=[study.slug])}{query}"

    def sent(self, visit: Visit) -> bool:
        return bool(visit.filled(self.id_param))

    def person(self, visit: Visit) -> str:
        """Their ID. This and the checks below raise `Refused`."""
        if person := visit.filled(self.id_param):
            return person
        raise Refused(self.without_an_id(visit))

    def without_an_id(self, visit: Visit) -> Reason:
        return "no_id"

    def params(self, visit: Visit) -> dict[str, str]:
        """What else to keep with their run."""
        given = {param: visit.filled(param)[:LONGEST_ID] for param in self.other_params}
        return {param: text for param, text in given.items() if text}

    def check_newcomer(self, visit: Visit) -> Mapping[str, str]:
        """Returns the query with which they go on."""
        return visit.query

    def check_return(self, visit: Visit, run: Run) -> None:
        """Whether this visitor may open the run that has their ID."""

    def welcome_back(self, visit: Visit, run: Run) -> None:
        """They have pressed Start or Continue, and may go in."""

    def default_codes(self, study_id: int) -> dict[Exit, str]:
        """For the exits to which the study file gives none."""
        return {}

    def way_back(self, departure: Departure) -> Json:
        """What the last screen offers, as static/participant/end.js reads it."""
        completion, code = departure.completion, departure.code
        address = completion.return_url or ""
        if departure.stopped and completion.partial_return_url:
            address = completion.partial_return_url
        # An address without {code} may hold the code for finishing, so only finishers get it.
        elif not (address and code and (departure.finished or "{code}" in address)):
            return {}
        return {"return_url": address.replace("{code}", quote(code or "", safe=""))}


class Site(Recruiter):
    """One that puts the ID in the link itself, so that nobody is asked to type it."""

    def without_an_id(self, visit: Visit) -> Reason:
        unfilled = is_placeholder(visit.query.get(self.id_param, ""))
        return "unfilled" if unfilled else "wrong_recruiter"


class OneBrowser(Recruiter):
    """One whose IDs can be guessed or passed on, so that an ID alone reopens nothing."""

    knows_browsers = True

    def params(self, visit: Visit) -> dict[str, str]:
        return {"browser": visit.fingerprint(self.person(visit))}

    def check_return(self, visit: Visit, run: Run) -> None:
        began_in = run.recruiter_params.get("browser", "")
        if not constant_time_compare(began_in, self.params(visit)["browser"]):
            raise Refused("other_browser")
