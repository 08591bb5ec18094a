"""The installation that the faults strike: two web processes, and what stands behind them."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg

from benchmarks._faults import commands
from benchmarks._faults.compare import TABLES, Export
from benchmarks._faults.disk import scratch_disk
from benchmarks._faults.people import SLUG
from benchmarks._rig.services import Postgres, running_redis
from benchmarks._rig.site import advice_study, bank_items, installed

PATIENCE = 180
"""Seconds after which something that should have happened is called a hang."""

Command = list[str | Path]


class Stage:
    """Embedded mode, with RELYLAB_HOME on the disk that can fill."""

    name = "sqlite"
    exports = {table: ["--table", table] for table in TABLES}

    def __init__(self, stack: ExitStack) -> None:
        self.disk = stack.enter_context(scratch_disk())
        self._install(stack)

    def _install(self, stack: ExitStack) -> None:
        self.site = stack.enter_context(installed())
        self.site.environment["RELYLAB_HOME"] = str(self.disk.folder)

    def open(self, trials: int) -> None:
        bank = self.site.folder / "bank.json"
        bank.write_text(json.dumps(bank_items(40)))
        said = self.run(
            ["bank", "import", bank, "--name", "bench"],
            self.loading(trials),
            ["study", "open", SLUG],
            ["admin"],
        )
        self.password = re.findall(r"password (\S+)", said)[-1]
        with ThreadPoolExecutor() as pool:
            self.webs = list(pool.map(self.site.serve, [0, 0]))

    def loading(self, trials: int) -> Command:
        file = self.site.folder / "study.yaml"
        file.write_text(json.dumps(advice_study(SLUG, trials=trials)))
        return ["study", "load", file]

    def run(self, *several: Command) -> str:
        words = [sys.executable, "-P", commands.__file__, json.dumps(several, default=str)]
        done = subprocess.run(words, env=self.site.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{several} failed:\n{done.stderr}")
        return done.stdout

    def replace_web(self, number: int) -> None:
        """Once that process has ended, start another on its port."""
        self.webs[number].process.wait()
        self.webs[number] = self.site.serve(self.webs[number].port)

    def writers(self) -> Iterator[int]:
        return (web.process.pid for web in self.webs)

    def free_disk(self) -> None:
        self.disk.free(self.writers())

    def export(self) -> Export:
        files = {name: self.site.folder / f"{name}.csv" for name in self.exports}
        export: Command = ["export", SLUG, "--with-ids", "--out"]
        self.run(*([*export, files[name], *options] for name, options in self.exports.items()))
        return {
            name: list(csv.DictReader(file.read_text("utf-8-sig").splitlines(keepends=True)))
            for name, file in files.items()
        }


class ProductionStage(Stage):
    """With Redis and a Celery worker, and PostgreSQL on the disk that can fill."""

    name = "postgresql"
    exports = Stage.exports | {"bots": ["--table", "participants", "--source", "simulated"]}

    def _install(self, stack: ExitStack) -> None:
        self.postgres = Postgres(self.disk.folder)
        self.postgres.start()
        stack.callback(self._end_postgres)
        self.redis = stack.enter_context(running_redis())
        self.site = stack.enter_context(installed(self.postgres.url(), self.redis.url))
        self.start_worker()
        stack.callback(self.kill_worker)

    def start_worker(self) -> None:
        celery = [sys.executable, "-m", "celery", "-A", "config.celery"]
        with self.site.log.open("a") as log:
            self.worker = subprocess.Popen(
                [*celery, "worker", "--beat", "--concurrency=1", "--without-mingle"],
                cwd=self.site.folder,
                env=self.site.environment,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def kill_worker(self) -> None:
        if self.worker.returncode is None:
            os.killpg(self.worker.pid, signal.SIGKILL)
            self.worker.wait()

    def writers(self) -> Iterator[int]:
        """The parent comes before its children are listed, so none is forked in between."""
        with suppress(FileNotFoundError):  # it may have shut itself down
            parent = self.postgres.pid
            yield parent
            yield from _children_of(parent)

    def free_disk(self) -> None:
        """PostgreSQL shuts down if it can't write its log, and a supervisor then starts it."""
        super().free_disk()
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if not any(self.writers()):
                self.postgres.start()
            with suppress(psycopg.OperationalError), psycopg.connect(self.postgres.url()):
                return
            time.sleep(0.05)
        raise TimeoutError("gave up waiting for PostgreSQL")

    def _end_postgres(self) -> None:
        if any(self.writers()):
            self.postgres.stop("immediate")


def _children_of(parent: int) -> Iterator[int]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended meanwhile
            if f"\nPPid:\t{parent}\n".encode() in (folder / "status").read_bytes():
                yield int(folder.name)
