"""The open study has a listing, and the draft has only a token. Prolific can't be reached."""

from core import vault
from participants.prolific import jobs
from participants.prolific.models import TOKEN, Listing
from tests.participants.prolific.support import TERMS

FOR_THE_TEAM = ["canary-listing"]
FOR_THE_OWNER = ["canary-prolific-id", "canary-entered"]


def furnish(lab):
    for study in (lab.study, lab.draft):
        vault.keep(study, TOKEN, "a-token")
    listing, _ = Listing.objects.update_or_create(
        study=lab.study,
        defaults={"prolific_id": "listed", "name": "Canary-listing", "status": "ACTIVE"}
        | {"currency": "GBP", "reward": 150, "places": 20, "hooked": True},
    )
    listing.submissions.create(
        prolific_id="submission",
        participant_id="canary-prolific-id",
        entered_code="canary-entered",
        status="RETURNED",
    )
    Listing.objects.create(
        study=lab._study(lab.draft.text.replace("canary-draft", "listed"), lab.owner),
        prolific_id="unused",
        status="UNPUBLISHED",
        reward=150,
        places=20,
    )
    lab.jobs["study_prolific_progress"] = jobs.sync_listing.enqueue(
        lab.study, study_id=lab.study.pk
    )


def values(lab, name):
    others = {
        "study_prolific_draft": lab.draft.pk,
        "study_prolific_attach": Listing.objects.get(prolific_id="unused").study_id,
    }
    return {"pk": others[name]} if name in others else {}


def bodies(lab, form):
    return {
        "study_prolific_token": lambda: [{"token": "another"}, {"do": "forget"}],
        "study_prolific_draft": lambda: [TERMS],
        "study_prolific_attach": lambda: [{"do": "detach"}],
        "study_prolific_status": lambda: [{"change": each} for each in ("pause", "stop")],
        "study_prolific_sync": lambda: [{}],
        "study_prolific_webhooks": lambda: [{"do": "off"}],
    }
