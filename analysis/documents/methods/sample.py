"""Read a study's runs as its report does."""

from collections import defaultdict

from django.db.models import Count, QuerySet

from analysis.documents.methods.record import Chats, Sample
from analysis.exclusions import rules_of
from analysis.labels import are_panels
from analysis.reading import frame_of, read_study_trials, with_roster
from analysis.results import roster_of
from analysis.tables import study_table
from experiments.models import Study, Version
from experiments.money import money
from participants.models import Run, ServerEvent
from participants.pay import book
from participants.pay.ledger import listings
from participants.pay.models import Entry
from relylab.errors import NoTrials
from relylab.report.chapters import flow


def sample_of(study: Study, source: str, described: Version, *, only: bool) -> Sample | None:
    """With `only`, the runs of other versions than the one described don't count."""
    runs = study.runs.filter(source=source, **{"version": described} if only else {})
    if not runs.exists():
        return None
    options = {"source": source} | ({"version": str(described.number)} if only else {})
    roster = roster_of(study, source, options)
    try:
        trials = with_roster(read_study_trials(study, options)[0], roster)
        roster, analysed, rules = trials.roster, trials.frame["participant"].unique(), trials.rules
    except NoTrials:
        trials, analysed, rules = None, _experts_in(study, source), [rules_of(study)]

    people = frame_of(study_table(study, "participants", source))
    people = people[people["participant"].isin(roster["participant"])]
    recruiters = runs.values_list("recruiter").annotate(count=Count("pk")).order_by("-count")
    return Sample(
        people=people.assign(analysed=people["participant"].isin(analysed)),
        flow=next(flow.of_roster(roster, analysed, rules)).data,
        trials=trials,
        rules=rules_of(study),
        recruiters=dict(recruiters),
        base_pay=_base_pay_of(study, runs),
        chats=_chats(runs.filter(version=described)),
        players=sorted(set(people["played_by"])) if "played_by" in people else ["bot"],
    )


def _experts_in(study: Study, source: str) -> list[str]:
    """A panel's labels are no trials to analyse, and those who gave them count all the same."""
    table = study_table(study, "trials", source)
    return list({row["participant"] for row in table.rows}) if are_panels(table.contents) else []


def base_pay_on_offer(study: Study, recruiters: set[str | None]) -> list[str]:
    """As the ledger will enter it."""
    account, listing = book.account_of(study), listings().filter(study=study).first()
    amounts = []
    if listing and recruiters & {"prolific", None}:
        amounts.append(money(listing.reward, listing.currency))
        recruiters = recruiters - {"prolific", None}
    if account.base_pay and recruiters:
        amounts.append(money(account.base_pay, account.currency))
    return list(dict.fromkeys(amounts))


def _base_pay_of(study: Study, runs: QuerySet[Run]) -> list[str]:
    """What was entered for these runs, since the terms may have changed after they were paid."""
    entries = Entry.objects.filter(run__in=runs, kind=Entry.Kind.BASE, amount__gt=0)
    entered = sorted(set(entries.values_list("amount", "currency")))
    recruiters: set[str | None] = set(runs.values_list("recruiter", flat=True))
    return [money(*each) for each in entered] or base_pay_on_offer(study, recruiters)


def _chats(runs: QuerySet[Run]) -> dict[str, Chats]:
    """From the replies, since an administrator can point a provider's name at another model."""
    models: dict[str, set[str]] = defaultdict(set)
    adjusted = set()
    replies = ServerEvent.objects.filter(
        errand__run__in=runs, errand__kind="ask_model", is_last=True
    )
    for effect, result in replies.values_list("errand__effect", "result").iterator():
        details = result.get("details", {})
        if result["status"] == "done" and details.get("model"):
            models[effect["provider"]].add(details["model"])
        if "temperature" in details.get("adjusted", ()):
            adjusted.add(effect["provider"])
    return {name: Chats(sorted(found), name in adjusted) for name, found in models.items()}
