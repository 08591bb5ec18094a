"""Odd requests to every route that needs no account."""

import io
import json
import time
from dataclasses import dataclass, field
from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.test.client import BOUNDARY, MULTIPART_CONTENT
from django.urls import get_resolver, resolve
from django.utils import timezone

from core import invitations, vault
from core.bodies import always_utf8
from participants.admission.handover import survey_address
from participants.arrivals import rehearsal_query
from participants.models import Source
from participants.panel.links import experts_of
from participants.prolific import webhooks
from participants.prolific.models import HOOK_SECRET, Listing
from participants.recruiters import prolific_token
from participants.recruiters.prolific import require_signed_links
from stimuli.images import stored_name
from stimuli.media import store_media
from tests.fuzz.mutations import as_bytes, mutated_bytes, mutated_data, odd_text
from tests.support.database import Person, opened
from tests.support.studies import CONSENT
from tests.support.teams import researcher

PUBLIC = ("s/", "r/", "withdraw/", "hooks/", "join/", "media/", "^paradigms/")
METHODS = ["GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PATCH", "TRACE", "PROPFIND"]
HEADERS = [
    *("ACCEPT", "ACCEPT_ENCODING", "ACCEPT_LANGUAGE", "COOKIE", "HOST", "IF_NONE_MATCH", "ORIGIN"),
    *("IF_MODIFIED_SINCE", "RANGE", "REFERER", "USER_AGENT", "X_EVENT_ID", "X_FORWARDED_FOR"),
    *("X_FORWARDED_PROTO", "X_PROLIFIC_REQUEST_SIGNATURE", "X_PROLIFIC_REQUEST_TIMESTAMP"),
]
CHARSETS = ["utf-7", "utf-16", "latin-1", "idna", "hex", "rot13", "unicode_escape", "undefined"]
FORM, JSON = "application/x-www-form-urlencoded", "application/json"
SECRET = "the hook's secret"
HANDOVER = {"type": "handover", "address": "https://survey.example.org/", "code": "MAPLE-4821"}


@dataclass
class Sound:
    method: str
    path: str
    query: dict = field(default_factory=dict)
    form: dict = field(default_factory=dict)
    json: dict | None = None


def pairs(query):
    return dict(pair.split("=") for pair in query.replace("%3A", ":").split("&"))


@pytest.fixture
def sound_requests(db, monkeypatch):
    monkeypatch.setattr(prolific_token.Keys, "_fetch", lambda self: None)
    study = opened(CONSENT, HANDOVER, entry={"min_width": 300})
    signed = opened(CONSENT, slug="signed", recruiter="prolific")
    opened(CONSENT, slug="anonymous", recruiter="anonymous")
    labelling = {"type": "expert_labels", "bank": "starter-panel", "experts": ["a", "b", "c"]}
    panel = opened(labelling, slug="panel")
    require_signed_links(signed, "workspace")
    device = {
        "window_width": "900",
        "window_height": "700",
        "touch_points": "0",
        "browser": "a" * 32,
    }
    person = Person(study, device=device)
    person.act(agree=True)
    run, path = person.run, person.run.get_absolute_url()
    ticket = survey_address(run, timezone.now()).partition("ticket=")[2]
    listing = Listing.objects.create(study=study, prolific_id="p", reward=1, places=1)
    vault.keep(study, HOOK_SECRET, SECRET)
    owner = researcher("owner")
    owner.is_superuser = True
    join = f"/join/{invitations.invite(study, 'viewer', by=owner)}/"
    store_media(image := stored_name(b"image", ".png"), b"image")

    prolific = {"PROLIFIC_PID": "p1", "STUDY_ID": "s", "SESSION_ID": "e"}
    links = [
        ("study", {"participant": "new"}),
        ("study", prolific),
        ("study", {"workerId": "W", "assignmentId": "a", "hitId": "h", "turkSubmitTo": ""}),
        ("study", {"participantId": "c", "assignmentId": "a", "projectId": "p"}),
        ("study", {"sona": "1234"}),
        ("study", {"ticket": "ABC"}),
        ("study", pairs(rehearsal_query(study, Source.PREVIEW))),
        ("signed", prolific | {"prolific_token": "eyJraWQiOiJrIn0.e30.AA", "pass": "ok:1:a"}),
        ("anonymous", {}),
        ("panel", {"expert": experts_of(panel)[0].key}),
    ]
    password = dict.fromkeys(["password1", "password2"], "a long pass phrase")
    event = {"event_type": webhooks.SUBMISSIONS, "resource_id": "abc"}
    return [
        *(Sound("GET", f"/s/{slug}/", query) for slug, query in links),
        *(Sound("POST", f"/s/{slug}/start", query, device) for slug, query in links),
        *(Sound("GET", path + page) for page in ["", "state", "stream", "survey", "withdraw"]),
        Sound("GET", f"{path}consent", {"save": "1"}),
        Sound("GET", "/s/study/back/", {"ticket": ticket, "code": HANDOVER["code"]}),
        Sound("POST", f"{path}act", json={"seq": 1, "action": {"code": HANDOVER["code"]}}),
        Sound("POST", f"{path}here"),
        Sound("POST", f"{path}errors", json={"message": "TypeError", "place": "run.js:1"}),
        Sound("POST", f"{path}withdraw", form={"confirm": "1", "everywhere": "1"}),
        Sound("POST", "/withdraw/", form={"receipt": run.receipt, "confirm": "1"}),
        Sound("POST", f"/hooks/prolific/{listing.hook_key}/", json=event),
        Sound("POST", join, form={"do": "sign_up", "username": "guest", **password}),
        Sound("POST", join, form={"do": "sign_in", "username": "owner", "password": "wrong"}),
        Sound("GET", f"/media/{image}"),
        Sound("GET", "/paradigms/advice.js"),
    ]


def odd_fields(rng, fields):
    name = rng.choice([*fields, *fields, "participant", "key", "ticket", "next", odd_text(rng)])
    return fields | {name: rng.choice(["", "", fields.get(name, "")]) + odd_text(rng)}


def encoded(fields):
    return urlencode({as_bytes(name): as_bytes(text) for name, text in fields.items()})


def multipart(rng, fields):
    extra = rng.choice(["", "", '; filename="a.txt"', f"; filename*={rng.choice(CHARSETS)}''%41"])
    head = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
    parts = [f'{head}"{name}"{extra}\r\n\r\n{text}\r\n' for name, text in fields.items()]
    return as_bytes(f"{''.join(parts)}--{BOUNDARY}--\r\n")


def header_text(rng):
    """As a server hands it over, which lets no control character through."""
    return bytes(byte for byte in as_bytes(odd_text(rng)) if byte > 31).decode("latin-1")


def odd_request(rng, sound):
    """A WSGI environment, with one or two things wrong."""
    wrong = rng.choices(
        ["method", "path", "query", "content", "bytes", "header", "type"],
        [1, 1, 5, 5 if sound.method == "POST" else 0, 1, 3, 2],
        k=rng.choice([1, 1, 2]),
    )
    if sound.json:
        data = mutated_data(rng, sound.json) if "content" in wrong else sound.json
        kind, body = JSON, json.dumps(data).encode()
    else:
        form = odd_fields(rng, sound.form) if "content" in wrong else sound.form
        kind, body = rng.choice(
            [(FORM, encoded(form).encode()), (MULTIPART_CONTENT, multipart(rng, form))]
        )
    if "bytes" in wrong:
        body = mutated_bytes(rng, body)
    if "type" in wrong:
        charset = rng.choice([*CHARSETS, header_text(rng)])
        others = [header_text(rng), "multipart/form-data", f"{kind}; a*={charset}''%41"]
        kind = rng.choice([f"{kind}; charset={charset}"] * 3 + others)
    parts = sound.path.split("/")
    if "path" in wrong:
        at = rng.randrange(1, len(parts))
        parts[at] = rng.choice(["", parts[at]]) + odd_text(rng)

    stamp = str(int(time.time()))
    request = {
        "REQUEST_METHOD": rng.choice(METHODS) if "method" in wrong else sound.method,
        "PATH_INFO": "/".join(parts).encode(errors="replace").decode("latin-1"),
        "QUERY_STRING": encoded(odd_fields(rng, sound.query) if "query" in wrong else sound.query),
        "CONTENT_TYPE": kind,
        "CONTENT_LENGTH": str(len(body)),
        "HTTP_X_PROLIFIC_REQUEST_TIMESTAMP": stamp,
        "HTTP_X_PROLIFIC_REQUEST_SIGNATURE": webhooks.signature(SECRET, stamp, body).decode(),
    }
    if "header" in wrong:
        lead = rng.choice(["", "", "browser=", "sessionid=", "messages=", "de;q=", "https://"])
        request[f"HTTP_{rng.choice(HEADERS)}"] = lead + header_text(rng)
    return request, body


def test_routes(campaign, client, sound_requests):
    client.handler = always_utf8(client.handler)  # as the server has it
    for rng in campaign.cases(300):
        request, body = odd_request(rng, rng.choice(sound_requests))
        shown = {name: text[:150] for name, text in request.items() if "PROLIFIC" not in name}
        with campaign.trying((shown, body)):
            client.cookies.clear()
            status = client.request(**request, **{"wsgi.input": io.BytesIO(body)}).status_code
            assert status < 500
            campaign.count(accepted=status < 400)
            transaction.set_rollback(True)  # so that the run is never withdrawn for good
    campaign.conclude()


def all_routes(patterns, before=""):
    for each in patterns:
        route = before + str(each.pattern)
        yield from (
            all_routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]
        )


def test_no_public_route_is_left_out(sound_requests):
    public = {
        route for route in all_routes(get_resolver().url_patterns) if route.startswith(PUBLIC)
    }
    assert {resolve(sound.path).route for sound in sound_requests} == public
