"""A million trials exported by relylab and by oTree, and how each format's memory grows."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import click

from benchmarks._databases import copy_of, scratch_databases
from benchmarks._export.filling import OTREE, RELYLAB, fill, play_on_otree, play_on_relylab
from benchmarks._export.formats_memory import memory_growth
from benchmarks._export.timing import OTREE_EXPORTS, Export, from_otree, from_relylab
from benchmarks._otree.server import version
from benchmarks._processes import available_megabytes
from benchmarks._rig.site import Site, installed

say = partial(click.echo, err=True)


class Size(NamedTuple):
    trials: int
    our_url: str
    their_url: str


@contextmanager
def prepared(trials: int) -> Iterator[tuple[Site, Size, Size]]:
    with scratch_databases("relylab", "otree") as (ours, theirs), installed(ours) as site:
        play_on_relylab(site)
        play_on_otree(theirs)
        with copy_of(ours) as our_copy, copy_of(theirs) as their_copy:
            tenth, full = Size(trials // 10, ours, theirs), Size(trials, our_copy, their_copy)
            for size in (tenth, full):
                fill(size.our_url, RELYLAB, size.trials)
                fill(size.their_url, OTREE, size.trials)
            yield site, tenth, full


def against_otree(site: Site, tenth: Size, full: Size) -> dict[str, Any]:
    def ours(size: Size) -> Export:
        say(f"relylab, {size.trials:,} trials")
        return from_relylab(site, size.our_url, size.trials)

    def theirs(kind: str, size: Size) -> Export:
        say(f"oTree's {kind}, {size.trials:,} trials")
        return from_otree(size.their_url, kind, size.trials, site.folder)

    small, large = ours(tenth), ours(full)
    otree = {kind: {"tenth": theirs(kind, tenth)} for kind in OTREE_EXPORTS}
    faster = min(otree, key=lambda kind: otree[kind]["tenth"].seconds)
    if 10 * otree[faster]["tenth"].peak_megabytes < available_megabytes():
        otree[faster]["full"] = theirs(faster, full)
    else:
        say("oTree might run out of memory with them all, so its figure is for a tenth.")

    every = [export for sizes in otree.values() for export in sizes.values()]
    return {
        "ratio": round(speed_ratio(large, every), 2),
        "memory_growth": round(large.peak_megabytes / small.peak_megabytes, 2),
        "relylab": {"tenth": small.figures(), "full": large.figures()},
        "otree": {"version": version()} | {
            kind: {size: export.figures() for size, export in sizes.items()}
            for kind, sizes in otree.items()
        },
    }  # fmt: skip


def speed_ratio(ours: Export, theirs: Iterable[Export]) -> float:
    """Against oTree's least time for a row, in either kind of export and at either size."""
    return min(export.seconds_per_row for export in theirs) / ours.seconds_per_row


def measure(trials: int = 1_000_000) -> dict[str, Any]:
    say("Filling the databases, and meanwhile measuring each format's memory")
    with ThreadPoolExecutor() as meanwhile:
        growth = meanwhile.submit(memory_growth)
        with prepared(trials) as (site, tenth, full):
            by_format = growth.result()  # before anything is timed
            return against_otree(site, tenth, full) | by_format
