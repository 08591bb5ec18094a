"""Studies that pay, and many people who have finished them."""

from datetime import timedelta

from django.utils import timezone

from participants.models import Run
from participants.pay.ledger import enter_finished
from tests.support.database import opened
from tests.support.studies import advice


def paying(currency="GBP", **settings):
    """A point is worth one minor unit."""
    return opened(advice(), bonus={"cents_per_point": 1, "currency": currency}, **settings)


def finish(study, points, recruiter="link", minutes=10, enter=True, **fields):
    """A finished run for each number of points, stored without playing it."""
    now, first = timezone.now(), study.runs.count()
    began = dict.fromkeys(["step_began", "entry_began", "screen_began"], now.isoformat())
    done = began | {"order": [0], "lengths": [3], "ending": "completed"}

    def run(number, earned):
        usual = {
            "source": "live",
            "pseudonym": f"P{number:05}",
            "token": f"{study.slug}-{number}",
            "recruiter": recruiter,
            "recruiter_id": f"person-{number}",
            "recruiter_params": {},
            "progress": done | {"earned": {"main": str(earned)}},
            "ending": "completed",
            "duration": timedelta(minutes=minutes),
        }
        times = dict.fromkeys(["started_at", "last_seen_at", "expires_at"], now)
        return Run(study=study, version_id=study.version_id, **usual | times | fields)

    runs = Run.objects.bulk_create(run(*each) for each in enumerate(points, first))
    if enter:
        enter_finished(study)
    return runs


def states(study, **which):
    entries = study.pay_entries.filter(**which).exclude(amount=0)
    return list(entries.order_by("run", "pk").values_list("state", flat=True))
