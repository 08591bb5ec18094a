"""Damaged actions, on every kind of screen of every preset and paradigm."""

import io
import json
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from analysis.formats import WRITERS
from analysis.results import study_results
from analysis.tables import TABLES, study_table
from experiments import registry
from experiments.simulation import Population, respond
from experiments.studies import load_study, open_study
from experiments.versions import banks_of, design_of
from participants.arrivals import rehearsal_query
from participants.effects import settle
from participants.models import Event, Run, Source
from relylab.errors import NoTrials
from relylab.models.judge import Judge
from tests.fuzz.corpus import STUDIES, sound_study
from tests.fuzz.mutations import mutated_bytes, mutated_data, odd_value, similar

MEASURED = {
    "hidden_ms": 1.5, "focus_losses": 1, "reloaded": False, "stimulus_ms": 9.5,
    "stimulus_frames": 3, "copies": 0, "pastes": 1, "scripted_events": 0, "webdriver": False,
}  # fmt: skip
# What other screens take, which a bot would never send here.
STRAYS = [
    *({"request": True}, {"delegate": True}, {"fault": "media"}, {}, {"adviser": 0}),
    *({"move": "A", "to": 1}, {"submit": "ABCDEF"}, {"answer": "A"}, {"answers": {}}),
    *({"dismiss": True}, {"ai": "off"}, {"ai": "on"}),
    *({"next": True}, {"pass": True}, {"label": "A"}),
]
TRIES_AT_A_KIND_OF_SCREEN = 4


class Clock:
    def __init__(self):
        self.now = timezone.now()

    def pass_ms(self, ms):
        self.now += timedelta(milliseconds=ms)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


def damaged(rng, request):
    match rng.randrange(10):
        case 0:
            return mutated_bytes(rng, json.dumps(request).encode())
        case 1:
            request = mutated_data(rng, request)
        case 2:
            request = request | {"action": rng.choice(STRAYS)}
        case 3 | 4:
            name = rng.choice(list(request["client"]))
            request = request | {"client": request["client"] | {name: similar(rng, 1)}}
        case 5:
            request = request | {"client": request["client"] | {"own": odd_value(rng)}}
        case _:
            request = request | {"action": mutated_data(rng, request["action"])}
    return json.dumps(request).encode()


class Player:
    """A bot whose first tries at each kind of screen are damaged."""

    def __init__(self, client, study, rng, tries):
        self.client, self.rng, seed = client, rng, str(rng.random())
        query = rehearsal_query(study, Source.SIMULATED, seed=seed)
        self.path = client.post(f"/s/{study.slug}/start?{query}")["Location"]
        self.run = Run.objects.get(token=self.path.split("/")[-2])
        people = Population(design_of(study.version_id), banks_of(study.version_id), Judge())
        self.bot, self.tries = people.member(self.run.condition, seed), tries

    def state(self):
        return self.client.get(f"{self.path}state").json()

    def stored(self):
        run = Run.objects.filter(pk=self.run.pk).values().get()
        return run, Event.objects.filter(run=self.run).count()

    def send(self, body):
        return self.client.post(f"{self.path}act", body, "application/json")

    def play(self, campaign, clock, most_actions):
        """Whether it got to the end, or as far as was asked."""
        state = self.state()
        while (screen := state["screen"])["type"] != "end" and state["seq"] < most_actions:
            action, measured = respond(self.bot, screen)
            request = {"seq": state["seq"], "action": action or {}, "client": MEASURED | measured}
            clock.pass_ms(measured["rt_ms"] if action is not None else 0)
            if self.try_damaged(campaign, screen, request):
                state = self.state()
            elif "live" in state or "awaiting" in state:
                clock.now = settle(self.run.token, clock.now, simulated=True, bot=self.bot)
                state = self.state()
            elif action is None:
                clock.pass_ms(state["wake_in_ms"])
                state = self.state()
            else:
                reply = self.send(request)
                state = reply.json() if reply.status_code == 200 else self.state()
                assert state["seq"] > request["seq"] or state["screen"] != screen, reply.content
        return screen["type"] != "end" or screen["status"] == "completed"

    def try_damaged(self, campaign, screen, request):
        """Whether one of them moved the run on."""
        kind = (screen["type"], screen.get("stage"), *screen, *request["action"])
        before = None
        while self.tries[kind] < TRIES_AT_A_KIND_OF_SCREEN:
            self.tries[kind] += 1
            body, before = damaged(self.rng, request), before or self.stored()
            with campaign.trying((screen["type"], body)):
                reply = self.send(body)
                assert reply.status_code in (200, 400, 409, 413)
                assert reply.json().keys() & {"error", "screen"}
                campaign.count(accepted=reply.status_code == 200)
                if reply.status_code == 200:
                    return True
                assert self.stored() == before, "a refused action changed the run"
        return False


def read_back(campaign, study, admin_client, formats):
    """Whatever was accepted can be exported, analysed and looked at."""
    for name in TABLES[:3]:
        for file_format in formats:
            with campaign.trying(f"export {name} as {file_format}"):
                table = study_table(study, name, "simulated", with_ids=True)
                list(WRITERS[file_format](table, io.BytesIO()))
    for run in study.runs.all():
        with campaign.trying("the run's page"):
            page = admin_client.get(reverse("admin:participants_run_change", args=[run.pk]))
            assert page.status_code == 200
    if campaign.scale > 1:
        with campaign.trying("the results"), suppress(NoTrials):
            json.dumps(study_results(study, "simulated").to_dict(), allow_nan=False)


@pytest.mark.parametrize("name", STUDIES)
def test_actions(name, campaign, client, admin_client, clock):
    study = open_study(load_study(sound_study(name), "study.yaml").study)
    # A preset's later trials repeat its first ones, so only a long campaign plays them.
    whole = name == "everything"
    for number, rng in enumerate(campaign.cases(1)):
        tries, most_actions = Counter(), 400 if whole or number % 4 == 1 else 14
        # Damage can decline consent or fail a screening, and then another takes over.
        while not Player(client, study, rng, tries).play(campaign, clock, most_actions):
            pass
    read_back(campaign, study, admin_client, WRITERS if whole or campaign.scale > 1 else ["csv"])
    campaign.conclude()
    assert not whole or {kind[0] for kind in tries} == set(registry.paradigms())
