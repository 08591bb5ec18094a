"""The Recruit tab's panels on who may enter, and on outside surveys."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from core.access import may
from core.addresses import absolute
from experiments.builder.draft import Draft
from experiments.models import Study
from experiments.paradigms.handover import HandoverSettings
from experiments.study_access import draft_design, latest_design
from experiments.study_pages import study_panel
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from participants.admission.cautions import cautions
from participants.admission.handover import return_path

EDIT = "experiments.change_study"
QUALTRICS_TICKET = "${e://Field/ticket}"


@study_panel("admin/admission/rules.html", needs="experiments.view_study", on="recruit")
def rules(request: HttpRequest, study: Study) -> dict[str, Any]:
    if (design := _design(study)) is None:
        return {}
    return {
        "entry": design.entry,
        "has_panel": bool(panel_of(design)),
        "screening": list(dict.fromkeys(s.name for s in design.steps if s.type == "screening")),
        "cautions": list(cautions(design, request.user)),
        "new_screening": _new_screening(study),
        "may_edit": may(request.user, EDIT, study),
    }


@study_panel("admin/admission/surveys.html", needs=EDIT, on="recruit")
def surveys(request: HttpRequest, study: Study) -> dict[str, Any]:
    if (design := _design(study)) is None:
        return {}
    found = {
        (step.name, settings.address, settings.code): {
            "step": step.name,
            "settings": settings,
            "link": absolute(request, return_path(study.slug, settings.code, QUALTRICS_TICKET)),
        }
        for step in design.steps
        if isinstance(settings := step.paradigm.settings, HandoverSettings)
    }
    return {
        "surveys": list(found.values()),
        "ticket": QUALTRICS_TICKET,
        "idle_minutes": design.idle_minutes,
    }


def _design(study: Study) -> Design | None:
    """What the next participant would get. A paused study's edits apply when it reopens."""
    return latest_design(study) if study.status == Study.Status.OPEN else draft_design(study)


def _new_screening(study: Study) -> str:
    """The builder's page for adding the step, just after consent."""
    types = [step.get("type") for step in Draft.of(study.text).data["timeline"]]
    after = {"after": types.index("consent")} if "consent" in types else {}
    query = {"type": "screening", **after}
    return reverse("admin:study_build_new_step", args=[study.pk], query=query)
