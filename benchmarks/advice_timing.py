"""What a response costs under the POMDP policy, over one in a block with no policy.

docs/speed.md has the method.
"""

import json
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from statistics import median
from time import process_time
from typing import Any

import uvloop

from benchmarks._databases import scratch_databases
from benchmarks._launch.people import Timings, respond_flat_out, started
from benchmarks._processes import cpu_seconds, postmaster
from benchmarks._rig.client import answer
from benchmarks._rig.site import Site, advice_study, bank_items, installed
from experiments.engine import Play, begin
from experiments.paradigms.base import Client
from experiments.planning import draw_plan
from experiments.simulation import START
from experiments.studyfile.reader import read_study
from relylab.models import engagement
from stimuli.items import Item

TARGET = 1.5
PEOPLE, ROUNDS, TRIALS, ITEMS = 32, 5, 35, 48
RESPONSES = TRIALS - 1
"""From each person. So none is a run's last, which does more."""
FLOWS = ("with_question", "after_answer")
POMDP = {"timing": "pomdp", "dismiss": True, "switch_off": True}

Costs = dict[str, float]
"""Milliseconds for a response, by what was measured."""


def study(flow: str, policy: dict[str, Any]) -> dict[str, Any]:
    slug = f"{flow.replace('_', '-')}-{'pomdp' if policy else 'plain'}"
    written = advice_study(slug, trials=TRIALS)
    return written | {"timeline": [written["timeline"][0] | {"flow": flow} | policy]}


def bank() -> list[dict[str, Any]]:
    """The advice is always right, so that the policy has reason to offer it."""
    return [
        item | {"ai_answer": item["answer"], "kind": "familiar" if number % 3 else "unfamiliar"}
        for number, item in enumerate(bank_items(ITEMS))
    ]


def in_engine(written: dict[str, Any]) -> Callable[[int], Costs]:
    """The action and then the next screen, as the server computes them."""
    conditions = read_study(json.dumps(written), "").design.conditions
    items = [
        Item(
            **{name: row[name] for name in ("id", "question", "answer", "ai_answer")},
            options={key: row[key] for key in "ABCD"},
            ai_confidence=row["ai_confidence"],
            extra={"kind": row["kind"]},
        )
        for row in bank()
    ]

    def play_round(number: int) -> Costs:
        seconds = 0.0
        for person in range(PEOPLE):
            condition, seed = conditions[person % len(conditions)], f"{number}:{person}"
            plan = draw_plan(condition, {"bench": items}, seed=seed, slot=person)
            run = Play(condition, seed, [each.entry for each in plan.entries].__getitem__)
            progress, began = begin(condition, plan, START), process_time()
            for seq in range(RESPONSES):
                sent, now = answer(seq), START + timedelta(seconds=seq)
                progress = run.act(progress, sent["action"], Client(**sent["client"]), now).progress
                assert run.scene(progress, now).screen
            seconds += process_time() - began
        return {"cpu": 1000 * seconds / (PEOPLE * RESPONSES)}

    return play_round


def on_server(site: Site, port: int, pid: int, written: dict[str, Any]) -> Callable[[int], Costs]:
    def used() -> float:
        return cpu_seconds(pid) + cpu_seconds(postmaster(site.database_url))

    async def play_round(number: int) -> Costs:
        people = await started(port, written["slug"], PEOPLE, Timings(), first=number * PEOPLE)
        before = used()
        rate = await respond_flat_out(people, RESPONSES)
        cpu = (used() - before) / (PEOPLE * RESPONSES)
        for person in people:
            person.connection.close()
        return {"time": 1000 / rate, "cpu": 1000 * cpu}

    site.open_study(written)
    return lambda number: uvloop.run(play_round(number))


def compared(case: Callable[[dict[str, Any]], Callable[[int], Costs]]) -> dict[str, Costs]:
    """Plain and timed rounds alternate, after one of each that warms up."""
    found = {}
    for flow in FLOWS:
        plain, timed = case(study(flow, {})), case(study(flow, POMDP))
        _, *rounds = [(plain(number), timed(number)) for number in range(ROUNDS + 1)]
        found[flow] = {"plain_cpu_ms": round(median(base["cpu"] for base, _ in rounds), 3)} | {
            f"{unit}_ratio": round(median(own[unit] / base[unit] for base, own in rounds), 2)
            for unit in rounds[0][0]
        }
    return found


def measure() -> dict[str, Any]:
    engine = compared(in_engine)
    solved = engagement.solve.cache_info()
    with scratch_databases("timing") as (url,), installed(url) as site:
        (file := site.folder / "bench.json").write_text(json.dumps(bank()))
        site.command("bank", "import", file, "--name", "bench")
        web = site.serve()
        stored = compared(partial(on_server, site, web.port, web.process.pid))
    problems = [
        f"With {flow}, a stored response's {name} is {ratio}, which is over {TARGET}."
        for flow, costs in stored.items()
        for name, ratio in costs.items()
        if name.endswith("_ratio") and ratio > TARGET
    ]
    if solved.misses != 1:
        problems.append(f"The policy was solved {solved.misses} times.")
    return {
        "stored": stored,
        "engine_alone": engine,
        "runs_under_the_policy": len(FLOWS) * (ROUNDS + 1) * PEOPLE,
        "decisions": solved.hits + solved.misses,
        "solves": solved.misses,
        "problems": problems,
    }
