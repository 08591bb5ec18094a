"""docker-compose.yml's services as plain processes on loopback, as Compose itself reads them.

Only what a container would give is changed: addresses, folders and where certificates come from.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from benchmarks._rig.services import free_port, postgres_program
from tests.conftest import ROOT
from tests.support.jobs import until

# So that Caddy asks nobody for a certificate, and listens nowhere else.
CADDY_ALONE = ["local_certs", "default_bind 127.0.0.1", "auto_https disable_redirects"]


def program(name):
    if not (path := shutil.which(name) or shutil.which(name, path="/usr/sbin")):
        pytest.skip(f"{name} is not installed")
    return path


def compose_config(folder, **variables):
    """On a fresh copy, with nothing else set."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    compose = shlex.split(os.environ.get("TEST_COMPOSE", "")) or [program("docker-compose")]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **variables}
    return subprocess.run(
        [*compose, "config"], cwd=folder, env=environment, capture_output=True, text=True
    )


def read_services(folder, **variables):
    config = compose_config(folder, **variables)
    assert config.returncode == 0, config.stderr
    return YAML(typ="safe").load(config.stdout.replace("$$", "$"))["services"]


class Stack:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self.ports = {port: free_port() for port in ("443", "2020", "5432", "6379", "8000")}
        self.url = f"https://localhost:{self.ports['443']}"
        self.services = read_services(
            folder, RELYLAB_DOMAIN=self.url.removeprefix("https://"), RELYLAB_LOG_LEVEL="info"
        )
        self.root_certificate = folder / "caddy/pki/authorities/local/root.crt"
        (folder / "backups").mkdir()

    def here(self, text):
        """A container's address or path, as it is on this machine."""
        moves = {"/data": "home", "/backups": "backups", "/secrets": "secrets", "/tmp": "."}
        moves["/etc/caddy"] = "."
        text = re.sub(
            rf"(?<![\w/.:])({'|'.join(moves)})\b", lambda m: f"{self.folder}/{moves[m[1]]}", text
        )
        text = re.sub(
            r"\b(?:web|postgres|redis|127\.0\.0\.1):(2020|5432|6379|8000)\b",
            lambda m: f"127.0.0.1:{self.ports[m[1]]}",
            text,
        )
        return {"0.0.0.0": "127.0.0.1", "8000": str(self.ports["8000"])}.get(text, text)

    def environment(self, name):
        own = self.services[name].get("environment", {})
        return {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            **dict.fromkeys(["HOME", "XDG_DATA_HOME"], str(self.folder)),
            "OMP_NUM_THREADS": "1",
            **{key: self.here(value) for key, value in own.items() if value is not None},
        }

    def start(self, name, *options, **popen):
        command = [self.here(word) for word in self.services[name]["command"]]
        with (self.folder / f"{name}.log").open("a") as log:
            usual = {"cwd": self.folder, "env": self.environment(name), "process_group": 0}
            self.processes[name] = subprocess.Popen(
                [*command, *options], stdout=log, stderr=log, **usual | popen
            )
        return self.processes[name]

    def start_postgres(self, data):
        """What its image does: make a database and its owner, who needs the password."""
        settings = self.environment("postgres")
        shutil.copy(settings["POSTGRES_PASSWORD_FILE"], data / "password")
        as_owner = {"cwd": data, "user": "postgres" if os.geteuid() == 0 else None}
        if as_owner["user"]:  # it refuses to run as root
            for path in (data, data / "password"):
                shutil.chown(path, "postgres")
        setup = ["initdb", "-D", "data", "-U", settings["POSTGRES_USER"], "--pwfile=password"]
        setup += ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
        env = {"PATH": os.path.split(postgres_program("initdb"))[0]}
        subprocess.run(setup, env=env, check=True, capture_output=True, **as_owner)
        subprocess.run(
            ["postgres", "--single", "-F", "-D", "data", "postgres"],
            input=f"CREATE DATABASE {settings['POSTGRES_USER']}\n".encode(),
            **{"env": env, "check": True, "capture_output": True, **as_owner},
        )
        where = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.ports["5432"]), "-k", ""]
        self.start("postgres", *where, env=env, **as_owner)

    def start_redis(self):
        self.start("redis", "--bind", "127.0.0.1", "--port", str(self.ports["6379"]))

    def start_caddy(self):
        shipped = self.here((ROOT / "deploy" / "Caddyfile").read_text())
        before, after = shipped.split("\tadmin off\n\tskip_install_trust\n")
        options = "".join(
            f"\t{each}\n" for each in ["admin off", "skip_install_trust", *CADDY_ALONE]
        )
        patient = after.replace("lb_try_duration 30s", "lb_try_duration 5m")  # for a slow machine
        (self.folder / "Caddyfile").write_text(before + options + patient)
        self.start("caddy")

    def is_healthy(self, name):
        kind, *command = map(self.here, self.services[name]["healthcheck"]["test"])
        command = {"CMD": command, "CMD-SHELL": ["sh", "-c", *command]}[kind]
        check = subprocess.run(
            command, cwd=self.folder, env=self.environment(name), capture_output=True
        )
        return check.returncode == 0

    def wait_for(self, name, said=""):
        """Its log is cheaper to watch than some checks are to repeat."""

        def is_ready():
            assert self.processes[name].poll() is None, self.log(name)
            return said in self.log(name) and self.is_healthy(name)

        until(is_ready)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()


@contextmanager
def stack_with_database(folder):
    for name in ("caddy", "redis-server", "pg_isready", "wget"):
        program(name)
    stack = Stack(folder)
    with tempfile.TemporaryDirectory(prefix="relylab-postgres-") as data:
        try:
            assert stack.start("secrets").wait() == 0, stack.log("secrets")
            stack.start_postgres(Path(data))
            stack.wait_for("postgres")
            yield stack
        finally:
            for name, process in stack.processes.items():
                if name == "postgres":
                    process.send_signal(signal.SIGQUIT)  # so that it frees its shared memory
                elif process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                process.wait()
