"""Damaged requests, several at once, to the handlers that the real server has ahead of Django."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

from tests.fuzz.mutations import as_bytes, mutated_bytes, mutated_data
from tests.support.studies import advice

AT_ONCE, ROUNDS = 6, 10


def damaged(rng, run, seq):
    """A request's head and body, of which one or neither is damaged."""
    path, kind = f"{run}act".encode(), b"application/json"
    data = {"seq": seq, "action": {"answer": "A", "confidence": 0.5}, "client": {"rt_ms": 1}}
    part = rng.choice(["path", "kind", "data", "data", "body", "nothing"])
    body = as_bytes(json.dumps(mutated_data(rng, data) if part == "data" else data))
    path, kind, body = (
        mutated_bytes(rng, value) if name == part else value
        for name, value in {"path": path, "kind": kind, "body": body}.items()
    )
    head = b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s" % (path[:2000], kind[:2000])
    return head + b"\r\nContent-Length: %d\r\n\r\n" % len(body), body


def status_of(site, request):
    with socket.create_connection(("127.0.0.1", site.port), timeout=120) as connection:
        connection.sendall(b"".join(request))
        with HTTPResponse(connection) as response:
            response.begin()
            return response.status


def test_the_server(site, campaign):
    slug, logged = site.open_study(advice(trials=ROUNDS)), len(site.log.read_text())
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for rng in campaign.cases(4):
            runs = [site.enter(slug, rng.random()).headers["Location"] for _ in range(AT_ONCE)]
            seqs = [0] * AT_ONCE
            for _ in range(ROUNDS):
                requests = [damaged(rng, *each) for each in zip(runs, seqs, strict=True)]
                statuses = list(pool.map(lambda each: status_of(site, each), requests))
                now = [site.request("GET", f"{run}state").json["seq"] for run in runs]
                for request, status, old, new in zip(requests, statuses, seqs, now, strict=True):
                    assert status < 500, request
                    assert new == old or (new, status) == (old + 1, 200), request
                    campaign.count(accepted=new > old)
                seqs = now
    campaign.conclude()
    assert "participants/protocol.py" not in site.log.read_text()[logged:]  # in a traceback
