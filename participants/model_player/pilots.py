"""Have a model play a number of runs, several at a time, going on from where it was stopped."""

import secrets
from collections import Counter
from collections.abc import Generator
from hashlib import sha256
from itertools import chain
from random import Random

from django.db import transaction

from core.fields import to_json
from core.models import Job
from experiments.checking import Snapshot
from experiments.models import Study
from experiments.studies import lock, rehearsal_version, study_file
from experiments.versions import banks_of, design_of
from participants.arrivals import Arrival
from participants.assignment import emptiest
from participants.entry import start_run
from participants.model_player.models import Pilot, Player
from participants.model_player.screens import refuse_unless_text
from participants.model_player.setup import Setup
from participants.model_player.sitting import Sitting
from participants.models import Source
from participants.preview_runs import previewed_design
from relylab.errors import UserError
from stimuli.llm.asking import KEPT, Asker, OnProgress
from stimuli.llm.chat import Prompt, Reply


def check_playable(study: Study) -> None:
    """Raises if a model couldn't play the study as it now stands. It stores nothing."""
    design = previewed_design(study)
    if study.status == Study.Status.OPEN and study.version_id:
        refuse_unless_text(design, banks_of(study.version_id))
    else:
        refuse_unless_text(design, Snapshot.of(study_file(study)).banks)


def play_study(study: Study, setup: Setup, asker: Asker, *, job: Job | None = None) -> Pilot:
    pilot = _pilot_for(study, setup, asker.model.identity, job)
    report = asker.on_progress
    try:
        _play(pilot, asker, report)
    finally:
        asker.on_progress = report
        pilot.refused_settings = sorted({*pilot.refused_settings, *asker.adjusted})
        Pilot.objects.filter(pk=pilot.pk).update(refused_settings=pilot.refused_settings)
    pilot.finished = True
    pilot.save(update_fields=["finished"])
    return pilot


def _pilot_for(study: Study, setup: Setup, identity: dict[str, object], job: Job | None) -> Pilot:
    """This job's own, or one that was asked for in the same way and not finished, or a new one."""
    if job and (own := study.pilots.filter(job=job).first()):
        return own
    check_playable(study)
    asked_for, model = setup.model_dump(), str(identity["model"])
    version = rehearsal_version(study).digest
    digest = sha256(to_json([version, identity, asked_for]).encode()).hexdigest()
    with transaction.atomic():
        lock(study)
        pilot = study.pilots.filter(digest=digest, finished=False).first() or Pilot(
            study=study,
            model=model,
            asked_for=asked_for,
            digest=digest,
            seed=secrets.token_hex(8) if setup.seed is None else str(setup.seed),
            # Numbered on from its earlier runs, so that using a seed twice adds no clones.
            first=Player.objects.filter(pilot__study=study, pilot__model=model).count(),
        )
        pilot.job = job
        pilot.save()
    return pilot


def _play(pilot: Pilot, asker: Asker, report: OnProgress) -> None:
    """Each round asks one question of every run that is under way."""
    count, width = pilot.setup.count, asker.model.at_once * asker.model.batch
    begun = pilot.players.count()
    unfinished = list(pilot.players.filter(run__ending="", stopped_at="").order_by("pk"))
    waiting = chain(unfinished, (_seat(pilot, number) for number in range(begun, count)))
    done = begun - len(unfinished)
    playing: dict[Sitting, Generator[Prompt, Reply, None]] = {}
    prompts: dict[Sitting, Prompt] = {}

    def advance(sitting: Sitting, reply: Reply | None) -> None:
        nonlocal done
        try:
            prompts[sitting] = playing[sitting].send(reply) if reply else next(playing[sitting])
        except StopIteration:
            del playing[sitting]
            prompts.pop(sitting, None)
            done += 1

    def overall(_share: float, doing: str) -> None:
        report((done + sum(each.share_done for each in playing)) / count, doing)

    asker.on_progress = overall
    while True:
        while len(playing) < width and (player := next(waiting, None)):
            sitting = Sitting(player)
            playing[sitting] = sitting.play()
            advance(sitting, None)
        if not playing:
            return
        replies = asker(list(prompts.values()), "Playing")
        if outage := next((r for r in replies if r.outcome == "failed" and r.passing), None):
            raise UserError(f"The model gave no reply. {outage.problem} {KEPT} Start it again.")
        for sitting, reply in zip(list(prompts), replies, strict=True):
            advance(sitting, reply)


def _seat(pilot: Pilot, number: int) -> Player:
    """Conditions are shared evenly within the pilot, whatever bots have played."""
    study, seed = pilot.study, f"{pilot.seed}:model:{pilot.first + number}"
    study.refresh_from_db()
    cells = previewed_design(study).conditions
    taken = Counter(pilot.players.values_list("run__condition", flat=True))
    condition = emptiest(cells, taken, Random(f"{seed}:condition")).name
    name = f"model-{pilot.pk}-{number + 1}"
    arrival = Arrival(name, source=Source.SIMULATED, condition=condition, seed=seed)
    with transaction.atomic():
        run = start_run(study, arrival)
        # A draft may have been edited since the first run began.
        refuse_unless_text(design_of(run.version_id), banks_of(run.version_id))
        return Player.objects.get_or_create(run=run, pilot=pilot)[0]
