"""What a response costs at the end of a long study and in a large log, against neither.

docs/speed.md has the method.
"""

from contextlib import ExitStack
from statistics import median
from typing import Any

import click
import uvloop

from benchmarks._databases import execute, first_row, scratch_databases
from benchmarks._launch.copies import copy_runs
from benchmarks._launch.people import Person, Timings, respond_flat_out, started
from benchmarks._processes import cpu_seconds, postmaster
from benchmarks._rig.site import Site, advice_study, installed

PEOPLE, ROUNDS = 64, 9
SHORT, LONG, EVENTS = 20, 1000, 1_000_000
RESPONSES = 2 * SHORT - 2
"""In a round. No case includes a run's last response, which does more."""


class Case:
    def __init__(self, site: Site, trials: int) -> None:
        site.import_bank(LONG)
        site.open_study(advice_study("flat", trials=trials))
        self.site, self.url, self.web = site, site.database_url, site.serve()
        self.groups: list[list[Person]] = []
        self.rounds: list[dict[str, float]] = []

    async def enrol(self, groups: int) -> list[list[Person]]:
        people = await started(self.web.port, "flat", groups * PEOPLE, Timings())
        return [people[group::groups] for group in range(groups)]

    async def play_round(self) -> None:
        people, used = self.groups.pop(), self._cpu_seconds()
        rate = await respond_flat_out(people, RESPONSES)
        cpu = (self._cpu_seconds() - used) / (PEOPLE * RESPONSES)
        self.rounds.append({"ms": 1000 / rate, "cpu_ms": 1000 * cpu})

    def _cpu_seconds(self) -> float:
        return cpu_seconds(self.web.process.pid) + cpu_seconds(postmaster(self.url))


async def compare(short: Case, long: Case, full: Case) -> None:
    for case in (short, full):
        warming, *case.groups = await case.enrol(ROUNDS + 1)
        await respond_flat_out(warming, 2 * SHORT)
    click.echo(f"Copying runs up to {EVENTS:,} events, and playing the long study.", err=True)
    copy_runs(full.site, "flat", runs=EVENTS // (2 * SHORT))
    [people] = await long.enrol(1)
    await respond_flat_out(people, 2 * LONG - 2 - ROUNDS * RESPONSES)
    long.groups = [people] * ROUNDS
    for case in (short, long, full):
        execute(case.url, "VACUUM ANALYZE")  # or autovacuum would, in the middle of a round
    for _ in range(ROUNDS):
        for case in (short, long, full):
            await case.play_round()


def measure() -> dict[str, Any]:
    with scratch_databases("short", "long", "full") as urls, ExitStack() as stack:
        sites = [stack.enter_context(installed(url)) for url in urls]
        short, long, full = map(Case, sites, (SHORT, LONG, SHORT))
        uvloop.run(compare(short, long, full))
        events, size = first_row(
            full.url,
            "SELECT count(*), pg_database_size(current_database()) FROM participants_event",
        )

    def ratios(case: Case) -> dict[str, float]:
        pairs = list(zip(case.rounds, short.rounds, strict=True))
        return {
            name: round(median(own[unit] / base[unit] for own, base in pairs), 2)
            for name, unit in (("time", "ms"), ("cpu", "cpu_ms"))
        }

    return {
        "short_study": {
            unit: round(median(each[unit] for each in short.rounds), 3) for unit in ("ms", "cpu_ms")
        },
        "end_of_long_study_over_short": ratios(long),
        "large_log_over_small": ratios(full),
        "events_in_large_log": events,
        "its_megabytes": round(size / 1e6),
    }
