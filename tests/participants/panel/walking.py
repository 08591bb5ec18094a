"""A study with a live panel, for tests/walk."""

from core import teams
from experiments.studies import load_study, open_study
from participants import effects
from participants.panel.models import Expert
from tests.participants.panel.support import import_cases, panel_text
from tests.support.database import Person

FOR_THE_TEAM = ["canary-reader", "canary-case"]
FOR_THE_OWNER = ["canary-link"]


def furnish(lab):
    import_cases([0.8] * 2, lab.folder, words="Canary-case", by=lab.owner)
    text = panel_text({"slug": "panel"}, experts=["canary-reader", "b", "c"])
    lab.panel = open_study(load_study(text, "panel.yaml", by=lab.owner).study)
    teams.set_member(lab.panel, lab.viewer, "viewer", by=lab.owner)
    Expert.objects.filter(name="b").update(key="canary-link")
    expert = Person(lab.panel, "b", recruiter="panel")
    expert.act(next=True)
    effects.settle(expert.run.token, expert.run.started_at, simulated=True)


def values(lab, name):
    return {"pk": lab.panel.pk} if name in ("study_panel", "study_panel_change") else {}


def bodies(lab, form):
    deeds = ("replace", "away", "fit")
    return {"study_panel_change": lambda: [{"do": deed, "expert": "b"} for deed in deeds]}
