# mypy: ignore-errors
"""The same trials as oTree's ordinary export wants them, with a round for each. Nobody plays it."""

import json
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models


class C(BaseConstants):
    NAME_IN_URL = "rounds"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = json.loads(Path("study.json").read_text())["trials"]


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    condition = models.StringField()
    item = models.StringField()
    truth = models.StringField()
    initial = models.StringField()
    initial_confidence = models.FloatField()
    advice = models.StringField()
    advice_confidence = models.FloatField()
    final = models.StringField()
    final_confidence = models.FloatField()
    initial_rt_ms = models.FloatField()
    final_rt_ms = models.FloatField()


page_sequence = [Page]
