"""What a researcher does for a live panel. The admin and the command both come through here."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlencode

from django.db import transaction
from django.utils import timezone

from core import audit
from core.access import Actor
from experiments.models import Study
from experiments.paradigms.expert_labels.settings import PanelSettings
from experiments.studies import lock, study_file
from experiments.studyfile.panels import panel_of
from experiments.versions import design_of
from participants.models import Source
from participants.panel import jobs
from participants.panel.models import Expert, Panel, new_secret
from participants.panel.recruiter import ByInvitation
from participants.panel.roster import Member, members_of
from participants.rights.receipts import new_receipt
from relylab.errors import UserError, suggest


class Invitation(NamedTuple):
    expert: Expert
    link: str | None
    can_be_asked: bool
    has_withdrawn: bool


def has_panel(study: Study) -> bool:
    """Every page of every study asks, so most are told by their text alone."""
    if "expert_labels" in study.text:
        with suppress(UserError):
            return bool(settings_of(study))
    return False


def settings_of(study: Study) -> PanelSettings:
    """Those that experts get, or will once the study opens."""
    design = design_of(study.version_id) if study.version_id else study_file(study).design
    if (settings := panel_of(design)) is None:
        raise UserError(
            f"The study '{study.slug}' has no expert panel. Add an `expert_labels` step and open "
            "the study, or start from the preset `expert-panel`."
        )
    return settings


def experts_of(study: Study) -> list[Expert]:
    """In the study's order. There are none until it has been opened."""
    names = settings_of(study).experts
    stored = Expert.objects.filter(study=study, name__in=names)
    return sorted(stored, key=lambda expert: names.index(expert.name))


def invitations_of(study: Study, site_url: str) -> list[Invitation]:
    """One who withdrew has no link to be sent. Their old one only tells them so."""
    members, invitations = _members(study), []
    for expert in experts_of(study):
        member = members.get(expert.name)
        is_gone, has_withdrawn = (
            (member.is_gone, member.has_withdrawn) if member else (False, False)
        )
        link = None if has_withdrawn else link_of(study, expert, site_url)
        invitations.append(Invitation(expert, link, not is_gone, has_withdrawn))
    return invitations


def link_of(study: Study, expert: Expert, site_url: str) -> str | None:
    query = urlencode({ByInvitation.id_param: expert.key})
    return f"{ByInvitation().link(study, site_url)}?{query}" if expert.key else None


@transaction.atomic
def replace_link(study: Study, name: str, *, by: Actor = None) -> None:
    """Whoever had the old link had the run's address and receipt too, so all three change."""
    expert = _find(lock(study), name)
    if not expert.key:
        raise UserError(f"The ID of {name} has been removed, so no link leads to their run.")
    expert.key = new_secret()
    expert.save(update_fields=["key"])
    theirs = study.runs.filter(source=Source.LIVE, recruiter=ByInvitation.name, recruiter_id=name)
    theirs.update(token=new_secret(), receipt=new_receipt())
    audit.record(by, audit.EDIT, study, f"Replaced the link of the expert {name}.")


@transaction.atomic
def set_away(study: Study, name: str, *, away: bool, by: Actor = None) -> None:
    expert = _find(study, name)
    if (member := _members(study).get(name)) and member.is_gone:
        raise UserError(f"{name} has finished or left, and is asked nothing more.")
    if Expert.objects.filter(pk=expert.pk, away=not away).update(away=away):
        audit.record(by, audit.EDIT, study, f"Marked {name} as {'away' if away else 'back'}.")
        if panel := Panel.objects.latest_of(study, Source.LIVE):
            jobs.tend_panel.enqueue(study, panel=panel.pk)


@transaction.atomic
def fit_again(study: Study) -> None:
    if panel := Panel.objects.locked().filter(study=study, source=Source.LIVE).first():
        jobs.refit_panel.enqueue(study, panel=panel.pk, number=panel.ask_for_a_fit(timezone.now()))
        panel.save()


def _find(study: Study, name: str) -> Expert:
    experts = {expert.name: expert for expert in experts_of(study)}
    if not experts:
        raise UserError(f"Open the study '{study.slug}' first, which makes its experts' links.")
    if name not in experts:
        raise UserError(f"The panel has no expert '{name}'. {suggest(name, experts)}")
    if (member := _members(study).get(name)) and member.has_withdrawn:
        raise UserError(f"{name} has withdrawn, and is asked nothing more.")
    return experts[name]


def _members(study: Study) -> dict[str, Member]:
    panel = Panel.objects.latest_of(study, Source.LIVE)
    return {each.name: each for each in members_of(panel, timezone.now())} if panel else {}
