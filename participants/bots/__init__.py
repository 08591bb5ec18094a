"""Simulated participants. They take the same path as people, and their runs are marked."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from experiments.models import Study
from experiments.simulation import Population, respond
from experiments.studies import rehearsal_version
from experiments.versions import banks_of, design_of
from participants.bots.seats import HttpSeat, LocalSeat, Seat
from participants.models import Run, Source, Status
from relylab.models.judge import Judge

AT_ONCE_OVER_HTTP = 8


def run_bots(
    study: Study,
    count: int,
    *,
    seed: int | None = None,
    judge: Judge | None = None,
    url: str | None = None,
    condition: str | None = None,
) -> Iterator[str]:
    """Play `count` runs, in process or on the server at `url`, and yield how each ended."""
    version = rehearsal_version(study).digest
    population = Population(design_of(version), banks_of(version), judge or Judge())
    # Numbered on from earlier bots, so that using a seed twice adds no clones.
    first = study.runs.filter(source=Source.SIMULATED).count()
    base = secrets.token_hex(8) if seed is None else seed
    seeds = [f"{base}:{number}" for number in range(first, first + count)]

    if url is None:
        yield from (_play(LocalSeat(study, each, condition), population, each) for each in seeds)
        return
    with ThreadPoolExecutor(AT_ONCE_OVER_HTTP) as pool:
        yield from pool.map(
            lambda each: _play(HttpSeat(study, each, url, condition), population, each), seeds
        )


def finished_by_bots(version: str) -> set[str]:
    """The conditions of this version that a bot has played to the end."""
    runs = Run.objects.filter(version=version, source=Source.SIMULATED, ending=Status.COMPLETED)
    return set(runs.values_list("condition", flat=True).distinct())


def _play(seat: Seat, population: Population, seed: str) -> str:
    bot, state = population.member(seat.run.condition, seed), seat.state()
    while state["screen"]["type"] != "end":
        action, client = respond(bot, state["screen"])
        if action is None:
            seat.wait(state["wake_in_ms"] / 1000)
            state = seat.state()
        else:
            state = seat.act(state["seq"], action, client)
    return str(state["screen"]["status"])
