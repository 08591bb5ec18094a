"""A thousand simulated participants in a minute, and then three times what the server can store.

docs/speed.md has the method.
"""

import asyncio
import resource
from random import Random
from typing import Any

import click
import uvloop

from benchmarks._databases import durable_settings, first_row, scratch_databases
from benchmarks._launch.copies import copy_runs
from benchmarks._launch.overload import offer
from benchmarks._launch.people import Person, Timings, respond_flat_out, started
from benchmarks._launch.researcher import Researcher
from benchmarks._rig.services import running_redis
from benchmarks._rig.site import CONDITIONS, Site, advice_study, installed

PEOPLE, ARRIVING_SECONDS, EVERY_SECONDS, TRIALS = 1000, 60, 3, 20
EXPORTED_TRIALS = 100_000
CROWD, OVERLOAD, OVERLOAD_SECONDS = 3000, 3, 10

STUDY = "SELECT id FROM experiments_study WHERE slug = '{}'"
RUNS = f"FROM participants_run run WHERE study_id = ({STUDY})"
EVENTS = f"SELECT count(*) FROM participants_event WHERE run_id IN (SELECT id {RUNS})"


def measure() -> dict[str, Any]:
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 4 * CROWD),) * 2)
    with (
        scratch_databases("launch") as [url],
        running_redis() as redis,
        installed(url, redis.url) as site,
    ):
        durable_settings(url)
        site.import_bank(200)
        site.open_study(advice_study("earlier", trials=TRIALS))
        site.open_study(advice_study("launch", trials=TRIALS, participants=PEOPLE))
        site.open_study(advice_study("crowd", trials=100))
        port = site.serve().port
        figures = {"launch": uvloop.run(launch(site, port))}
        figures["overload"] = uvloop.run(overload(port, url))
    problems = [problem for part in figures.values() for problem in part.pop("problems")]
    return figures | {"problems": problems}


async def launch(site: Site, port: int) -> dict[str, Any]:
    url = site.database_url
    idle, busy, researcher, rng = Timings(), Timings(), Researcher(port), Random(1)
    for number in range(5):
        alone = Person(port, str(number), idle)
        await alone.take_part("earlier", after=0, responses=2 * TRIALS, every=0.02)
    copy_runs(site, "earlier", runs=EXPORTED_TRIALS // TRIALS)

    click.echo(f"{PEOPLE:,} people are arriving. This takes three minutes.", err=True)
    await researcher.sign_in(site.command("admin").split()[-1])
    people = [Person(port, str(number), busy) for number in range(PEOPLE)]
    pace: dict[str, Any] = {"responses": 2 * TRIALS, "every": EVERY_SECONDS}
    async with asyncio.TaskGroup() as meanwhile:
        watching = meanwhile.create_task(researcher.watch(*first_row(url, STUDY.format("launch"))))
        export = meanwhile.create_task(researcher.export(*first_row(url, STUDY.format("earlier"))))
        await asyncio.gather(
            *(
                person.take_part("launch", after=rng.uniform(0, ARRIVING_SECONDS), **pace)
                for person in people
            )
        )
        watching.cancel()
        export.cancel()

    finished = f"SELECT count(*) {RUNS.format('launch')} AND ending = 'completed' AND condition = "
    by_condition = {name: first_row(url, f"{finished}'{name}'")[0] for name in CONDITIONS}
    idle_ms, busy_ms = idle.in_ms(), busy.in_ms()
    allowed = {kind: max(250, 10 * idle_ms[kind]["median"]) for kind in idle_ms}
    problems = [f"{count} × {error}" for error, count in busy.errors.items()]
    problems += _missing(url, "launch", people)
    if set(by_condition.values()) != {PEOPLE // len(CONDITIONS)}:
        problems.append(f"The conditions ended at {by_condition}.")
    problems += [
        f"The 99th percentile of a {kind} is over {allowed[kind]} ms."
        for kind in busy_ms
        if busy_ms[kind]["p99"] > allowed[kind]
    ]
    return {
        "idle_median_ms": {kind: each["median"] for kind, each in idle_ms.items()},
        "ms": busy_ms,
        "finished": by_condition,
        "monitor_updates": researcher.boards,
        "exports_finished": researcher.exports,
        "exported_megabytes": round(researcher.exported_bytes / 1e6, 1),
        "problems": problems,
    }


async def overload(port: int, url: str) -> dict[str, Any]:
    click.echo(f"Letting in {CROWD:,} more, to overload the server.", err=True)
    people = await started(port, "crowd", CROWD, Timings())
    capacity = await respond_flat_out(people[:200], 50)
    phases = {
        "before": await offer(people, PEOPLE / EVERY_SECONDS, 3),
        "during": await offer(people, OVERLOAD * capacity, OVERLOAD_SECONDS),
        "after": await offer(people, PEOPLE / EVERY_SECONDS, 3),
    }
    expected = {"before": {"stored"}, "during": {"stored", "shed"}, "after": {"stored"}}
    problems = [
        f"{name.capitalize()} the overload, the outcomes were {sorted(phase['ms'])}."
        for name, phase in phases.items()
        if set(phase["ms"]) != expected[name]
    ]
    if phases["during"]["offered_per_second"] < 0.95 * OVERLOAD * capacity:
        problems.append("This machine could not send the overload fast enough.")
    problems += _missing(url, "crowd", people)
    return {"capacity_per_second": round(capacity), **phases, "problems": problems}


def _missing(url: str, slug: str, people: list[Person]) -> list[str]:
    acknowledged, [stored] = sum(each.seq for each in people), first_row(url, EVENTS.format(slug))
    return [] if stored == acknowledged else [f"{stored} responses of {acknowledged} were stored."]
