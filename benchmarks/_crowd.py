"""A busy installation, built quickly from a few bots' runs. Every run in it is simulated.

The copies are stored as live, since the pages count no others. Never build it in a real home.
"""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import cycle, islice

from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from analysis.jobs import work_out_results
from core import audit
from core.jobs.attempts import claim
from core.models import Job
from experiments.models import Study
from experiments.presets import preset_text
from experiments.simulation import Population, respond
from experiments.studies import load_study, open_study, pause_study
from experiments.versions import banks_of, design_of
from participants.bots.seats import LocalSeat
from participants.models import Remark, Run, Source
from relylab.models.judge import Judge
from stimuli.banks import bank_items, install_starter_bank, update_item
from stimuli.models import Bank, BankItem

BANK = "big"
FINISHERS_PER_LEAVER = 5
ACTIVE = 0.02  # of the runs, the latest
EXCLUDED_EVERY = 10

# A copy keeps its original's seed.
COPY_ROWS = """
    INSERT INTO {table} (run_id, {columns})
    SELECT twin.id, {values}
    FROM participants_run twin
    JOIN participants_run bot ON bot.seed = twin.seed AND bot.source = 'simulated'
    JOIN {table} own ON own.run_id = bot.id
    WHERE twin.source = 'live' AND twin.id > %s AND bot.study_id = twin.study_id
"""


def build(*, runs: int, items: int, trials: int) -> None:
    """An open study with all the runs, a paused one and a draft, all on the one bank."""
    bank = Bank.objects.create(name=BANK, imported_at=timezone.now())
    add_items(items)
    study = open_study(_study("open", trials))
    pause_study(open_study(_study("paused", trials)))
    _study("draft", trials)
    _play_bots(study, leaving_after=trials)
    add_runs(runs)
    # So that the frozen banks differ from the bank as it is now.
    first = bank.items.get(position=0)
    update_item(first, first.to_item().model_copy(update={"topic": "edited"}))


def store_results() -> None:
    """Do what the Results page leaves to a job."""
    study = Study.objects.get(slug="open")
    work_out_results.enqueue(study, slug=study.slug, source=Source.LIVE, by=[])
    while attempt := claim():
        attempt.perform()
    assert work_out_results.jobs(study).get().status == Job.Status.DONE


def add_items(count: int) -> None:
    bank = Bank.objects.get(name=BANK)
    starters = islice(cycle(bank_items(install_starter_bank())), count)
    stored = []
    for position, item in enumerate(starters, bank.items.count()):
        own = {"id": f"{item.id}-{position}", "question": f"{item.question} (Copy {position}.)"}
        stored.append(BankItem.from_item(item.model_copy(update=own), bank=bank, position=position))
    BankItem.objects.bulk_create(stored, batch_size=1000)
    Bank.objects.filter(pk=bank.pk).update(edited_at=timezone.now())


@transaction.atomic
def add_runs(count: int) -> None:
    study, last = Study.objects.get(slug="open"), Run.objects.latest("pk").pk
    copies = Run.objects.bulk_create(_copies(study, count, first=last), batch_size=500)
    for relation in Run._meta.related_objects:
        _copy_rows(relation.related_model, after=last)
    Remark.objects.bulk_create(
        Remark(run=run, kind=Remark.Kind.EXCLUDED, author="researcher", text="Simulated.")
        for run in copies[::EXCLUDED_EVERY]
    )
    for run in copies[::EXCLUDED_EVERY]:
        audit.record(None, audit.EXCLUSION, study, f"Excluded the run {run}.")


def _study(slug: str, trials: int) -> Study:
    text = preset_text("judge-advisor", slug).replace("bank: starter", f"bank: {BANK}")
    text = text.replace("trials: 12", f"trials: {trials}")
    text = re.sub(r"participants: \d+", "participants: 20000\nexclude: {incomplete: true}", text)
    return load_study(text, f"{slug}.yaml").study


def _play_bots(study: Study, *, leaving_after: int) -> None:
    version = str(study.version_id)
    population = Population(design_of(version), banks_of(version), Judge())
    for number in range(FINISHERS_PER_LEAVER + 1):
        seat = LocalSeat(study, f"bot:{number}")
        bot, state = population.member(seat.run.condition, seat.run.seed), seat.state()
        while state["screen"]["type"] != "end" and (number or state["seq"] < leaving_after):
            action, client = respond(bot, state["screen"])
            assert action is not None  # this study has no waits
            state = seat.act(state["seq"], action, client)


def _copies(study: Study, count: int, *, first: int) -> Iterator[Run]:
    """One arrives each minute or so, up to now."""
    bots = list(study.runs.filter(source=Source.SIMULATED).values())
    now = timezone.now()
    for number, bot in enumerate(islice(cycle(bots), count)):
        name, seen = f"{first + number:010}", now - timedelta(minutes=count - number)
        recent = number >= count * (1 - ACTIVE)
        own = dict.fromkeys(["pseudonym", "token", "code"], name) | {
            "id": None,
            "source": Source.LIVE,
            "slot": number,
            "recruiter_id": f"person-{name}",
            "started_at": seen - (bot["last_seen_at"] - bot["started_at"]),
            "last_seen_at": seen,
            "expires_at": now + timedelta(days=1) if recent else seen,
        }
        yield Run(**bot | own)


def _copy_rows(model: type[Model], *, after: int) -> None:
    names = [str(each.column) for each in model._meta.fields if each.name not in ("id", "run")]
    quoted = [connection.ops.quote_name(name) for name in names]
    statement = COPY_ROWS.format(
        table=model._meta.db_table,
        columns=", ".join(quoted),
        values=", ".join(f"own.{name}" for name in quoted),
    )
    with connection.cursor() as cursor:
        cursor.execute(statement, [after])
