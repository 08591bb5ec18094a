"""Install oTree in an environment of its own, and run its production server on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks._rig.services import free_port, wait_for_port
from benchmarks._rig.site import CONDITIONS

HERE = Path(__file__).parent
PINS = HERE / "requirements.txt"
ENVIRONMENT = HERE.parents[1] / ".venv" / "otree"


class Server(NamedTuple):
    port: int
    pid: int


def version() -> str:
    return dict(pin.split("==") for pin in PINS.read_text().split())["otree"]


def install() -> None:
    stamp = ENVIRONMENT / "installed"
    wanted = f"{ENVIRONMENT}\n{PINS.read_text()}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    click.echo(f"Installing oTree {version()} in {ENVIRONMENT}.", err=True)
    pip = [ENVIRONMENT / "bin" / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    for command in (
        [sys.executable, "-m", "venv", "--clear", ENVIRONMENT],
        [*pip, "install", "-r", PINS],
    ):
        if subprocess.run(list(map(str, command)), stdout=sys.stderr).returncode:
            raise click.ClickException("oTree could not be installed. The cause is above.")
    stamp.write_text(wanted)


@contextmanager
def running_otree(database_url: str, items: list[dict[str, Any]], trials: int) -> Iterator[Server]:
    install()
    # Little is inherited, so there is no SENTRY_DSN. Its one other call out, the check for
    # updates, is made by the admin's page /server_check, which is never asked for.
    environment = {name: value for name, value in os.environ.items() if name.startswith("PG")} | {
        "PATH": str(ENVIRONMENT / "bin"),
        "DATABASE_URL": database_url,
        "OTREE_PRODUCTION": "1",
    }
    with tempfile.TemporaryDirectory(prefix="relylab-otree-") as scratch:
        folder, port = Path(scratch), free_port()
        shutil.copytree(HERE / "project", folder, dirs_exist_ok=True)
        (folder / "_static").mkdir()
        study = {"items": items, "trials": trials, "conditions": CONDITIONS}
        (folder / "study.json").write_text(json.dumps(study))
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                ["otree", "prodserver", f"127.0.0.1:{port}"],
                cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True,
            )  # fmt: skip
        try:
            wait_for_port(port, process)
            yield Server(port, process.pid)
        except Exception as error:
            error.add_note(f"oTree's log ends:\n{(folder / 'log').read_text()[-2000:]}")
            raise
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # it starts a worker for time-outs
            process.wait()
