"""Studies and runs in the test process's own database."""

from django.utils import timezone

from experiments.paradigms.base import Client
from experiments.studies import load_study, open_study
from participants import playing
from participants.arrivals import Arrival
from participants.entry import start_run
from stimuli.banks import install_starter_bank
from tests.support.studies import study_text


def draft(*timeline, **settings):
    install_starter_bank()
    return load_study(study_text(*timeline, **settings), "study.yaml").study


def opened(*timeline, **settings):
    return open_study(draft(*timeline, **settings))


class Person:
    def __init__(self, study, name="someone", now=None, **arrival):
        self.run = start_run(study, Arrival(name, **arrival), now)
        self.state = playing.current_state(self.run.token, now or timezone.now())

    @property
    def screen(self):
        return self.state["screen"]

    def act(self, now=None, client=None, **action):
        seq, now = self.state["seq"], now or timezone.now()
        self.state = playing.act(self.run.token, seq, action, Client(**client or {}), now)
        return self.screen

    def answer_all(self, answer="A", now=None):
        while self.screen["type"] == "advice":
            feedback = self.screen["stage"] == "feedback"
            self.act(now, **{} if feedback else {"answer": answer, "confidence": 0.5})
        return self
