"""What reaches the log, and how often."""

import io
import json
import logging
import random
from base64 import urlsafe_b64encode

import pytest
from django.core import signing
from pydantic import TypeAdapter

from core import logs
from core.redaction import redact
from core.secrets import READABLE
from tests.support.jobs import until


@pytest.fixture
def log():
    """A logger of its own, and `lines()`, which reads what it wrote."""
    stream, logger = io.StringIO(), logging.Logger("test")
    logger.addHandler(handler := logs.CollapsingHandler(stream))
    handler.setFormatter(logs.JSONFormatter())
    logger.lines = lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    yield logger
    handler.close()


def logged(log, work, message="It failed", **extra):
    try:
        work()
    except Exception:
        log.exception(message, extra=extra)
    return log.lines()[-1]


def fail(error):
    raise error


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("/lab/r/{}/act", "abcdefghijklmnopqrstuvwx"),
        ("/hooks/prolific/{}/", "0123456789abcdef"),
        ("/admin/login/?next=%2Fjoin%2F{}", "key"),
        ("GET /s/study?participant={} HTTP/1.1", "ann"),
        ("redis://:{}@host:6379/0", "p@ss/word"),
        ("host=db password={} user=me", "hunter2"),
        ("Authorization: Bearer {}", "abc"),
        ("duplicate key\nDETAIL:  Key (recruiter_id)=(a\n{}) already exists.", "ann"),
        ("no such column\nLINE 1: ...WHERE recruiter_id = {}", "ann"),
        ("no submission for {}.", "5f8a1b2c3d4e5f6a7b8c9d0e"),
        ("worker {} is unknown", "A3KQ7ZP1X9W2LM"),
        ("receipt {} is unknown", "HKMN-2345-PQRS-TUVW"),
        ("key 1{}", signing.Signer(key="k").signature("preview") + "A"),
    ],
)
def test_what_is_private(text, private):
    assert private not in redact(text.format(private))


def test_any_token_receipt_or_ticket_is_known_by_its_shape():
    draw = random.Random(1)
    for _ in range(1000):
        token = urlsafe_b64encode(draw.randbytes(24)).decode()
        codes = ("AB" + "".join(draw.choices(READABLE, k=length)) for length in (8, 14))
        assert redact("no {}, {} or {}.".format(token, *codes)) == "no …, … or …."


def test_what_a_reader_needs_is_kept(log):
    for text in [
        "Internal Server Error: /lab/s/shown-confidence-2026-replication/start",
        'connection to server at "db", port 5432 failed: FATAL: role "relylab" does not exist',
        'duplicate key value violates unique constraint "one_run_per_person"',
        "It can't be read, and won't be. Is RELYLAB_METRICS_TOKEN set? CERTIFICATE_VERIFY_FAILED",
    ]:
        assert logged(log, lambda: fail(OSError(text)))["traceback"].endswith(text)  # noqa: B023
        log.handlers[0].summarise()
    assert "has no attribute 'slug'" in logged(log, lambda: None.slug)["traceback"]


def test_the_sites_own_secrets_are_known_anywhere(monkeypatch, settings):
    monkeypatch.setenv("DATABASE_URL", "postgres://me:open%20sesame@host/name")
    settings.SECRET_KEY = "a plain key"
    assert redact("open sesame, open%20sesame, a plain key") == "…, …, …"


def test_an_id_is_in_no_part_of_a_traceback(log, rf):
    person = "ann o'neil"

    def chained():
        try:
            {}[person]
        except KeyError as error:
            raise ExceptionGroup("several", [ValueError(f"bad {person!r}")]) from error

    request = rf.post("/withdraw/?participant=bob.smith", {"id": person})
    assert request.POST
    lines = [
        logged(log, chained),
        logged(log, lambda: TypeAdapter(int).validate_python({person: 1})),
        logged(log, lambda: int(person), f"Task raised {KeyError(person)!r}"),
        logged(
            log, lambda: fail(OSError(f"{person} or {request.GET['participant']}")), request=request
        ),
    ]
    log.error("too few %s %s", person)
    assert [each["error"] for each in lines[:2]] == ["ExceptionGroup", "ValidationError"]
    assert "{}[person]" in lines[0]["traceback"]
    assert lines[3]["traceback"].endswith("OSError: … or …")
    assert len(log.lines()) == 5
    assert "neil" not in str(log.lines())


def test_a_thousand_of_one_error_are_one_traceback_and_a_count(log):
    def fail_often(times):
        for number in range(times):
            try:
                fail(OSError(f"request {number}"))
            except OSError:
                log.exception("The database failed")

    fail_often(1000)
    logged(log, lambda: fail(OSError()), "The database failed")  # by another way
    assert ["traceback" in each for each in log.lines()] == [True, True]

    summarise = log.handlers[0].summarise
    summarise()
    assert log.lines()[-1]["message"] == "The database failed (999 more times)"
    fail_often(5)
    summarise()
    summarise()  # a quiet minute
    fail_often(1)
    assert [each.get("repeats") for each in log.lines()[2:]] == [999, 5, None]


def test_the_count_comes_by_itself(log, monkeypatch):
    monkeypatch.setattr(logs, "SECONDS_BETWEEN_SUMMARIES", 0.01)
    with log.handlers[0].lock:
        for _ in range(3):
            log.warning("Redis is down")
    assert until(lambda: log.lines()[1:])[0]["repeats"] == 2
