"""Back up and restore a million events on SQLite: CPU, and memory against a tenth as many."""

import os
import resource
import sys
import tempfile
from pathlib import Path

from benchmarks._memory import peak_megabytes
from config.startup import start_django

RUNS, EVENTS = 20, 1_000_000


def pad_log_to(total: int) -> None:
    """With copies of the bots' own events."""
    from django.db import connection

    from participants.models import Event

    while (missing := total - Event.objects.count()) > 0:
        with connection.cursor() as cursor:
            cursor.execute(
                """INSERT INTO participants_event
                   (run_id, seq, step, screen, action, client, received_at)
                   SELECT run_id, seq + (SELECT max(seq) + 1 FROM participants_event),
                          step, screen, action, client, received_at
                   FROM participants_event LIMIT %s""",
                [missing],
            )


def cost(home: Path, *arguments: str | Path) -> tuple[float, float]:
    """Peak megabytes, and seconds of CPU."""
    os.environ["RELYLAB_HOME"] = str(home)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = peak_megabytes(str(Path(sys.executable).with_name("relylab")), *map(str, arguments))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return peak, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder, costs = Path(name), []
        os.environ.update(RELYLAB_HOME=str(folder / "site"), DATABASE_URL="")
        start_django()
        from experiments.studies import new_study
        from participants.bots import run_bots

        list(run_bots(new_study("judge-advisor", slug="big").study, RUNS, seed=1))
        for total in (EVENTS // 10, EVENTS):
            pad_log_to(total)
            file = folder / f"{total}.zip"
            homes = {"backup": folder / "site", "restore": folder / str(total)}
            costs.append({verb: cost(home, verb, file) for verb, home in homes.items()})
        figures = {"events": EVENTS, "file_megabytes": round(file.stat().st_size / 1e6)}
    few, many = costs
    return {
        **figures,
        **{f"{verb}_memory_ratio": round(many[verb][0] / few[verb][0], 2) for verb in many},
        **{f"{verb}_cpu_seconds": round(many[verb][1], 1) for verb in many},
    }
