"""Each admin page's time and queries with 10,000 simulated runs, and with a tenth of that.

It measures SQLite, and also PostgreSQL if TEST_DATABASE_URL names a server on which it may
create databases. docs/scale.md has the method.
"""

import multiprocessing
import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from statistics import median
from timeit import timeit
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import click
import psycopg

from config.startup import start_django

if TYPE_CHECKING:
    from benchmarks._tour import Tour

SIZES = [{"runs": 1_000, "items": 5_000}, {"runs": 10_000, "items": 50_000}]
TRIALS = 50
REPEATS = 15


class Visit(NamedTuple):
    status: int
    queries: int
    seconds: float
    cpu_seconds: float
    """Of the web process, so without PostgreSQL's share."""


def measure() -> dict[str, Any]:
    """Every pair of figures is the smaller size's, and then the larger's."""
    figures = {"SQLite": _measure("")}
    if server := os.environ.get("TEST_DATABASE_URL"):
        figures["PostgreSQL"] = _measure(server)
    return figures


def _measure(server: str) -> dict[str, Any]:
    with ExitStack() as stack:
        sites = [stack.enter_context(_installation(server)) for _ in SIZES]
        click.echo("Building both sizes", err=True)
        building = [site.submit(_build, **size) for site, size in zip(sites, SIZES, strict=True)]
        sizes = [each.result() for each in building]
        pages = {}
        for page in sites[0].submit(_pages).result():
            if figures := _compare(sites, page):
                click.echo(f"{figures['ratio']:5.2f}  {page}", err=True)
                pages[page] = figures
        actions = [site.submit(_act).result() for site in sites]
    return _paired(sizes) | {"pages": pages, "actions_ms": _paired(actions)}


def _paired(sizes: list[dict[str, float]]) -> dict[str, Any]:
    return {name: [size[name] for size in sizes] for name in sizes[0]}


def _compare(sites: list[ProcessPoolExecutor], page: str) -> dict[str, Any] | None:
    """The sizes take turns, so that whatever else the machine does falls on both alike."""

    def visit_each(*, cold: bool = False) -> list[Visit]:
        return [site.submit(_visit, page, cold).result() for site in sites]

    cold = visit_each(cold=True)
    if {visit.status for visit in cold} != {200}:
        return None  # it redirects, takes only POST or is refused to everyone
    warm = list(zip(*(visit_each() for _ in range(REPEATS)), strict=True))
    small, large = (median(visit.seconds for visit in visits) for visits in warm)
    return {
        "ms": [_ms(small), _ms(large)],
        "ratio": round(large / small, 2),
        "cpu_ms": [_ms(median(visit.cpu_seconds for visit in visits)) for visits in warm],
        "cold_ms": [_ms(visit.seconds) for visit in cold],
        "queries": [visits[-1].queries for visits in warm],
        "cold_queries": [visit.queries for visit in cold],
    }


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)


@contextmanager
def _installation(server: str) -> Iterator[ProcessPoolExecutor]:
    """A process with a scratch home and database of its own."""
    with tempfile.TemporaryDirectory() as home, _database(server) as url:
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, spawn, _start, (home, url)) as process:
            yield process


@contextmanager
def _database(server: str) -> Iterator[str]:
    if not server:
        yield ""
        return
    name = f"bench_pages_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=name).geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


# The rest runs in an installation's process.


def _start(home: str, url: str) -> None:
    os.environ.update(RELYLAB_HOME=home, DATABASE_URL=url, REDIS_URL="", RELYLAB_URL="")
    start_django()


def _build(runs: int, items: int) -> dict[str, float]:
    from django.db import connection

    from benchmarks._crowd import build, store_results
    from participants.models import Event, Trial

    build(runs=runs, items=items, trials=TRIALS)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum soon would
    start = time.perf_counter()
    store_results()
    job = {"results_job_seconds": round(time.perf_counter() - start, 1)}
    rows = {"events": Event.objects.count(), "trials": Trial.objects.count()}
    return {"runs": runs, "items": items} | rows | job


@cache
def _tour() -> "Tour":
    from benchmarks._tour import Tour

    return Tour()


def _pages() -> list[str]:
    return list(_tour().pages)


def _act() -> dict[str, float]:
    """What still reads a whole bank, each timed once with the caches full."""
    from experiments.editing import edit_study
    from experiments.studies import find_study, open_study
    from participants.arrivals import Arrival
    from participants.entry import start_run

    def edit(old: str, new: str) -> None:
        draft = find_study("draft")
        assert old in draft.text
        edit_study(draft, draft.text.replace(old, new))

    edit("Practice is over", "Now for real")
    start_run(find_study("open"), Arrival("first"))
    actions: dict[str, Callable[[], object]] = {
        "save new wording": lambda: edit("How it works", "What to do"),
        "save a change to the trials": lambda: edit(f"trials: {TRIALS}", "trials: 20"),
        "open the study": lambda: open_study(find_study("draft")),
        "let a participant in": lambda: start_run(find_study("open"), Arrival("second")),
    }
    return {name: _ms(timeit(action, "gc.enable()", number=1)) for name, action in actions.items()}


def _visit(page: str, cold: bool) -> Visit:
    from benchmarks._tour import MOST_QUERIES

    visit = _tour().visit(page, cold=cold)
    assert visit.queries <= MOST_QUERIES, f"{page} made {visit.queries} queries."
    return visit
