"""Prolific's API on loopback, written from its public documents.

    with ProlificApi() as prolific:
        settings.PROLIFIC_API = prolific.url
        study = prolific.add_study()
        person = prolific.add_submission(study)
        prolific.fail("pay", "drop")  # the next call pays, and its reply is lost
        ...
        prolific.settle()
        assert prolific.paid[person["participant_id"]] == [150]

ROUTES names the calls. `prolific_world.py` holds the service's rules.
"""

import json
import re
import threading
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.mocks.prolific_replies import Problem
from tests.mocks.prolific_world import World

ROUTES = {
    "GET studies/": "list_studies",
    "POST studies/": "create_study",
    "GET studies/*/": "get_study",
    "POST studies/*/transition/": "transition_study",
    "GET submissions/": "list_submissions",
    "POST submissions/bulk-approve/": "bulk_approve",
    "POST submissions/bonus-payments/": "create_bonuses",
    "GET submissions/*/": "get_submission",
    "POST submissions/*/transition/": "transition_submission",
    "POST submissions/*/request-return/": "request_return",
    "POST bulk-bonus-payments/*/pay/": "pay",
    "GET hooks/secrets/": "list_secrets",
    "POST hooks/secrets/": "create_secret",
    "GET hooks/subscriptions/": "list_subscriptions",
    "POST hooks/subscriptions/": "subscribe",
    "POST hooks/subscriptions/*/": "confirm_subscription",
    "DELETE hooks/subscriptions/*/": "unsubscribe",
}
FAULTS = {
    "400": "refuses, and does nothing",
    "429": "does nothing, and sends no Retry-After",
    "429 retry-after": "does nothing, and sends Retry-After",
    "429 after": "acts and then says 429, which the documents don't rule out",
    "500": "fails before acting",
    "500 after": "acts, and then fails",
    "drop before": "closes the connection without acting",
    "drop": "acts, and then closes the connection",
    "garble": "acts, and replies with a page of HTML",
    "hang before": "waits for release(), and then acts",
    "hang": "acts, and replies only after release()",
    "ok": "behaves, so that a later call can be the one to fail",
}


def route(method, path):
    for pattern, call in ROUTES.items():
        exact = pattern.replace(" ", " /api/v1/").replace("*", "([^/]+)")
        if found := re.fullmatch(exact, f"{method} {path}"):
            return call, found.groups()
    return None, ()


class ProlificApi(World):
    def __init__(self, **options):
        super().__init__(**options)
        self.calls = []
        """The name of every call that bore the right token, in order."""
        self.retry_after = "1"
        self.hanging = threading.Event()
        """Set while a call waits for `release`."""
        self._released = threading.Event()
        self._faults = defaultdict(deque)
        self._paying = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, call, *faults):
        """The next calls of this name meet these faults, one each."""
        assert hasattr(World, call), call
        assert set(faults) <= set(FAULTS), faults
        self._faults[call].extend(faults)

    def release(self):
        """Let the calls that are hanging go on."""
        released, self._released = self._released, threading.Event()
        self.hanging.clear()
        released.set()

    def answer(self, method, address, headers, body):
        """The status, JSON and headers of the reply, or None to send none."""
        if headers.get("Authorization") != f"Token {self.token}":
            return Problem(401, "Invalid token.").reply()
        parts = urlsplit(address)
        call, ids = route(method, parts.path)
        if call is None:
            return Problem(404, "Not found.").reply()
        data = json.loads(body) if body else dict(parse_qsl(parts.query))
        with self.lock:
            self.calls.append(call)
            fault = self._faults[call].popleft() if self._faults[call] else "ok"
        if call != "pay":
            return self._with_fault(fault, call, ids, data)
        if not self._paying.acquire(blocking=False):
            return Problem(429, "Another payment is in progress.", shape="message").reply()
        try:
            return self._with_fault(fault, call, ids, data)
        finally:
            self._paying.release()

    def _with_fault(self, fault, call, ids, data):
        if fault == "hang before":
            self._hang()
        acts = fault not in ("400", "429", "429 retry-after", "500", "drop before")
        reply = self._act(call, ids, data) if acts else None
        if fault == "hang":
            self._hang()
        if fault.startswith("drop"):
            return None
        if fault == "garble":
            return 200, b"<html>Down for maintenance</html>", {}
        if fault[0].isdigit():
            status, body, _ = Problem(int(fault[:3]), "It didn't work.", shape="message").reply()
            return status, body, {"Retry-After": self.retry_after} if "retry" in fault else {}
        return reply

    def _act(self, call, ids, data):
        with self.lock:
            self.settle(only_due=True)
            try:
                status, body, *headers = getattr(self, call)(data, *ids)
            except Problem as problem:
                return problem.reply()
            return status, json.dumps(body).encode(), headers[0] if headers else {}

    def _hang(self):
        released = self._released
        self.hanging.set()
        released.wait()


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.api.answer(self.command, self.path, self.headers, sent)
        if reply is None:
            return
        status, body, headers = reply
        with suppress(ConnectionError):  # the caller may have given up, or been killed
            self.send_response(status)
            usual = {"Content-Type": "application/json", "Content-Length": str(len(body))}
            for name, value in (usual | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_DELETE = respond  # noqa: N815

    def log_message(self, *arguments):
        pass
