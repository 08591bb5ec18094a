"""A researcher's job, asked for in the admin. Only the timing of its fault looks at our tables."""

import time
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psycopg

from benchmarks._faults.stage import PATIENCE, ProductionStage

BOTS = 20  # what the admin's button adds


class BotsJob:
    def __init__(self, stage: ProductionStage) -> None:
        self.stage = stage
        self.cookies = CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))

    def interrupt(self, *, wait_for_the_lease: bool) -> int:
        """Kill the worker part-way, start another, and return the attempts that the job took."""
        self._request("login/")
        self._request("login/", username="admin", password=self.stage.password, next="/healthz")
        with psycopg.connect(self.stage.postgres.url(), autocommit=True) as self.database:
            button = f"experiments/study/{self._until('SELECT id FROM experiments_study')}/bots/"
            self._request(button, go="")
            self._until("SELECT id FROM participants_run WHERE source = 'simulated'")
            self.stage.kill_worker()
            if not wait_for_the_lease:
                self._request(button, go="")  # the same job, but the next worker is told at once
                self.database.execute("UPDATE core_job SET leased_until = now() - interval '1s'")
            self.stage.start_worker()
            return self._until(
                "SELECT attempts FROM core_job WHERE kind = 'bots' AND finished_at IS NOT NULL"
            )

    def _request(self, path: str, **form: str) -> None:
        cookies = {cookie.name: cookie.value for cookie in self.cookies}
        csrf = {"csrfmiddlewaretoken": cookies.get("csrftoken")}
        address = f"http://127.0.0.1:{self.stage.webs[0].port}/admin/{path}"
        self.opener.open(address, urlencode(form | csrf).encode() if form else None).close()

    def _until(self, query: str) -> int:
        deadline = time.monotonic() + PATIENCE
        while not (row := self.database.execute(query).fetchone()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"no row for {query}")
            time.sleep(0.02)
        return int(row[0])
