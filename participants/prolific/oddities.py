"""Runs that don't fit what Prolific says. They are for a person to look at, and change nothing."""

from typing import NamedTuple

from django.db.models import Count, Q

from participants.models import Run, RunQuerySet, Status
from participants.prolific.models import Listing, Submission
from participants.prolific.sync import runs_from_prolific


class Oddity(NamedTuple):
    title: str
    advice: str
    runs: Q


def kinds(listing: Listing) -> dict[str, Oddity]:
    finished = Q(ending=Status.COMPLETED)
    # One that began after the last whole sync just hasn't been looked for.
    looked_for = Q(started_at__lt=listing.synced_at) if listing.synced_at else Q(pk=None)
    return {
        "unknown": Oddity(
            "No submission on Prolific",
            "Nobody with this ID took the study there. The link may have been passed on or edited.",
            looked_for & Q(submission=None) & ~Q(recruiter_id=""),
        ),
        "session": Oddity(
            "Another SESSION_ID",
            "The person is in the study on Prolific, but their link named another submission.",
            Q(submission__other_session=True),
        ),
        "late": Oddity(
            "Finished after timing out",
            "Their responses are kept, and someone else may have had their place. "
            "Whether they are paid is settled on Prolific's own site.",
            finished & Q(submission__status=Submission.Status.TIMED_OUT),
        ),
        "returned": Oddity(
            "Finished, but returned",
            "They get no reward. If they returned it to take back their consent, withdraw the run.",
            finished & Q(submission__status=Submission.Status.RETURNED),
        ),
    }


def counted(listing: Listing) -> list[tuple[str, Oddity, int]]:
    """The kinds that there are runs of, with their keys and how many."""
    every = kinds(listing)
    counts = runs_from_prolific(listing.study_id).aggregate(
        **{f"n_{key}": Count("pk", filter=kind.runs) for key, kind in every.items()}
    )
    return [(key, kind, n) for key, kind in every.items() if (n := counts[f"n_{key}"])]


def runs_with(listing: Listing, kind: Oddity) -> RunQuerySet:
    return runs_from_prolific(listing.study_id).filter(kind.runs)


def of_run(listing: Listing, run: Run) -> list[Oddity]:
    return [k for k in kinds(listing).values() if runs_with(listing, k).filter(pk=run.pk).exists()]
