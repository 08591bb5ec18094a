"""One export on each platform: its time, its size and its peak memory."""

import csv
import math
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks._memory import peak_megabytes
from benchmarks._otree.server import running_otree
from benchmarks._processes import peak_so_far
from benchmarks._responses.platforms import ITEMS, SLUG, TRIALS, OTree
from benchmarks._rig.site import RELYLAB, Site, bank_items

OTREE_EXPORTS = {
    "custom_export": "/api/export_app_custom?app=live",
    "per_app": "/api/export_app?app=rounds",
}


class Export(NamedTuple):
    rows: int
    columns: int
    seconds: float
    peak_megabytes: float

    @classmethod
    def of(cls, file: Path, rows: int, seconds: float, peak: float) -> "Export":
        with file.open(newline="", encoding="utf-8") as text:
            header = next(table := csv.reader(text))
            whole = sum(len(row) == len(header) for row in table)
        if whole != rows:
            raise RuntimeError(f"{file.name} should have {rows:,} whole rows, but has {whole:,}.")
        return cls(rows, len(header), seconds, peak)

    @property
    def seconds_per_row(self) -> float:
        return self.seconds / self.rows

    def figures(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "columns": self.columns,
            "seconds": round(self.seconds, 2),
            "microseconds_per_row": round(1e6 * self.seconds_per_row, 1),
            "peak_megabytes": None
            if math.isnan(self.peak_megabytes)
            else round(self.peak_megabytes),
        }


def from_relylab(site: Site, url: str, rows: int) -> Export:
    """The whole command, from the start of its process."""
    environment = site.environment | {"DATABASE_URL": url}
    file, began = site.folder / "relylab.csv", time.perf_counter()
    peak = peak_megabytes(RELYLAB, "export", SLUG, "--out", file, environment=environment)
    return Export.of(file, rows, time.perf_counter() - began, peak)


def from_otree(url: str, kind: str, rows: int, folder: Path) -> Export:
    """One request to a server that is already up, and new, so that the peak is this export's."""
    file = folder / f"{kind}.csv"
    with running_otree(url, bank_items(ITEMS), TRIALS) as server, file.open("wb") as saved:
        otree = OTree(server.port, server.pid, url)
        otree.fetch("GET", "/api/otree_version")
        began = time.perf_counter()
        with otree.http.stream("GET", OTREE_EXPORTS[kind]) as reply:
            saved.writelines(reply.raise_for_status().iter_raw())
        seconds, peak = time.perf_counter() - began, peak_so_far(server.pid)
    return Export.of(file, rows, seconds, peak)
