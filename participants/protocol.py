"""The run routes' JSON, apart from any web framework."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone
from pydantic import Field
from pydantic_core import from_json

from core.fields import to_json
from core.headers import NOTHING, POLICY, written
from core.outages import DATABASE_OUTAGE
from experiments.declare import Model
from experiments.paradigms.base import Client, InvalidAction, Json, parse_action
from participants import browser_errors, playing
from participants.log import NoSuchRun
from participants.models import PlanEntry, Run, Status

LARGEST_BODY = 2_000_000
LARGEST_CLIENT = 10_000
LARGEST_ERROR = 10_000
# The token in the address is the run's only key, so no other site and no cache may see it.
PRIVATE_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
JSON_HEADERS = PRIVATE_HEADERS | {
    "Content-Type": "application/json",
    "X-Content-Type-Options": "nosniff",
    POLICY: written(NOTHING),
}

logger = logging.getLogger(__name__)


class Reply(NamedTuple):
    status: int
    payload: Json

    @property
    def body(self) -> bytes:
        return to_json(self.payload).encode()

    @property
    def headers(self) -> dict[str, str]:
        retry = {"Retry-After": "1"} if self.status in (429, 503) else {}
        return JSON_HEADERS | retry


BUSY = Reply(503, {"error": "The server is busy. Send this again in a moment."})
TOO_FAST = Reply(429, {"error": "This run is going too fast. Send this again in a moment."})
TOO_LARGE = Reply(413, {"error": f"A request may hold at most {LARGEST_BODY:,} bytes."})


class ActRequest(Model):
    seq: int = Field(ge=0, lt=2**31)
    action: Json
    client: Client | None = None


class ErrorReport(Model):
    message: str = Field(pattern=r"\S")
    place: str = ""


def state(token: str) -> Reply:
    return _reply(lambda: playing.current_state(token, timezone.now()))


def act(token: str, content_type: str, body: bytes) -> Reply:
    return _reply(lambda: playing.act(token, *_read_action(content_type, body), timezone.now()))


def act_together(requests: Mapping[str, tuple[str, bytes]]) -> dict[str, Reply]:
    """Takes each token's content type and body. Any that gets no reply is for `act` to answer.

    That is safe whatever went wrong here, since an action is stored once however often it is sent.
    """
    sent = {}
    try:
        for token, request in requests.items():
            with suppress(InvalidAction):
                sent[token] = _read_action(*request)
        states = playing.act_together(sent, timezone.now()) if sent else {}
    except DATABASE_OUTAGE:
        connection.close()
        return {}
    except Exception:
        logger.exception("Responses could not be stored together, and will be tried one by one.")
        return {}
    return {token: Reply(200, state) for token, state in states.items()}


def report_error(token: str, content_type: str, body: bytes, user_agent: str) -> Reply:
    def record() -> Json:
        data = _read_json(content_type, body, '{"message": ..., "place": ...}')
        report = parse_action(ErrorReport, data)
        with transaction.atomic():  # the lock keeps a withdrawal from passing it by
            run = Run.objects.select_for_update(no_key=True).filter(token=token)
            if run.values_list("ending", flat=True).first() != Status.WITHDRAWN:
                browser_errors.record(token, report.message, report.place, user_agent)
        return {}

    if len(body) > LARGEST_ERROR:
        return Reply(413, {"error": f"A report may hold at most {LARGEST_ERROR:,} bytes."})
    return _reply(record)


def _read_action(content_type: str, body: bytes) -> playing.Sent:
    data = _read_json(content_type, body, '{"seq": ..., "action": {...}}')
    if len(to_json(data.get("client"))) > LARGEST_CLIENT:
        raise InvalidAction(f"client: it may hold at most {LARGEST_CLIENT:,} characters.")
    request = parse_action(ActRequest, data)
    return playing.Sent(request.seq, request.action, request.client or Client())


def _read_json(content_type: str, body: bytes, shape: str) -> Json:
    # Another site's form can't send this type, which is why the routes need no CSRF token.
    if content_type.partition(";")[0].strip().lower() != "application/json":
        raise InvalidAction("Send JSON, with the header Content-Type: application/json.")
    try:
        data = from_json(body, allow_inf_nan=False)
        to_json(data)  # 1e999 is valid JSON that can't be stored
    except ValueError as error:
        raise InvalidAction(f"This isn't valid JSON: {error}.") from error
    if not isinstance(data, dict):
        raise InvalidAction(f"Send {shape}.")
    return data


def _reply(work: Callable[[], Json]) -> Reply:
    try:
        return Reply(200, work())
    except NoSuchRun:
        return Reply(404, {"error": "There is no run at this address."})
    except InvalidAction as error:
        return Reply(400, {"error": str(error)})
    except playing.Stale as stale:
        return Reply(409, stale.state)
    except PlanEntry.DoesNotExist:  # withdrawn meanwhile, as the retry will be told
        return BUSY
    except DATABASE_OUTAGE:
        logger.exception("The database failed a participant's request, which will be retried.")
        connection.close()  # so that the retry gets a sound one
        return BUSY
