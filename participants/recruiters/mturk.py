"""Amazon Mechanical Turk: an external question in a frame, or a survey link and a code."""

from django.conf import settings

from experiments.paradigms.base import Json
from participants.models import Run
from participants.recruiters.base import Reason, Refused, Site, Visit
from participants.recruiters.exits import Departure
from participants.recruiters.origins import allowed_origin

PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
SURVEY_QUERY = "ask=workerId"
"""A survey link brings no ID, so this has the page ask for it."""


class MTurk(Site):
    name, label = "mturk", "MTurk"
    id_param = "workerId"
    other_params = ("assignmentId", "hitId")

    def sent(self, visit: Visit) -> bool:
        return super().sent(visit) or _is_preview(visit) or _is_survey(visit)

    def person(self, visit: Visit) -> str:
        if _is_preview(visit):
            raise Refused("not_accepted")
        worker = super().person(visit)
        return worker.upper() if _is_survey(visit) else worker  # which they typed

    def without_an_id(self, visit: Visit) -> Reason:
        return "no_id" if _is_survey(visit) else super().without_an_id(visit)

    def params(self, visit: Visit) -> dict[str, str]:
        if not (address := visit.filled("turkSubmitTo")):
            return super().params(visit)
        # Whoever made the link chose this, and the worker's code will be sent there.
        if not (origin := allowed_origin(address, settings.MTURK_ORIGINS)):
            raise Refused("foreign_host")
        return super().params(visit) | {"turkSubmitTo": origin}

    def welcome_back(self, visit: Visit, run: Run) -> None:
        """Accepting the HIT anew makes a new assignment, for which no finished run counts."""
        params = self.params(visit)
        if "turkSubmitTo" in params and params != run.recruiter_params:
            Run.objects.filter(pk=run.pk, ending="").update(recruiter_params=params)

    def way_back(self, departure: Departure) -> Json:
        if not (departure.run_id and departure.code) or departure.exit == "no_consent":
            return super().way_back(departure)
        params = Run.objects.get(pk=departure.run_id).recruiter_params
        origin = allowed_origin(params.get("turkSubmitTo", ""), settings.MTURK_ORIGINS)
        if not (origin and (assignment := params.get("assignmentId"))):
            return super().way_back(departure)
        fields = {"assignmentId": assignment, "code": departure.code}
        return {"submit": {"action": f"{origin}/mturk/externalSubmit", "fields": fields}}


def _is_preview(visit: Visit) -> bool:
    return visit.query.get("assignmentId") == PREVIEW


def _is_survey(visit: Visit) -> bool:
    return visit.query.get("ask") == "workerId"
