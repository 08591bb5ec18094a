"""relylab as it ships: its commands, each in a process of its own, on a scratch home."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from benchmarks._rig.services import free_port, wait_for_port

RELYLAB = str(Path(sys.executable).with_name("relylab"))
CONDITIONS = ["hidden", "shown"]


def advice_study(slug: str, *, trials: int, participants: int = 100_000) -> dict[str, Any]:
    """Two conditions of answer, advice and answer again, so a trial takes two responses."""
    confidence = {"by": "display", "values": {"hidden": "none", "shown": "percent"}}
    block = {"type": "advice", "name": "main", "bank": "bench", "trials": trials, "adviser": "ai"}
    return {
        "format": 1,
        "slug": slug,
        "title": "A benchmark",
        "participants": participants,
        "factors": {"display": CONDITIONS},
        "advisers": {"ai": {"kind": "recorded"}},
        "timeline": [block | {"show_confidence": confidence}],
    }


def bank_items(count: int) -> list[dict[str, Any]]:
    """Simulated questions of an ordinary length."""
    return [
        {
            "id": f"q{number}",
            "question": f"Of these four simulated options, which is right for question {number}?",
            **{key: f"Option {key} of question {number}" for key in "ABCD"},
            "answer": "ABCD"[number % 4],
            "ai_answer": "ABCD"[(number + (number % 5 == 0)) % 4],
            "ai_confidence": (55 + number % 45) / 100,
        }
        for number in range(count)
    ]


class Site:
    def __init__(self, folder: Path, database_url: str, redis_url: str) -> None:
        self.folder, self.database_url = folder, database_url
        self.log = folder / "log"
        self.processes: list[subprocess.Popen[bytes]] = []
        inherited = {name: value for name, value in os.environ.items() if "RELYLAB_" not in name}
        self.environment = inherited | {
            "DJANGO_SETTINGS_MODULE": "config.settings",
            "RELYLAB_HOME": str(folder / "home"),
            "DATABASE_URL": database_url,
            "REDIS_URL": redis_url,
        }

    def command(self, *arguments: object) -> str:
        words = [RELYLAB, *map(str, arguments)]
        done = subprocess.run(words, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{words} failed:\n{done.stderr}")
        return done.stdout

    def import_bank(self, items: int) -> None:
        file = self.folder / "bench.json"
        file.write_text(json.dumps(bank_items(items)))
        self.command("bank", "import", file, "--name", "bench")

    def open_study(self, study: dict[str, Any]) -> None:
        file = self.folder / "study.yaml"
        file.write_text(json.dumps(study))
        self.command("study", "load", file)
        self.command("study", "open", study["slug"])

    def spawn(self, *command: str) -> subprocess.Popen[bytes]:
        """It ends with the site, if not before."""
        with self.log.open("a") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def serve(self, port: int = 0) -> "Web":
        return Web(self, port or free_port())


class Web:
    """`relylab serve`, once it answers."""

    def __init__(self, site: Site, port: int) -> None:
        self.port = port
        self.process = site.spawn(RELYLAB, "serve", "--port", str(port))
        wait_for_port(port, self.process)
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/healthz")
        connection.getresponse().read()
        connection.close()


@contextmanager
def installed(database_url: str = "", redis_url: str = "") -> Iterator[Site]:
    with tempfile.TemporaryDirectory(prefix="relylab-bench-") as folder:
        site = Site(Path(folder), database_url, redis_url)
        try:
            yield site
        finally:
            for process in site.processes:
                process.kill()
                process.wait()
