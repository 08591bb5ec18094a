"""Studies that pay, and many people who have finished them."""

import re
from datetime import timedelta
from urllib.parse import urlencode

from django.db.models import F
from django.utils import timezone

from core import vault
from experiments.versions import design_of
from participants.models import Run
from participants.pay import checking, review, terms
from participants.pay.jobs import approve_and_send
from participants.pay.ledger import enter_finished
from participants.pay.models import Batch, Entry, Transfer
from participants.prolific.models import TOKEN, Listing
from participants.prolific.sync import sync
from tests.support.database import opened
from tests.support.studies import advice

BONUSES = review.Way("bonuses", "prolific", "GBP", False)
APPROVALS = review.Way("approvals", "prolific", "GBP", True)
FILE = review.Way("file", "prolific", "GBP", False)


def paying(currency="GBP", **settings):
    """A point is worth one minor unit."""
    return opened(advice(), bonus={"cents_per_point": 1, "currency": currency}, **settings)


def finish(study, points, recruiter="link", minutes=10, enter=True, **fields):
    """A finished run for each number of points, stored without playing it."""
    now, first = timezone.now(), study.runs.count()
    condition = design_of(study.version_id).conditions[0].name
    began = dict.fromkeys(["step_began", "entry_began", "screen_began"], now.isoformat())
    done = began | {"order": [0], "lengths": [3], "ending": "completed"}

    def run(number, earned):
        usual = {
            "source": "live",
            "condition": condition,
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


def listed(api, points, currency="GBP", cap=10**7, **settings):
    """A study on the mock, with a submission awaiting review for each who finished."""
    study = paying(currency, **settings)
    vault.keep(study, TOKEN, api.token)
    there = api.add_study()
    Listing.objects.create(
        study=study, prolific_id=there, status="ACTIVE", currency="GBP", reward=150, places=20
    )
    for run in finish(study, points, "prolific", enter=False):
        api.add_submission(there, participant_id=run.recruiter_id)
    sync(study)
    enter_finished(study)
    terms.set_caps(study, {"GBP": cap}, by=None)
    return study


def approve(study, way=BONUSES):
    """Everyone who can be paid that way."""
    lines = [line for line in review.lines(study, way) if not line.obstacle]
    ids = [line.run.pk for line in lines]
    return approve_and_send(study, way, ids, review.digest(way, lines), by=None)


def let_time_pass(hours=2):
    for model, field in [(Batch, "called_at"), (Entry, "changed_at"), (Transfer, "checked_at")]:
        model.objects.update(**{field: F(field) - timedelta(hours=hours)})


def look(study):
    checking.check(study, checking.watched())


def declare_all_unpaid(study):
    ids = list(checking.unknown(study).values_list("pk", flat=True))
    checking.declare_unpaid(study, ids, "Not among the transactions", by=None)


def once_each(points):
    """The mock's record, if all is well."""
    return {f"person-{number}": [cents] for number, cents in enumerate(points)}


def page(study, name="", query=None):
    address = f"/admin/experiments/study/{study.pk}/pay/{name and name + '/'}"
    return f"{address}?{urlencode(query)}" if query else address


def confirmation(client, address):
    """What a browser would post from the review page as it is now."""
    text = client.get(address).text
    [reviewed] = re.findall(r'name="reviewed" value="(\w+)"', text)
    ticked = re.findall(r'name="run" value="(\d+)"[^>]* checked', text)
    return {"do": "confirm", "reviewed": reviewed, "run": ticked}
