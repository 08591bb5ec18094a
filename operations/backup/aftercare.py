"""The world went on after the backup was made. Keep the restored site from acting as if not."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.apps import apps
from django.contrib.auth.models import User

from core import audit, vault
from core.jobs import cancel
from core.models import Invitation, Job, Secret
from experiments.models import Study
from operations.backup.manifest import Manifest, key_check
from participants.admission.models import Trace
from participants.pay.holds import hold
from participants.recruiters.models import Setup
from participants.rights.jobs import forget_ids_now
from participants.rights.lists import Listed, withdraw_listed


@dataclass(frozen=True, order=True)
class LostSecret:
    name: str
    of: str
    """A study's slug, or the name of an account or a language model."""
    is_account: bool


@dataclass
class Outcome:
    same_key: bool
    secrets: list[LostSecret]
    unrecognised: list[str]
    """Studies that, under another key, no longer know the people whose IDs were removed."""
    pay_held: list[str]
    open_studies: list[str]
    withdrawn_again: int
    jobs_cancelled: int
    invitations_revoked: int


def make_safe(manifest: Manifest, withdrawn: Collection[Listed]) -> Outcome:
    studies, same_key = Study.objects.order_by("slug"), manifest.key_check == key_check()
    for study in studies:
        text = f"Restored from a backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC."
        audit.record(None, audit.EDIT, study, text)
    traced = studies.none() if same_key else studies.filter(pk__in=Trace.objects.values("study"))
    return Outcome(
        same_key=same_key,
        jobs_cancelled=_cancel_jobs(),
        # Any of them may have been used or revoked since.
        invitations_revoked=Invitation.objects.all().delete()[0],
        secrets=sorted(_unreadable_secrets()),
        pay_held=[study.slug for study in studies if hold(study, since=manifest.made_at)],
        withdrawn_again=withdraw_listed(withdrawn),
        unrecognised=[study.slug for study in traced],
        open_studies=[study.slug for study in studies.filter(status=Study.Status.OPEN)],
    )


def _cancel_jobs() -> int:
    """They have probably been done since. Regular ones come round again by themselves."""
    jobs = list(Job.objects.unfinished().exclude(kind=forget_ids_now.name))
    for job in jobs:
        cancel(job)
    return len(jobs)


def _unreadable_secrets() -> Iterator[LostSecret]:
    """They stay, so that they work again if the old key turns up."""
    for secret in Secret.objects.all():
        label, _, pk = secret.subject.partition(":")
        subject = apps.get_model(label)._default_manager.filter(pk=pk).first()
        if subject and not vault.is_readable(secret):
            owner = subject.study if isinstance(subject, Setup) else subject
            yield LostSecret(secret.name, str(owner), isinstance(owner, User))
