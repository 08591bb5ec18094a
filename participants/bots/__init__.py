"""Simulated participants. They take the same path as people, and their runs are marked."""

import secrets
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil

from django.db import connection

from experiments.effects import Effect, check_effect
from experiments.models import Study
from experiments.simulation import Population, respond
from experiments.studies import rehearsal_version, study_file
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from experiments.versions import banks_of, design_of
from participants import log
from participants.bots.panels import Moves, play_panel
from participants.bots.seats import HttpSeat, LocalSeat, Seat
from participants.models import Run, RunQuerySet, Source, Status
from relylab.models.judge import Judge
from relylab.models.people import People

AT_ONCE_OVER_HTTP = 8


def people_of(study: Study, **overrides: float) -> People:
    """Who its bots are: its `population`, or else plain bots. None speeds or drops out unasked."""
    people = study_file(study).population
    if not people.model_fields_set:
        people = People.around(Judge())
    usual: dict[str, object] = {"speeders": 0, "dropouts": 0}
    if "skill" in overrides:
        usual["skill_by_kind"] = {}
    return People.model_validate(people.model_dump() | usual | overrides)


def run_bots(
    study: Study,
    count: int,
    *,
    seed: int | None = None,
    people: People | None = None,
    judge: Judge | None = None,
    effects: Sequence[Effect] = (),
    url: str | None = None,
    condition: str | None = None,
) -> Iterator[str]:
    """Play `count` runs, in process or on the server at `url`, and yield how each ended.

    They are the `people`, plain bots around the `judge`, or else the study's own. Experts come in
    whole panels, so there may be more.
    """
    version = rehearsal_version(study).digest
    for effect in effects:
        check_effect(effect, design_of(version))
    who = people or judge or people_of(study)
    population = Population(design_of(version), banks_of(version), who, effects)
    # Numbered on from earlier bots, so that using a seed twice adds no clones.
    first = simulated_runs(study)
    base = secrets.token_hex(8) if seed is None else seed
    last = first + in_whole_panels(count, design_of(version))
    seeds = [f"{base}:{number}" for number in range(first, last)]

    def seated(seed: str) -> tuple[Seat, Moves]:
        seat: Seat = (
            LocalSeat(study, seed, condition)
            if url is None
            else HttpSeat(study, seed, url, condition)
        )
        return seat, _moves(seat, population, seed)

    if panel := panel_of(design_of(version)):
        size = len(panel.experts)
        for start in range(0, len(seeds), size):
            yield from play_panel([seated(each) for each in seeds[start : start + size]])
        return
    if url is None:
        yield from (_to_the_end(seated(each)[1]) for each in seeds)
        return

    def over_http(seed: str) -> str:
        try:
            return _to_the_end(seated(seed)[1])
        finally:
            connection.close()

    with ThreadPoolExecutor(AT_ONCE_OVER_HTTP) as pool:
        yield from pool.map(over_http, seeds)


def in_whole_panels(count: int, design: Design) -> int:
    """How many bots play, if this many are asked for."""
    size = len(panel.experts) if (panel := panel_of(design)) else 1
    return ceil(count / size) * size


def simulated_runs(study: Study) -> int:
    return bots_runs().filter(study=study).count()


def bots_runs() -> RunQuerySet:
    """The simulated runs that no language model played."""
    return Run.objects.filter(source=Source.SIMULATED, player=None)


def finished_by_bots(version: str) -> set[str]:
    """The conditions of this version that a bot has played to the end."""
    runs = bots_runs().filter(version=version, ending=Status.COMPLETED)
    return set(runs.values_list("condition", flat=True).distinct())


def _abandon(run: Run) -> str:
    """A dropout's run expires at once, so that nobody has to wait to see it in the tables."""
    Run.objects.filter(pk=run.pk).update(expires_at=run.started_at)
    return Status.EXPIRED.value


def _to_the_end(moves: Moves) -> str:
    try:
        while True:
            next(moves)
    except StopIteration as end:
        return str(end.value)


def _moves(seat: Seat, population: Population, seed: str) -> Moves:
    bot, state = population.member(seat.run.condition, seed), seat.state()
    bot.slot = seat.run.slot
    while state["screen"]["type"] != "end":
        if "awaiting" in state or "live" in state:
            seat.settle(bot, live="live" in state)
            state = seat.state()
            continue
        yield
        if population.changes_midway or bot.person.stops_at is not None:
            run = log.read_run(seat.run.token)  # no screen names its step, levels or item
            if bot.has_left(run.progress):
                return _abandon(seat.run)
            bot.enter(run.play.scene(run.progress, seat.now))
        action, client = respond(bot, state["screen"])
        if action is None:
            seat.wait(state["wake_in_ms"] / 1000)
            state = seat.state()
        else:
            state = seat.act(state["seq"], action, client)
    return str(state["screen"]["status"])
