"""Is anything lost or doubled when things break in mid-study? See docs/faults.md."""

import asyncio
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import click

from benchmarks._faults import faults
from benchmarks._faults.compare import Export, count_lost_replies, differences
from benchmarks._faults.faults import AnyStage, Drill, Plan
from benchmarks._faults.job import BOTS
from benchmarks._faults.people import Crowd
from benchmarks._faults.stage import PATIENCE, ProductionStage, Stage
from benchmarks._faults.traffic import SETBACKS, Traffic

FULL = Plan(
    people_at_once=40,
    seconds_to_think=1,
    trials=10,
    pace=1,
    kills=50,
    kills_on_sqlite=10,
    outages=2,
    least_outage_seconds=3,
    wait_for_the_lease=True,
)
SHORT = Plan(
    people_at_once=6,
    seconds_to_think=1,
    trials=4,
    pace=0.1,
    kills=1,
    kills_on_sqlite=1,
    outages=1,
    least_outage_seconds=0,
    wait_for_the_lease=False,
)
MOST_PROBLEMS_SHOWN = 20

Fault = Callable[[Drill[AnyStage]], Awaitable[None]]


def measure(plan: Plan = FULL) -> dict[str, Any]:
    with ExitStack() as stack:
        return asyncio.run(_on_both_databases(plan, stack))


async def _on_both_databases(plan: Plan, stack: ExitStack) -> dict[str, Any]:
    outages: list[Fault[ProductionStage]] = [
        faults.stop_redis,
        partial(faults.restart_postgres, crash=False),
        partial(faults.restart_postgres, crash=True),
        faults.fill_disk,
    ]
    # The job follows the outages, so it also shows that the worker came through them.
    production = [*outages * plan.outages, faults.kill_worker, faults.deploy]
    production += [partial(faults.kill_web, numbers=[turn % 2]) for turn in range(plan.kills)]
    # With both processes gone, SQLite has to recover from its write-ahead log.
    embedded: list[Fault[Stage]] = [faults.fill_disk] * plan.outages
    embedded += [partial(faults.kill_web, numbers=[0, 1])] * plan.kills_on_sqlite
    postgresql, sqlite = await asyncio.gather(
        _drill(ProductionStage(stack), production, plan),
        _drill(Stage(stack), embedded, plan),
    )
    figures = {"postgresql": postgresql, "sqlite": sqlite}
    problems = [f"{name}: {each}" for name in figures for each in figures[name].pop("problems")]
    return figures | {"problems": problems}


async def _drill(stage: AnyStage, steps: list[Fault[AnyStage]], plan: Plan) -> dict[str, Any]:
    await asyncio.to_thread(stage.open, plan.trials)
    crowd = Crowd(Traffic([web.port for web in stage.webs], plan.pace), plan.seconds_to_think)
    drill = Drill(stage, crowd, plan)
    problems: list[str] = []

    try:
        await drill.begin()
        for done, fault in enumerate(steps, 1):
            await fault(drill)
            click.echo(f"{stage.name}, {done} of {len(steps)}: {drill.current}", err=True)
        await crowd.leave(PATIENCE)
        crowd.dismiss()
        problems += _verdict(drill, await asyncio.to_thread(stage.export))
    except TimeoutError as error:
        crowd.dismiss()
        problems.append(f"{drill.current}: {error}")

    problems[:0] = [f"{what}, {times} times" for what, times in crowd.traffic.wrong_replies.items()]
    return {
        "participants": len(crowd.people),
        "responses_acknowledged": sum(len(person.responses) for person in crowd.people),
        "disk_filled_by": stage.disk.method,
        "faults": {name: _figures(drill, name) for name in drill.tallies},
        "problems": _in_brief(problems, stage),
    }


def _verdict(drill: Drill[AnyStage], export: Export) -> Iterator[str]:
    people, trials = drill.crowd.people, drill.plan.trials
    count_lost_replies(people, export)
    yield from differences(people, export, {1: trials, 2: trials + 1})
    if "bots" in export:
        attempts = drill.tallies["worker_killed"].counts["attempts_at_the_job"]
        if (len(export["bots"]), attempts) != (BOTS, 2):
            yield f"the job added {len(export['bots'])} of {BOTS} bots, in {attempts} attempts"


def _figures(drill: Drill[AnyStage], fault: str) -> dict[str, float]:
    always = ("times", "acknowledged", *SETBACKS, "stored_before_the_retry")
    figures: dict[str, float] = {**dict.fromkeys(always, 0), **drill.tallies[fault].counts}
    if fault in drill.recoveries:
        figures["slowest_recovery_seconds"] = round(max(drill.recoveries[fault]), 1)
    return figures


def _in_brief(problems: list[str], stage: Stage) -> list[str]:
    if not problems:
        return []
    log = shutil.copy(stage.site.log, tempfile.mkdtemp(prefix="relylab-faults-"))
    return [*problems[:MOST_PROBLEMS_SHOWN], f"{len(problems)} in all. The servers' log is {log}"]
