"""The one way into a study that has a panel."""

from django.utils.crypto import constant_time_compare

from experiments.studyfile.panels import panel_of
from experiments.versions import design_of
from participants.panel.models import Expert
from participants.recruiters.base import Recruiter, Refused, Visit


class ByInvitation(Recruiter):
    """The link holds a secret, and the run's ID is the name that it stands for."""

    name, label = "panel", "Each expert's own link"
    id_param = "expert"
    has_secret_links = True

    def sent(self, visit: Visit) -> bool:
        return False

    def person(self, visit: Visit) -> str:
        version, key = visit.study.version_id, visit.filled(self.id_param)
        named = panel.experts if version and (panel := panel_of(design_of(version))) else []
        for expert in Expert.objects.filter(study=visit.study, name__in=named).exclude(key=""):
            if constant_time_compare(expert.key, key):
                return expert.name
        raise Refused("not_on_panel")
