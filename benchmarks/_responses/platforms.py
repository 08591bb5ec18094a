"""How to enrol on each platform, respond to it, and count what it stored."""

import html
import json
import re
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import httpx
from websockets.asyncio.client import ClientConnection, connect

from benchmarks._databases import first_row
from benchmarks._processes import postmaster
from benchmarks._rig.client import Connection, answer

SLUG, ITEMS, TRIALS = "bench", 200, 50
RESPONSES = 2 * TRIALS


class Counts(NamedTuple):
    responses: int
    trials: int


class Participant(ABC):
    seq = 0
    """How many of their responses have been acknowledged."""

    async def respond(self) -> None:
        state = await self.send(answer(self.seq))
        if state.get("seq") != self.seq + 1:
            raise RuntimeError(f"Response {self.seq} was answered with {state}.")
        self.seq += 1

    @abstractmethod
    async def send(self, response: dict[str, Any]) -> Any:
        """The state that comes back."""

    @abstractmethod
    async def pause(self) -> None:
        """They won't respond for a while."""

    @abstractmethod
    async def leave(self) -> None: ...


class Platform(ABC):
    name: str
    count_stored: str

    def __init__(self, port: int, pid: int, database_url: str) -> None:
        self.port, self.pid, self.database_url = port, pid, database_url
        self.postmaster = postmaster(database_url)
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Connection": "close"},
            timeout=None,
            trust_env=False,
        )
        self.enrolled: list[Participant] = []

    @abstractmethod
    async def enrol(self, count: int) -> None:
        """Bring that many more to their first trial."""

    async def dismiss(self) -> None:
        for participant in self.enrolled:
            await participant.leave()

    def checked_counts(self) -> Counts:
        seqs = [participant.seq for participant in self.enrolled]
        acknowledged = Counts(sum(seqs), sum(seq // 2 for seq in seqs))
        if (stored := self.stored()) != acknowledged:
            raise RuntimeError(f"{self.name} acknowledged {acknowledged}, but stored {stored}.")
        return stored

    def stored(self) -> Counts:
        return Counts(*first_row(self.database_url, self.count_stored))

    def fetch(self, method: str, path: str, data: object = None) -> httpx.Response:
        """For whatever is not a response."""
        reply = self.http.request(method, path, json=data)
        if reply.is_error:
            raise RuntimeError(
                f"{self.name} answered {path} with {reply.status_code}: {reply.text}"
            )
        return reply


class Relylab(Platform):
    name = "relylab"
    count_stored = (
        "SELECT (SELECT count(*) FROM participants_event), count(*) FROM participants_trial"
    )

    async def enrol(self, count: int) -> None:
        for _ in range(count):
            reply = self.fetch("POST", f"/s/{SLUG}/start?participant={len(self.enrolled)}")
            self.enrolled.append(_OverHttp(self.port, f"{reply.headers['location']}act"))


class _OverHttp(Participant):
    def __init__(self, port: int, path: str) -> None:
        self.connection, self.path = Connection(port), path

    async def send(self, response: dict[str, Any]) -> Any:
        reply = await self.connection.request("POST", self.path, response)
        return reply.json() if reply.status == 200 else {"status": reply.status, "body": reply.body}

    async def pause(self) -> None:
        self.connection.close()  # or the server might, just as it is next used

    leave = pause


class OTree(Platform):
    name = "otree"
    # A trial's row holds two responses, and a first answer waits on the player's.
    count_stored = """
        SELECT 2 * count(*) + (SELECT count(*) FROM live_player WHERE initial <> ''), count(*)
        FROM live_trial
    """

    async def enrol(self, count: int) -> None:
        for code in self.new_session("live", count):
            reply = self.fetch("GET", f"/InitializeParticipant/{code}")
            while "location" in reply.headers:
                reply = self.fetch("GET", reply.headers["location"])
            path = html.unescape(re.findall(r"""/live\?[^"']+""", reply.text)[0])
            socket = await connect(
                f"ws://127.0.0.1:{self.port}{path}",
                compression=None,
                ping_interval=None,
                proxy=None,
            )
            self.enrolled.append(_OverWebSocket(socket))

    def new_session(self, app: str, size: int) -> list[str]:
        """Its participants' codes."""
        wanted = {"session_config_name": app, "num_participants": size}
        code = (self.fetch("POST", "/api/sessions", wanted)).json()["code"]
        session = (self.fetch("POST", f"/api/get_session/{code}", {})).json()
        return [participant["code"] for participant in session["participants"]]


class _OverWebSocket(Participant):
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket

    async def send(self, response: dict[str, Any]) -> Any:
        await self.socket.send(json.dumps(response))
        reply = json.loads(await self.socket.recv())
        return reply["live_method_payload"] or reply

    async def pause(self) -> None:
        """The socket stays open, so that opening it is never timed."""

    async def leave(self) -> None:
        await self.socket.close()
