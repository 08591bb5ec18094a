"""Every recruiter, with the two that need no more than a few lines."""

from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from participants.panel.recruiter import ByInvitation
from participants.recruiters.base import Recruiter, Site, Visit
from participants.recruiters.lab import Lab
from participants.recruiters.mturk import MTurk
from participants.recruiters.prolific import Prolific
from participants.recruiters.sona import Sona


class Connect(Site):
    """Its two redirects are the study's `return_url` and `partial_return_url`."""

    name, label = "connect", "CloudResearch Connect"
    id_param = "participantId"
    other_params = ("assignmentId", "projectId")


class Anonymous(Recruiter):
    """Nobody has an ID, so a person is a browser. A study has to name this recruiter."""

    name, label = "anonymous", "An anonymous link"
    knows_browsers = True

    def sent(self, visit: Visit) -> bool:
        return False

    def person(self, visit: Visit) -> str:
        return visit.fingerprint()


# A recruiter adds its parameters to whatever the link holds, so those that do are tried first.
RECRUITERS: dict[str, Recruiter] = {
    each.name: each
    for each in (
        Prolific(),
        MTurk(),
        Connect(),
        Recruiter(),
        Sona(),
        Lab(),
        Anonymous(),
        ByInvitation(),
    )
}


def sole_recruiter(design: Design) -> Recruiter | None:
    """The only one that lets people in, if the study names one or has a panel of experts."""
    name = ByInvitation.name if panel_of(design) else design.recruiter
    return RECRUITERS[name] if name else None
