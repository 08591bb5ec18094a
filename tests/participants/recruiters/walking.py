from django.conf import settings
from django.utils import timezone

from participants.recruiters.models import Credit, Setup, Ticket

FOR_THE_OWNER = ["CANARYTICKET", "CANARY-EXIT", "canary-experiment", "canary-workspace"]


def furnish(lab):
    Setup.objects.update_or_create(
        study=lab.study,
        defaults={
            "prolific_codes": {"no_consent": "CANARY-EXIT"},
            "prolific_workspace": "canary-workspace",
            "sona_address": f"{settings.SONA_ORIGINS[0]}/?experiment_id=canary-experiment",
        },
    )
    Ticket.objects.create(study=lab.study, number=1, code="CANARYTICKET")
    Credit.objects.create(run=lab.run, state="failed", next_try_at=timezone.now())


def queries(lab):
    return {"study_tickets": [{"print": ""}, {"download": ""}]}


def bodies(lab, form):
    path = "/services/SonaAPI.svc/WebstudyCredit?experiment_id=1&credit_token=new"
    return {
        "study_exit_codes": lambda: [{}],
        "study_signed_links": lambda: [{"workspace": "new"}],
        "study_tickets": lambda: [{"count": 1}],
        "study_sona": lambda: [
            {"address": settings.SONA_ORIGINS[0] + path},
            {"retry": "all"},
            {"settled": Credit.objects.get().pk},
        ],
    }
