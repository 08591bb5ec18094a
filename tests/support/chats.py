"""Studies with a live assistant, and a mock model behind it."""

import json
import time
from http.client import HTTPConnection

from tests.support.studies import advice

SECRET_PROMPT = "Be brief, in the manner of a heron."


def chat_block(provider="helper", step=None, **assistant):
    usual = {"provider": provider, "system_prompt": SECRET_PROMPT, "cost": 2, "seconds": 300}
    plain = {"adviser": [], "flow": "never", "confidence": "none", "points": 10, "trials": 2}
    return advice(**plain | {"assistant": usual | assistant} | (step or {}))


def add_provider(url, name="helper"):
    from stimuli.llm.models import Provider

    Provider.objects.create(name=name, endpoint=url, model="mock-model")
    return name


def let_leases_lapse():
    """In place of waiting for that."""
    from django.utils import timezone

    from participants.models import Errand

    Errand.objects.exclude(leased_until=None).update(leased_until=timezone.now())


def eventually(find):
    patience = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < patience
        time.sleep(0.05)
    return found


def streamed(server, run):
    """The text so far, at each event of the run's stream."""
    connection, text = HTTPConnection("127.0.0.1", server.port, timeout=60), ""
    try:
        connection.request("GET", f"{run}stream")
        response = connection.getresponse()
        assert response.headers["Content-Type"] == "text/event-stream"
        for line in response:
            if line.startswith(b"data: "):
                news = json.loads(line[6:])
                text = news["text"] if "text" in news else text + news["more"]
                yield text
    finally:
        connection.close()
