"""Responses stored each second by `relylab serve` and by oTree's live pages, on one PostgreSQL."""

import asyncio
import os
from itertools import permutations
from typing import Any

import click

from benchmarks._databases import durable_settings, scratch_databases
from benchmarks._otree.server import running_otree, version
from benchmarks._processes import suspended
from benchmarks._responses.pgbench import Pgbench
from benchmarks._responses.platforms import ITEMS, SLUG, TRIALS, OTree, Platform, Relylab
from benchmarks._responses.rounds import Round, enrol_for, play, summary
from benchmarks._rig.site import advice_study, bank_items, installed

CLIENTS = (1, 4, 16, 64)
WARM_UP_PARTICIPANTS = 4


class Contestant:
    def __init__(self, platform: Platform, rival: Platform) -> None:
        self.platform, self.rival = platform, rival
        self.tried: dict[int, float] = {}
        self.rounds: list[Round] = []
        self.fastest = 0.0

    async def warm_up(self) -> None:
        await self.platform.enrol(WARM_UP_PARTICIPANTS)
        self.fastest = (await play(self.platform, WARM_UP_PARTICIPANTS)).rate

    async def play(self, clients: int, seconds: float) -> Round:
        await enrol_for(self.platform, clients, 1.5 * self.fastest * seconds)
        with suspended(self.rival.pid):
            played = await play(self.platform, clients, seconds)
        self.fastest = max(self.fastest, played.rate)
        click.echo(f"{self.platform.name}, {clients} at once: {played.rate:.0f} a second", err=True)
        return played


def best(tried: dict[int, float]) -> int:
    return max(tried, key=tried.__getitem__)


def figures(tried: dict[int, float], rounds: list[Round]) -> dict[str, Any]:
    rates = {str(clients): round(rate, 1) for clients, rate in tried.items()}
    return summary(rounds) | {"clients": best(tried), "by_clients": rates}


async def contest(platforms: list[Platform], rounds: int, seconds: int) -> list[dict[str, Any]]:
    contestants = [Contestant(*pair) for pair in permutations(platforms)]
    for each in contestants:
        await each.warm_up()
    for clients in CLIENTS:
        for each in contestants:
            each.tried[clients] = (await each.play(clients, seconds / 2)).rate
    for number in range(rounds):
        for each in reversed(contestants) if number % 2 else contestants:
            each.rounds.append(await each.play(best(each.tried), seconds))
    for platform in platforms:
        await platform.dismiss()
    return [
        figures(each.tried, each.rounds) | {"stored": each.platform.checked_counts()._asdict()}
        for each in contestants
    ]


def ceiling(pgbench: Pgbench, rounds: int, seconds: int) -> dict[str, Any]:
    click.echo("pgbench", err=True)
    tried = {clients: pgbench.play(clients, 1).rate for clients in CLIENTS}
    return figures(tried, [pgbench.play(best(tried), seconds) for _ in range(rounds)])


def measure(rounds: int = 5, seconds: int = 4) -> dict[str, Any]:
    with scratch_databases("relylab", "otree") as (our_url, their_url), installed(our_url) as site:
        settings = durable_settings(our_url)
        site.import_bank(ITEMS)
        site.open_study(advice_study(SLUG, trials=TRIALS))
        web = site.serve()
        relylab = Relylab(web.port, web.process.pid, our_url)
        with running_otree(their_url, bank_items(ITEMS), TRIALS) as server:
            otree = OTree(server.port, server.pid, their_url)
            ours, theirs = asyncio.run(contest([relylab, otree], rounds, seconds))
        asyncio.run(relylab.enrol(max(CLIENTS)))
        web.process.terminate()
        web.process.wait()
        alone = ceiling(Pgbench(relylab, max(CLIENTS)), min(rounds, 3), max(1, seconds // 2))

    rate = "responses_per_second"
    return {
        "ratio": round(ours[rate] / theirs[rate], 2),
        "share_of_pgbench": round(ours[rate] / alone[rate], 3),
        "relylab": ours,
        "otree": theirs | {"version": version()},
        "pgbench": alone,
        "postgres": settings,
        "cores": os.cpu_count(),
    }
