"""Peak memory of `relylab export` with 500,000 trials, as a multiple of that with 50,000."""

import os
import sys
import tempfile
from pathlib import Path
from subprocess import check_output

from config.startup import start_django

RUNS, FEWER_TRIALS, MORE_TRIALS = 50, 50_000, 500_000
# A child's peak starts at its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_memory(folder: str, file_format: str) -> int:
    command = str(Path(sys.executable).with_name("relylab"))
    export = [command, "export", "big", "--source=simulated", f"--out={folder}/t.{file_format}"]
    return int(check_output([sys.executable, "-c", MEASURE, *export]))


def pad_runs_to(total: int) -> None:
    from participants.models import Run, Trial

    for run in Run.objects.all():
        trials = run.trials.order_by("number")
        numbers, data = range(trials.count() + 1, total // RUNS + 1), trials[0].data
        Trial.objects.bulk_create(
            (Trial(run=run, number=number, data=data) for number in numbers), batch_size=200
        )


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RELYLAB_HOME=folder, DATABASE_URL="")
        start_django()
        from experiments.studies import new_study
        from participants.bots import run_bots

        list(run_bots(new_study("judge-advisor", slug="big").study, RUNS, seed=1))
        peaks = []
        for total in (FEWER_TRIALS, MORE_TRIALS):
            pad_runs_to(total)
            peaks.append({each: peak_memory(folder, each) for each in ("csv", "parquet", "xlsx")})
    return {name: round(peaks[1][name] / peaks[0][name], 2) for name in peaks[0]}
