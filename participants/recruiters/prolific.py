"""Prolific's link and codes."""

from typing import get_args

from django.db import transaction
from django.urls import reverse

from core.secrets import readable_code
from experiments.models import Study
from experiments.studies import lock, study_file
from experiments.versions import design_of
from participants.recruiters.exits import Exit, own_codes
from participants.recruiters.models import Setup

QUERY = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


def link(study: Study, site_url: str) -> str:
    """The study URL to give Prolific, placeholders and all."""
    return f"{site_url.rstrip('/')}{reverse('landing', args=[study.slug])}?{QUERY}"


@transaction.atomic
def codes(study: Study) -> dict[Exit, str]:
    """A code for every exit. Any that the study file lacks is made once, and used from then on."""
    setup, _ = Setup.objects.get_or_create(study=lock(study))
    if not setup.prolific_codes:
        setup.prolific_codes = {exit: readable_code(8) for exit in get_args(Exit)}
        setup.save(update_fields=["prolific_codes"])
    design = design_of(study.version_id) if study.version_id else study_file(study).design
    return {**setup.prolific_codes, **own_codes(design.completion)}


def require_signed_links(study: Study, workspace_id: str) -> None:
    """Let in only those whose link Prolific signed for this workspace. An empty one ends that."""
    Setup.objects.update_or_create(study=study, defaults={"prolific_workspace": workspace_id})
